//! Edits that wait for the end of the stage.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{World, or_panic};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::executor::{Buffer, Fork, Lease};
use crate::store::{Bundle, Queue};

/// An entity that a command will spawn. It has no id yet, so only the [`Commands`] that made it
/// accepts it, in the same run; to any other, even of the same system, it is a dead entity.
#[derive(Clone, Copy)]
pub struct Spawned {
    origin: u64,
    index: usize,
}

impl std::fmt::Debug for Spawned {
    /// Its numbers depend on how a loop was shared out, so they are not shown.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Spawned")
    }
}

/// What a command can be aimed at: an [`Entity`] or a [`Spawned`].
pub trait Target: Copy + Send + 'static {
    #[doc(hidden)]
    fn resolve(self, spawns: &Spawns) -> Option<Entity>;
}

impl Target for Entity {
    #[inline]
    fn resolve(self, _: &Spawns) -> Option<Entity> {
        Some(self)
    }
}

impl Target for Spawned {
    fn resolve(self, spawns: &Spawns) -> Option<Entity> {
        let first = match self.origin == spawns.origin {
            true => 0,
            false => spawns.joined.iter().find(|(origin, _)| *origin == self.origin)?.1,
        };
        spawns.ids.get(first + self.index).copied()
    }
}

/// Leads from a buffer's [`Spawned`] handles to the ids that they get.
#[derive(Default)]
pub struct Spawns {
    /// Unique to this buffer until it is applied, or 0 if it has made no handle.
    origin: u64,
    queued: usize,
    /// For each buffer that was merged into this one, its origin and where its spawns start.
    joined: Vec<(u64, usize)>,
    ids: Vec<Entity>,
}

impl Spawns {
    fn reset(&mut self) {
        (self.origin, self.queued) = (0, 0);
        self.joined.clear();
        self.ids.clear();
    }
}

#[derive(Default)]
pub struct CommandBuffer {
    queue: Queue<World, Spawns>,
    spawns: Spawns,
}

impl Buffer for CommandBuffer {
    fn absorb(&mut self, other: &mut Self) {
        self.queue.append(&mut other.queue);
        let (ours, theirs) = (&mut self.spawns, &mut other.spawns);
        let own = (theirs.origin != 0).then_some((theirs.origin, 0));
        let origins = own.iter().chain(&theirs.joined);
        ours.joined.extend(origins.map(|&(origin, first)| (origin, ours.queued + first)));
        ours.queued += theirs.queued;
        theirs.reset();
    }
}

impl CommandBuffer {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Applies the first command that is left, if there is one.
    pub(super) fn apply_next(&mut self, world: &mut World) {
        self.queue.consume_next(Some((world, &mut self.spawns)));
    }

    /// Applies the commands in order, or drops them if there is no world.
    #[inline]
    pub(crate) fn flush(&mut self, world: Option<&mut World>) {
        self.queue.drain(world.map(|world| (world, &mut self.spawns)));
        self.spawns.reset();
    }
}

/// A buffer, and the idle buffers for its forks.
pub(crate) type CommandHome = (CommandBuffer, Vec<CommandBuffer>);

/// Edits to the world that are applied at the end of the stage, in the systems' declared order and
/// then in the order in which they were made. If a system takes two, as it can through a parameter
/// struct, all of the first's edits come before the second's.
///
/// A command on an entity that has meanwhile died is skipped. A bundle that [`World::spawn`] would
/// refuse fails the step.
pub struct Commands<'w>(Lease<'w, CommandBuffer>);

impl Fork for Commands<'_> {
    fn fork(&mut self) -> Self {
        Self(self.0.fork())
    }

    fn join(&mut self, part: Self) {
        self.0.join(part.0);
    }
}

/// Skips a command whose entity is dead, and fails the step for any other refusal.
#[inline]
fn unless_dead(result: Result<(), WorldError>) {
    if !matches!(result, Err(WorldError::NoSuchEntity(_))) {
        or_panic(result);
    }
}

impl<'w> Commands<'w> {
    #[inline]
    pub(crate) fn new(home: &'w mut CommandHome) -> Self {
        Self(Lease::new(home))
    }

    #[inline]
    fn on(
        &mut self,
        target: impl Target,
        command: impl FnOnce(&mut World, Entity) + Send + 'static,
    ) {
        self.0.buffer.queue.push(move |world, spawns| {
            if let Some(entity) = target.resolve(spawns) {
                command(world, entity);
            }
        });
    }

    fn on_both(
        &mut self,
        (first, second): (impl Target, impl Target),
        command: impl FnOnce(&mut World, Entity, Entity) + Send + 'static,
    ) {
        self.0.buffer.queue.push(move |world, spawns| {
            if let (Some(first), Some(second)) = (first.resolve(spawns), second.resolve(spawns))
                && world.contains(first)
                && world.contains(second)
            {
                command(world, first, second);
            }
        });
    }

    /// Spawns an entity. It gets its id when the command is applied.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Spawned {
        static NEXT_ORIGIN: AtomicU64 = AtomicU64::new(1);
        let CommandBuffer { queue, spawns } = &mut self.0.buffer;
        queue.push(move |world, spawns| spawns.ids.push(world.spawn(bundle)));
        if spawns.origin == 0 {
            spawns.origin = NEXT_ORIGIN.fetch_add(1, Ordering::Relaxed);
        }
        spawns.queued += 1;
        Spawned { origin: spawns.origin, index: spawns.queued - 1 }
    }

    /// Despawns an entity and its descendants.
    #[inline]
    pub fn despawn(&mut self, target: impl Target) {
        self.on(target, |world, entity| unless_dead(world.despawn(entity)));
    }

    /// Gives an entity the components of `bundle`, overwriting those that it has.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, target: impl Target, bundle: B) {
        self.on(target, move |world, entity| unless_dead(world.insert(entity, bundle)));
    }

    /// Drops whichever components of `B` an entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, target: impl Target) {
        self.on(target, |world, entity| unless_dead(world.discard::<B>(entity)));
    }

    /// Inserts on `target` a bundle that is made from the id of `other`, once that is known.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// # #[derive(Component)] struct Dog;
    /// # #[derive(Component)] struct Chasing(Entity);
    /// fn release(mut commands: Commands) {
    ///     let (ball, dog) = (commands.spawn(()), commands.spawn(Dog));
    ///     commands.link(dog, ball, Chasing);
    /// }
    /// ```
    pub fn link<B: Bundle>(
        &mut self,
        target: impl Target,
        other: impl Target,
        bundle: impl FnOnce(Entity) -> B + Send + 'static,
    ) {
        self.on_both((target, other), |world, entity, other| {
            or_panic(world.insert(entity, bundle(other)))
        });
    }

    /// Makes `child` the last child of `parent`. It is skipped if that would make a cycle.
    pub fn set_parent(&mut self, child: impl Target, parent: impl Target) {
        self.on_both((child, parent), |world, child, parent| _ = world.set_parent(child, parent));
    }

    /// Takes `child` from its parent.
    pub fn detach(&mut self, child: impl Target) {
        self.on(child, |world, child| unless_dead(world.detach(child)));
    }

    /// Calls `edit` with the world and the entity, if that is alive.
    pub fn edit(
        &mut self,
        target: impl Target,
        edit: impl FnOnce(&mut World, Entity) + Send + 'static,
    ) {
        self.on(target, |world, entity| {
            if world.contains(entity) {
                edit(world, entity);
            }
        });
    }

    /// Calls `command` with the world.
    pub fn run(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
        self.0.buffer.queue.push(|world, _| command(world));
    }
}
