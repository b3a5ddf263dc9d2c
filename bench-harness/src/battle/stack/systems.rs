//! The peer's rules: target, strike, avoid, move and die.
//!
//! They take every short cut that Retick's do. A unit looks for enemies only in its turn, and one
//! that stands to fight skips the avoidance.

use std::borrow::Cow;

// The derives name `bevy_ecs`, which would otherwise be the newer version.
use bevy::ecs as bevy_ecs;
use bevy::prelude::{Component, Entity, Local, Query, Res, ResMut, Resource};
use bevy::utils::Parallel;
use bevy_ggrs::RollbackFrameCount;
use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

use super::grid::{Grid, NEIGHBOURS};

/// The ticks between a unit's looks for an enemy, as in Retick.
const TURN: i32 = 16;
/// A quarter of a second, as in Retick.
pub(crate) const AVOIDANCE: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 15.0, obstacle_time_horizon: 15.0 };

/// What never changes about a unit, and so is in no snapshot. Times are in ticks.
#[derive(Component)]
pub(super) struct Profile {
    pub(super) team: u8,
    pub(super) radius: f32,
    pub(super) speed: f32,
    pub(super) sight: f32,
    pub(super) reach: f32,
    pub(super) wind_up: i32,
    pub(super) total: i32,
    pub(super) damage: i32,
    pub(super) health: i32,
    pub(super) origin: Vec2,
    pub(super) rally: Vec2,
}

#[derive(Component, Clone, Copy)]
pub(super) struct Body {
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
}

/// The rest of a unit's state, in one component because each costs bevy_ggrs a hash map a frame.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Fighter {
    pub(super) health: i32,
    /// The frame in which it last struck or was hit.
    pub(super) fought: i32,
    target: Option<Entity>,
    /// The ticks since its attack began, or 0.
    swing: i32,
    /// Its preferred velocity, unless it stands its ground.
    wish: Option<Vec2>,
}

#[derive(Clone)]
pub(super) struct Seen {
    agent: Agent,
    entity: Entity,
    team: u8,
}

#[derive(Resource)]
pub(super) struct Index(pub(super) Grid<Seen>);

impl Body {
    fn agent(&self, profile: &Profile, fighter: &Fighter) -> Agent {
        let avoidance_responsibility = if fighter.wish.is_some() { 1.0 } else { 0.0 };
        let Self { position, velocity } = *self;
        Agent { position, velocity, radius: profile.radius, avoidance_responsibility }
    }
}

pub(super) fn survey(units: Query<(Entity, &Body, &Profile, &Fighter)>, mut index: ResMut<Index>) {
    index.0.fill(units.iter().map(|(entity, body, profile, fighter)| {
        (body.position, Seen { agent: body.agent(profile, fighter), entity, team: profile.team })
    }));
}

pub(super) fn target_and_strike(
    mut units: Query<(Entity, &Body, &Profile, &mut Fighter)>,
    bodies: Query<(&Body, &Profile)>,
    (index, frame): (Res<Index>, Res<RollbackFrameCount>),
    mut blows: Local<Parallel<Vec<(Entity, i32)>>>,
) {
    units.par_iter_mut().for_each(|(entity, body, profile, fighter)| {
        let (fighter, at) = (fighter.into_inner(), body.position);
        let place_of = |target: Option<Entity>| {
            let (body, other) = bodies.get(target?).ok()?;
            Some((body.position, at.distance(body.position) - other.radius))
        };
        if fighter.swing > 0 {
            if fighter.swing == profile.wind_up
                && place_of(fighter.target).is_some_and(|(_, gap)| gap <= profile.reach + 0.5)
            {
                blows.borrow_local_mut().extend(fighter.target.map(|it| (it, profile.damage)));
                fighter.fought = frame.0;
            }
            fighter.swing = if fighter.swing < profile.total { fighter.swing + 1 } else { 0 };
            return;
        }
        let mut enemy = place_of(fighter.target);
        let is_turn = frame.0.wrapping_add_unsigned(entity.index_u32()) % TURN == 0;
        if is_turn && enemy.is_none_or(|(_, gap)| gap > profile.reach) {
            let nearest = index.0.nearest(at, profile.sight, |other| other.team != profile.team);
            fighter.target = nearest.map(|other| other.entity);
            enemy = place_of(fighter.target);
        }
        fighter.swing = enemy.is_some_and(|(_, gap)| gap <= profile.reach).into();
        let goal = enemy.map_or(profile.rally, |(place, _)| place);
        let walks = fighter.swing == 0 && profile.speed > 0.0;
        fighter.wish = walks.then(|| (goal - at).clamp_length_max(profile.speed));
    });
    for (victim, damage) in blows.iter_mut().flat_map(|blows| blows.drain(..)) {
        if let Ok((.., mut fighter)) = units.get_mut(victim) {
            (fighter.health, fighter.fought) = (fighter.health - damage, frame.0);
        }
    }
}

/// A unit that dies is replaced at once by resetting it, which spares bevy_ggrs any spawning,
/// despawning and remapping of entities.
pub(super) fn move_and_die(
    mut units: Query<(Entity, &mut Body, &Profile, &mut Fighter)>,
    index: Res<Index>,
) {
    units.par_iter_mut().for_each(|(entity, body, profile, mut fighter)| {
        let body = body.into_inner();
        if fighter.health <= 0 {
            *body = Body { position: profile.origin, velocity: Vec2::ZERO };
            *fighter = Fighter { health: profile.health, ..Fighter::default() };
            return;
        }
        let Some(wish) = fighter.wish else { return body.velocity = Vec2::ZERO };
        let agent = body.agent(profile, &fighter);
        let (mut near, mut count) = ([(); NEIGHBOURS].map(|()| Cow::Borrowed(&agent)), 0);
        for other in index.0.neighbours(body.position, |other| other.entity != entity) {
            near[count] = Cow::Borrowed(&other.agent);
            count += 1;
        }
        let near = &near[..count];
        body.velocity =
            agent.compute_avoiding_velocity(near, &[], wish, profile.speed, 1.0, &AVOIDANCE);
        body.position += body.velocity;
    });
}

impl Fighter {
    pub(super) fn new(health: i32) -> Self {
        Self { health, ..Self::default() }
    }
}
