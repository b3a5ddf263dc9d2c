//! The order of tasks, which monsters, towers, legions and heroes under orders all follow.

use retick::prelude::*;

use super::senses::Senses;
use crate::crowd::{Filter, Found, Goal, Motion, Position};
use crate::data::Status;
use crate::math::partition_rows;
use crate::math::{Vec2, min};
use crate::nav::Route;
use crate::rulebook::{Profile, Side, gap, is_building, nearest_point, sees};
use crate::unit::{Action, Duty, March, Mind, Post, Statuses, Task, Unit};

/// How near to its home a unit counts as there, so that one that is taken keeps nobody out.
const AT_HOME: f32 = 1.0;
/// The share of its home radius within which a unit that a crowd holds up counts as at home.
const CROWDED_HOME: f32 = 0.75;
/// The cells between two bodies at which avoidance has already all but stopped them.
const ELBOW_ROOM: f32 = 0.5;

/// On a short leash, the edge of the home radius must not count as home.
#[inline]
fn at_home(profile: &Profile) -> f32 {
    min(AT_HOME, 0.5 * profile.home_radius)
}

/// The columns that a decision needs.
pub(super) type Columns = (
    Entity,
    &'static Unit,
    &'static Position,
    &'static Statuses,
    &'static Route,
    &'static mut Mind,
    &'static mut Post,
    &'static mut Action,
    &'static mut Motion,
);

type Block<'a> = (
    &'a [Entity],
    &'a [Unit],
    &'a [Position],
    &'a [Statuses],
    &'a [Route],
    &'a mut [Mind],
    &'a mut [Post],
    &'a mut [Action],
    &'a mut [Motion],
);

/// Calls `decide` with each living unit of a block, and its row. Those that are likely to take the
/// same task come together, which is quicker and changes no decision.
#[inline(always)]
pub(super) fn each_agent(block: Block, senses: &Senses, mut decide: impl FnMut(usize, Agent)) {
    let (entities, units, positions, statuses, routes, minds, posts, actions, motions) = block;
    let clock = senses.clock;
    let alike = partition_rows(entities.len(), |row| {
        let free = !matches!(posts[row].duty, Duty::Move(_));
        let busy = free & actions[row].is_busy();
        let chasing =
            free & !busy & (minds[row].task == Task::Enemy) & !clock.is_turn_of(entities[row]);
        [busy, chasing, !busy & !chasing]
    });
    for rows in &alike {
        for row in rows.iter().filter(|&row| statuses[row].is_alive()) {
            let agent = Agent {
                entity: entities[row],
                unit: &units[row],
                mind: &mut minds[row],
                post: &mut posts[row],
                motion: &mut motions[row],
                route: &routes[row],
                position: &positions[row],
                statuses: &statuses[row],
                action: &mut actions[row],
            };
            decide(row, agent);
        }
    }
}

type Row<'a> = (
    Entity,
    &'a Unit,
    &'a Position,
    &'a Statuses,
    &'a Route,
    &'a mut Mind,
    &'a mut Post,
    &'a mut Action,
    &'a mut Motion,
);

/// One unit that is deciding.
pub(super) struct Agent<'a> {
    pub(super) entity: Entity,
    pub(super) unit: &'a Unit,
    pub(super) mind: &'a mut Mind,
    pub(super) post: &'a mut Post,
    pub(super) motion: &'a mut Motion,
    position: &'a Position,
    statuses: &'a Statuses,
    route: &'a Route,
    action: &'a mut Action,
}

impl<'a> Agent<'a> {
    /// `None` for the dead.
    #[inline]
    pub(super) fn new(row: Row<'a>) -> Option<Self> {
        let (entity, unit, position, statuses, route, mind, post, action, motion) = row;
        let agent = Self { entity, unit, mind, post, motion, position, statuses, route, action };
        statuses.is_alive().then_some(agent)
    }

    #[inline]
    pub(super) fn side(&self) -> Side {
        Side::of(self.entity, self.unit)
    }

    /// Whether it is fighting within half its home radius of another unit.
    #[inline(always)]
    pub(super) fn fights_beside(&self, other: Option<Entity>, senses: &Senses) -> bool {
        let near = 0.5 * senses.book.profile(self.unit.character).home_radius;
        let is_near = |other: Found| other.position.distance_squared(self.position.0) < near * near;
        matches!(self.mind.task, Task::Combo | Task::Attack | Task::Enemy)
            && other.and_then(|other| senses.index.get(other)).is_some_and(is_near)
    }

