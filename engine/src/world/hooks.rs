//! What happens when a watched component comes or goes.

use std::sync::Arc;

use super::World;
use super::commands::{CommandHome, Commands};
use crate::describe::{Component, TrackingKind};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::rules::Rules;
use crate::store::ComponentId;

type Hook = Arc<dyn Fn(&World, Entity, &mut Commands<'_>) + Send + Sync>;

/// In the order in which they were set.
#[derive(Clone, Default)]
pub(super) struct Hooks {
    added: Vec<(ComponentId, Hook)>,
    removed: Vec<(ComponentId, Hook)>,
}

impl World {
    /// Calls `hook` just after an entity gets a `C` that it did not have.
    ///
    /// The hook's commands are applied as soon as the call that caused it is done. Hooks run in the
    /// order of their components' names. They are rules: a restore or a load fires none.
    ///
    /// Those commands can set off other hooks. Past 32 links of such a chain, a hook's commands wait
    /// until the command that caused them is done. A chain panics once it has a million more links
    /// than the world has had entities.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`], or [`WorldError::MidStep`] from a system or its commands.
    pub fn on_add<C: Component>(
        &mut self,
        hook: impl Fn(&World, Entity, &mut Commands<'_>) + Send + Sync + 'static,
    ) -> Result<(), WorldError> {
        let id = self.watch::<C>()?;
        self.hooks.added.push((id, Arc::new(hook)));
        Ok(())
    }

    /// Calls `hook` just before an entity loses its `C`, by removal or by despawning.
    /// In all else it is like [`on_add`](Self::on_add).
    ///
    /// # Errors
    /// [`WorldError::NameCollision`], or [`WorldError::MidStep`] from a system or its commands.
    pub fn on_remove<C: Component>(
        &mut self,
        hook: impl Fn(&World, Entity, &mut Commands<'_>) + Send + Sync + 'static,
    ) -> Result<(), WorldError> {
        let id = self.watch::<C>()?;
        self.hooks.removed.push((id, Arc::new(hook)));
        Ok(())
    }

    fn watch<C: Component>(&mut self) -> Result<ComponentId, WorldError> {
        self.check_rules_editable()?;
        let id = self.store.registry.register_type::<C>()?;
        self.store.watch(id);
        Ok(id)
    }

    fn fire(
        &self,
        hooks: &[(ComponentId, Hook)],
        entity: Entity,
        ids: &[ComponentId],
        home: &mut CommandHome,
    ) {
        for id in ids {
            for (_, hook) in hooks.iter().filter(|(hooked, _)| hooked == id) {
                hook(self, entity, &mut Commands::new(home));
            }
        }
    }

    pub(crate) fn after_addition(
        &self,
        entity: Entity,
        ids: &[ComponentId],
        commands: &mut CommandHome,
    ) {
        self.fire(&self.hooks.added, entity, ids, commands);
    }

    pub(crate) fn before_removal(
        &mut self,
        entity: Entity,
        ids: &[ComponentId],
        commands: &mut CommandHome,
    ) {
        self.fire(&self.hooks.removed, entity, ids, commands);
        self.queue_removals(entity, ids);
    }

    /// Tells `Removed` of those of `ids` that are tracked.
    pub(super) fn queue_removals(&mut self, entity: Entity, ids: &[ComponentId]) {
        for &id in ids {
            if self.store.registry.describe(id).tracking == TrackingKind::ByRow {
                let queue =
                    self.store.removal_table(id).expect("only removals have `#` in their name");
                self.store.push_events(queue, std::iter::once(entity));
            }
        }
    }

    /// Fires the hooks of entities that were just spawned.
    pub(crate) fn announce_spawns(&mut self, entities: &[Entity]) {
        if !self.hooks.added.is_empty() {
            let mut commands = CommandHome::default();
            for &entity in entities {
                self.after_addition(entity, &self.component_ids(entity), &mut commands);
            }
            self.apply(&mut commands);
        }
    }

    /// Adds which components have hooks to `rules`.
    pub(crate) fn hook_rules(&self, rules: Rules) -> Rules {
        let added = self.hooks.added.iter().map(|(id, _)| ("adding", id));
        let removed = self.hooks.removed.iter().map(|(id, _)| ("removing", id));
        added.chain(removed).fold(rules, |rules, (when, &id)| {
            rules.with(
                format!("the hook on {when} `{}`", self.store.registry.describe(id).name()),
                1,
            )
        })
    }
}
