//! What the player did in a local fight, to do it again under other tables.

use std::collections::BTreeMap;

use retick::Tick;
use retick_battle::data::ItemId;
use retick_battle::{Battle, Command, Deed, UnitKey};
use retick_rewind::{Action, Input, Session};

use crate::failure::Failure;

/// Scripted players are left out: they decide anew, by the fight that they then see.
#[derive(Clone, Default)]
pub(in crate::play) struct Journal {
    commands: BTreeMap<u64, Vec<Command>>,
    /// The systems that are switched off, from each tick at which that changed.
    switches: BTreeMap<u64, Vec<String>>,
    /// The ids of the items that the commands name by number.
    items: Vec<String>,
}

fn switched_off(battle: &Battle) -> Vec<String> {
    let off = battle.schedule().systems().filter(|system| !system.is_enabled());
    off.map(|system| system.name().to_owned()).collect()
}

impl Journal {
    pub(super) fn new(battle: &Battle) -> Self {
        let items = battle.tables().items.iter().map(|(_, item)| item.id.clone()).collect();
        Self { items, ..Self::default() }
    }

    /// Notes the inputs of the battle's next step, in place of any that were played from here before.
    pub(super) fn note(&mut self, battle: &Battle, inputs: &[Input<Command>]) {
        let Tick(tick) = battle.world().tick();
        self.commands.split_off(&tick);
        self.switches.split_off(&tick);
        let off = switched_off(battle);
        if off != self.switches.last_key_value().map_or(&[][..], |(_, last)| last) {
            self.switches.insert(tick, off);
        }
        // A unit's key holds the number of its character's row, which other tables may change.
        let commands = inputs.iter().filter_map(|input| match &input.action {
            Action::Play(Command::Keyed { unit, deed }) => {
                Some(Deed::to(*deed, unit.find(battle.world())?))
            }
            Action::Play(command) => Some(command.clone()),
            _ => None,
        });
        commands.for_each(|command| self.commands.entry(tick).or_default().push(command));
    }

    /// Does what was done at the tick at which the session stands.
    pub(super) fn repeat(&self, session: &mut Session<Battle>) -> Result<(), Failure> {
        let Tick(tick) = session.tick();
        if let Some(off) = self.switches.get(&tick) {
            let on = switched_off(session.game());
            let schedule = session.game_mut()?.schedule_mut();
            on.iter().try_for_each(|system| schedule.enable(system))?;
            off.iter().try_for_each(|system| schedule.disable(system))?;
        }
        for command in self.commands.get(&tick).into_iter().flatten() {
            if let Some(command) = self.fitted(command.clone(), session.game()) {
                session.send(command)?;
            }
        }
        Ok(())
    }

    /// The command with the keys and the rows of another fight. `None` if its item is gone.
    fn fitted(&self, mut command: Command, battle: &Battle) -> Option<Command> {
        let moved = |item: ItemId| battle.tables().items.find(self.items.get(usize::from(item.0))?);
        match &mut command {
            Command::Use(item) | Command::Buy { item, .. } => *item = moved(*item)?,
            Command::OrderSelection { order, target: Some(key), .. }
            | Command::OrderControlGroup { order, target: Some(key), .. } => {
                *key = UnitKey::of(battle.world(), order.target()?)?;
            }
            _ => {}
        }
        Some(command)
    }
}