    /// Takes the most urgent task open to it, as far down as its grudge, and acts on it. If that
    /// leaves it [`Task::Idle`], [`Self::help_or_idle`] must follow. Tells whether it has just
    /// come home.
    #[inline(always)]
    pub(super) fn act_urgently(&mut self, senses: &Senses) -> bool {
        let profile = senses.book.profile(self.unit.character);
        let was_returning = self.mind.returning;
        self.mind.task = self.urgent_task(senses, profile);
        was_returning && !self.mind.returning
    }

    #[inline(always)]
    fn urgent_task(&mut self, senses: &Senses, profile: &Profile) -> Task {
        if self.statuses.has(Status::Stun) {
            return Task::Stunned;
        }
        if let Duty::Move(march) = self.post.duty {
            self.mind.forget();
            let is_kept_off = self.is_kept_off(march, senses, profile);
            self.march(march);
            if is_kept_off {
                (self.post.duty, self.motion.goal) = (Duty::Guard, Goal::Stand);
            }
            return Task::Obey;
        }
        if profile.attack.is_none() {
            return Task::Harmless;
        }
        if self.must_go_home(senses, profile) {
            self.action.end();
            self.mind.forget();
            self.motion.goal = Goal::Point { to: self.post.home, within: 0.5 * at_home(profile) };
            return Task::GoHome;
        }
        if self.action.is_busy() {
            self.mind.grudge = None;
            return if self.action.chained { Task::Combo } else { Task::Attack };
        }
        // One that has only just come home is about to be rid of its taunt.
        if self.statuses.has(Status::Taunt)
            && self.mind.task != Task::GoHome
            && let Some(taunter) = senses.taunter(self.side())
        {
            self.pursue(senses, profile, taunter, false);
            return Task::Taunt;
        }
        if let Some(enemy) = self.enemy_in_sight(senses, profile) {
            self.mind.grudge = None;
            self.pursue(senses, profile, enemy, true);
            return Task::Enemy;
        }
        if let Some(attacker) = senses.enemy(self.side(), self.mind.grudge) {
            self.pursue(senses, profile, attacker, false);
            return Task::Grudge;
        }
        self.mind.forget();
        Task::Idle
    }

    #[inline(always)]
    fn must_go_home(&mut self, senses: &Senses, profile: &Profile) -> bool {
        if profile.home_radius == 0.0 {
            return false;
        }
        let (home, leash) = (self.post.home, profile.home_radius);
        let squared = self.position.0.distance_squared(home);
        if !self.mind.returning & (squared <= leash * leash) {
            return false;
        }
        let distance = squared.sqrt();
        // Only an arrival during the return counts: an older one may have been at another time.
        let arrived = self.mind.task == Task::GoHome && self.route.arrived_at(home);
        self.mind.returning = if self.mind.returning {
            let is_crowded_out = distance < CROWDED_HOME * profile.home_radius
                && senses.clock.is_turn_of(self.entity)
                && self.is_held_up(home, senses, profile, |_| true);
            distance > at_home(profile) && !arrived && !is_crowded_out
        } else {
            distance > profile.home_radius && self.is_free_to_move()
        };
        if arrived && distance > profile.home_radius {
            // Its home is walled off, so it settles as near as it could get.
            self.post.home = self.position.0;
        }
        self.mind.returning
    }

    /// Whether it has got as near to the goal of a move as the units that stand there let it. A
    /// crowd in a corner has a quarter of the ground, and so reaches half as far out again.
    #[inline]
    fn is_kept_off(&self, march: March, senses: &Senses, profile: &Profile) -> bool {
        let distance = self.position.0.distance(march.to);
        let stands_nearer = |other: &Found| {
            other.position.distance(march.to) < distance
                && !senses.routes.get(other.entity).is_some_and(|it| it.is_bound_for(march.to))
        };
        senses.clock.is_turn_of(self.entity)
            && distance < 1.5 * march.within + 4.0 * profile.radius
            && self.motion.goal == march.goal()
            && self.is_held_up(march.to, senses, profile, stands_nearer)
    }

