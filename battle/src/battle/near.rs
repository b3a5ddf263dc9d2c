//! What near prediction needs of a battle.

use retick_battle_model::Command;

use super::fight::Battle;

impl Battle {
    /// A frontier has none, since its chunks and journal lie outside the world.
    pub(super) fn fork_for_near(&self) -> Option<Self> {
        let world = self.world().partial_copy(&[]).ok()?;
        self.scenario().frontier.is_none().then(|| self.with_world(world))
    }

    /// Keys a command by the prediction if that has all that it names, since only there is a unit
    /// that has just been born.
    pub(super) fn key_near(&self, predicted: &Self, command: Command) -> Command {
        let units = if let Command::Order { units, .. } = &command { &units[..] } else { &[] };
        let mut named = units.iter().copied().chain(command.target());
        let is_near = named.all(|unit| predicted.world().contains(unit));
        command.keyed(if is_near { predicted } else { self }.world())
    }
}
