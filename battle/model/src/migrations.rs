//! The stored types of earlier releases, and what they become.

use retick::prelude::*;

use crate::math::Vec2;
use crate::unit::{ActiveOrder, Home, March, Order};

#[derive(State, Clone, Copy)]
#[retick(name = "battle::Duty")]
enum Duty {
    Guard,
    Hold,
    Follow,
    Move(March),
    AttackMove(March),
}

/// A unit's home and order, as Retick 0.1 held them.
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Post")]
struct Post {
    home: Vec2,
    duty: Duty,
}

impl Post {
    fn order(self) -> ActiveOrder {
        match self.duty {
            Duty::Guard => ActiveOrder::default(),
            Duty::Hold => ActiveOrder::with(Order::Hold, None),
            Duty::Follow => ActiveOrder::with(Order::Follow, None),
            Duty::Move(march) => ActiveOrder::with(Order::Move(march.to), Some(march)),
            Duty::AttackMove(march) => ActiveOrder::with(Order::AttackMove(march.to), Some(march)),
        }
    }
}

pub(crate) fn register(world: &mut World) {
    world.register_migration(|post: Post| Home(post.home));
    world.register_migration(|post: Post| post.order());
    world.register_migration(|post: Post| post.order().order());
}