    /// Whether it makes next to no headway towards a point in sight, and is up against a unit that
    /// passes the test.
    #[inline(never)]
    fn is_held_up(
        &self,
        to: Vec2,
        senses: &Senses,
        profile: &Profile,
        blocks: impl Fn(&Found) -> bool,
    ) -> bool {
        let (at, motion) = (self.position.0, &*self.motion);
        let velocity = senses.velocities.get(self.entity).map_or(Vec2::ZERO, |it| it.0);
        let is_slow = velocity.dot((to - at).normalize_or_zero()) < 0.25 * motion.speed;
        let mut is_blocked = false;
        if is_slow && !motion.rooted && !motion.is_shoved() && senses.walls.line_of_sight(at, to) {
            let anyone = Filter::new(u32::MAX, u32::MAX);
            senses.index.for_each_touching(at, profile.radius + ELBOW_ROOM, anyone, |other| {
                is_blocked |= other.entity != self.entity && blocks(&other);
            });
        }
        is_blocked
    }

    /// The enemy that it remembers, unless it is its turn to look or that one has just gone.
    #[inline(always)]
    fn enemy_in_sight(&self, senses: &Senses, profile: &Profile) -> Option<Found> {
        let remembered = self.mind.target.filter(|_| self.mind.sighted);
        let current = remembered.and_then(|enemy| senses.index.get(enemy));
        let lost = remembered.is_some() && current.is_none();
        // One whose turn came in mid-attack, with an enemy that has since got away, looks now.
        let missed = matches!(self.mind.task, Task::Attack | Task::Combo | Task::Stunned);
        if lost || missed || senses.clock.is_turn_of(self.entity) {
            return senses.look(self.side(), self.position.0, profile, current);
        }
        current
    }

    #[inline]
    fn is_free_to_move(&self) -> bool {
        self.unit.is_mobile() && self.post.duty != Duty::Hold
    }

    #[inline(always)]
    fn pursue(&mut self, senses: &Senses, profile: &Profile, enemy: Found, sighted: bool) {
        (self.mind.target, self.mind.sighted) = (Some(enemy.entity), sighted);
        let at = self.position.0;
        let in_reach = gap(at, &enemy) <= profile.reach;
        self.mind.out_of_reach = !in_reach & !profile.tends;
        let near = in_reach && (sighted || sees(senses.walls, at, &enemy));
        self.motion.goal = if near || !self.is_free_to_move() {
            Goal::Hold
        } else if is_building(&enemy) {
            let edge = nearest_point(at, &enemy);
            let to = edge + (at - edge).normalize_or_zero() * profile.radius;
            Goal::Point { to, within: 0.0 }
        } else {
            Goal::Point { to: enemy.position, within: 0.0 }
        };
    }

    /// Goes after the enemy of a mate, or else sees to its duty.
    #[inline(always)]
    pub(super) fn help_or_idle(&mut self, senses: &Senses, enemy: Option<Found>) {
        let Some(enemy) = enemy else { return self.idle() };
        self.mind.task = Task::Help;
        self.pursue(senses, senses.book.profile(self.unit.character), enemy, false);
    }

    #[inline(always)]
    pub(super) fn idle(&mut self) {
        let home = self.post.home;
        let beyond = |cells: f32| self.position.0.distance_squared(home) > cells * cells;
        self.motion.goal = match self.post.duty {
            _ if !self.is_free_to_move() => Goal::Hold,
            Duty::Move(march) | Duty::AttackMove(march) => return self.march(march),
            Duty::Follow if beyond(0.25 * AT_HOME) => Goal::Point { to: home, within: 0.0 },
            Duty::Guard if beyond(AT_HOME) => Goal::Point { to: home, within: 0.5 * AT_HOME },
            _ => Goal::Stand,
        };
    }

    /// Home is wherever it has got to, so a chase that strays too far leads back to the road.
    #[inline(always)]
    fn march(&mut self, march: March) {
        let at: Vec2 = self.position.0;
        let arrived = self.motion.goal == march.goal() && self.route.arrived_at(march.to);
        self.post.home = at;
        self.motion.goal = march.goal();
        if arrived {
            (self.post.duty, self.motion.goal) = (Duty::Guard, Goal::Stand);
        }
    }
}
