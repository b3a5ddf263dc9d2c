//! Applying the commands of hooks, which can set off other hooks to any depth.
//!
//! The commands that an edit causes are applied before the edit returns. That is recursion, so past
//! a small depth they go on a list instead, and are applied when the command that made the edit
//! returns. The order of the commands is the same either way.

use super::World;
use super::commands::{CommandBuffer, CommandHome};

/// How many edits may be on the stack, each within the hooks' commands of the last.
const MOST_NESTED: usize = 32;
/// How much longer than the number of entities a chain may be, before it is taken to be endless.
const LONGEST_CHAIN: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Cascade {
    nested: usize,
    /// What the present command has caused, at the greatest depth.
    put_off: Vec<CommandBuffer>,
}

/// One level of nesting, which ends even if a command panics.
struct Nested<'a>(&'a mut World);

impl Drop for Nested<'_> {
    fn drop(&mut self) {
        // A command may have put another world in this place.
        self.0.cascade.nested = self.0.cascade.nested.saturating_sub(1);
        self.0.cascade.put_off.clear();
    }
}

impl World {
    /// Applies the commands that hooks have queued.
    pub(crate) fn apply(&mut self, (commands, _): &mut CommandHome) {
        if commands.is_empty() {
            return;
        }
        let commands = std::mem::take(commands);
        if self.cascade.nested == MOST_NESTED {
            return self.cascade.put_off.push(commands);
        }
        self.cascade.nested += 1;
        let Nested(world) = &mut Nested(self);
        let longest = LONGEST_CHAIN + world.store.entities.slot_count();
        let mut stack: smallvec::SmallVec<[_; 1]> = smallvec::smallvec![(commands, 0)];
        while let Some((commands, depth)) = stack.last_mut() {
            let depth = *depth + 1;
            assert!(
                depth <= longest,
                "hooks have set each other off {longest} times in a row, and seem never to end"
            );
            commands.apply_next(world);
            if commands.is_empty() {
                stack.pop();
            }
            stack.extend(world.cascade.put_off.drain(..).rev().map(|commands| (commands, depth)));
        }
    }
}
