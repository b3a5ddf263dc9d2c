//! The order of tasks, which monsters, towers, legions and heroes under orders all follow.

use std::hint::select_unpredictable;

use retick::prelude::*;
use retick_battle_model::crowd::{Found, Goal, Motion, Position};
use retick_battle_model::data::Status;
use retick_battle_model::math::{Vec2, min, partition_rows};
use retick_battle_model::nav::Route;
use retick_battle_model::reach::{gap, is_building, nearest_point};
use retick_battle_model::{
    Action, ActiveOrder, Home, Mind, Order, Profile, Side, Statuses, Task, Unit,
};

use super::senses::Senses;

/// How near to its home a unit counts as there, so that one that is taken keeps nobody out.
pub(super) const AT_HOME: f32 = 1.0;
/// The share of its home radius within which a unit that a crowd holds up counts as at home.
const CROWDED_HOME: f32 = 0.75;

/// On a short leash, the edge of the home radius must not count as home.
#[inline]
fn at_home(profile: &Profile) -> f32 {
    min(AT_HOME, 0.5 * profile.home_radius)
}

/// The columns that a decision needs.
pub type AgentColumns = (
    (Entity, &'static Unit, &'static Position, &'static Statuses),
    (&'static Route, &'static ActiveOrder),
    (&'static mut Mind, &'static mut Home, &'static mut Action, &'static mut Motion),
);

type Block<'a> = (
    (&'a [Entity], &'a [Unit], &'a [Position], &'a [Statuses]),
    (&'a [Route], &'a [ActiveOrder]),
    (&'a mut [Mind], &'a mut [Home], &'a mut [Action], &'a mut [Motion]),
);

type Row<'a> = (
    (Entity, &'a Unit, &'a Position, &'a Statuses),
    (&'a Route, &'a ActiveOrder),
    (&'a mut Mind, &'a mut Home, &'a mut Action, &'a mut Motion),
);

/// Calls `decide` with each living unit of a block, and its row. Those that are likely to take the
/// same task come together, which is quicker and changes no decision.
#[inline(always)]
pub(super) fn each_agent(block: Block, senses: &Senses, mut decide: impl FnMut(usize, Agent)) {
    let ((entities, units, positions, statuses), (routes, orders), written) = block;
    let ((minds, homes, actions, motions), clock) = (written, senses.field.clock);
    let alike = partition_rows(entities.len(), |row| {
        let busy = actions[row].is_busy();
        let chasing =
            !busy & (minds[row].task() == Task::Enemy) & !minds[row].is_turn(entities[row], clock);
        [busy, chasing, !busy & !chasing]
    });
    for rows in &alike {
        for row in rows.iter().filter(|&row| statuses[row].is_alive()) {
            let agent = Agent {
                entity: entities[row],
                unit: &units[row],
                mind: &mut minds[row],
                home: &mut homes[row].0,
                motion: &mut motions[row],
                route: &routes[row],
                position: &positions[row],
                statuses: &statuses[row],
                active: &orders[row],
                action: &mut actions[row],
            };
            decide(row, agent);
        }
    }
}

/// One unit that is deciding.
pub(super) struct Agent<'a> {
    pub(super) entity: Entity,
    pub(super) unit: &'a Unit,
    pub(super) mind: &'a mut Mind,
    pub(super) home: &'a mut Vec2,
    pub(super) motion: &'a mut Motion,
    pub(super) route: &'a Route,
    pub(super) position: &'a Position,
    statuses: &'a Statuses,
    pub(super) active: &'a ActiveOrder,
    action: &'a mut Action,
}

impl<'a> Agent<'a> {
    /// `None` for the dead.
    #[inline]
    pub(super) fn new(row: Row<'a>) -> Option<Self> {
        let ((entity, unit, position, statuses), (route, active), written) = row;
        let (mind, Home(home), action, motion) = written;
        let agent =
            Self { entity, unit, mind, home, motion, route, position, statuses, active, action };
        statuses.is_alive().then_some(agent)
    }

    /// A copy, for a call that is not inlined. Lending the agent itself would keep every agent in
    /// memory, and not in registers.
    #[inline(always)]
    pub(super) fn aside(&mut self) -> Agent<'_> {
        Agent {
            mind: self.mind,
            home: self.home,
            motion: self.motion,
            action: self.action,
            ..*self
        }
    }

    #[inline]
    pub(super) fn side(&self) -> Side {
        Side::of(self.entity, self.unit)
    }

    #[inline(always)]
    fn profile<'p>(&self, senses: &Senses<'p, '_>, spare: &'p mut Option<Profile>) -> &'p Profile {
        senses.modified(self.entity, senses.profile(self.unit), *self.statuses, spare)
    }

    #[inline(always)]
    pub(super) fn is_my_turn(&self, senses: &Senses) -> bool {
        self.mind.is_turn(self.entity, senses.field.clock)
    }

    /// What is left to do of its order. One that is carried out leaves it guarding its home.
    #[inline(always)]
    pub(super) fn order(&self) -> Order {
        if self.mind.has_finished_order() { Order::Stop } else { self.active.order() }
    }

    /// The unit, if it is a living enemy that this one may go for.
    #[inline(always)]
    pub(super) fn enemy(&self, senses: &Senses, unit: Option<Entity>) -> Option<Found> {
        senses.enemy(self.side(), senses.profile(self.unit), unit?)
    }

    /// Whether it is fighting within half its home radius of another unit.
    #[inline(always)]
    pub(super) fn fights_beside(&self, other: Option<Entity>, senses: &Senses) -> bool {
        let near = 0.5 * senses.profile(self.unit).home_radius;
        let is_near =
            |other: &Found| other.position.distance_squared(self.position.0) < near * near;
        matches!(self.mind.task(), Task::Combo | Task::Attack | Task::Enemy)
            && other.and_then(|other| senses.field.index.find(other)).is_some_and(is_near)
    }

    /// Takes the most urgent task open to it, as far down as its grudge, and acts on it. If that
    /// leaves it [`Task::Idle`], [`Self::help_or_idle`] must follow. Tells whether it has just
    /// come home.
    #[inline(always)]
    pub(super) fn act_urgently(&mut self, senses: &Senses) -> bool {
        self.motion.set_pace(None);
        if self.is_my_turn(senses) {
            self.aside().claim_right_of_way(senses);
        }
        let was_returning = self.mind.is_returning();
        let task = self.urgent_task(senses, self.profile(senses, &mut None));
        self.mind.set_task(task);
        was_returning && !self.mind.is_returning()
    }

    #[inline(always)]
    fn urgent_task(&mut self, senses: &Senses, profile: &Profile) -> Task {
        if self.statuses.has(Status::Stun) {
            return Task::Stunned;
        }
        if matches!(self.active.order(), Order::Move(_) | Order::Attack(_))
            && let Some(task) = self.aside().obey(senses, profile)
        {
            return task;
        }
        if profile.attack.is_none() {
            return Task::Harmless;
        }
        if self.is_leashed(senses, profile) {
            self.action.end();
            self.mind.forget();
            self.motion.goal = Goal::Point { to: *self.home, within: 0.5 * at_home(profile) };
            return Task::GoHome;
        }
        if self.action.is_busy() {
            if self.mind.sighted().is_some() || self.breach(senses).is_none() {
                self.mind.drop_grudge();
            }
            if matches!(self.active.order(), Order::AttackMove(_)) && self.is_my_turn(senses) {
                self.aside().replace_fallen_target(senses, profile);
            }
            return if self.action.is_combo() { Task::Combo } else { Task::Attack };
        }
        // One that has only just come home is about to be rid of its taunt.
        if self.statuses.has(Status::Taunt)
            && self.mind.task() != Task::GoHome
            && let Some(taunter) = senses.taunter(self.side(), profile)
        {
            self.pursue(senses, profile, &taunter, false);
            return Task::Taunt;
        }
        if let Some(enemy) = self.enemy_in_sight(senses, profile) {
            self.mind.drop_grudge();
            self.pursue(senses, profile, enemy, true);
            return Task::Enemy;
        }
        if let Some(building) = self.breach(senses) {
            // The way in is a part of its road, so its leash does not hold it back.
            *self.home = self.position.0;
            self.pursue(senses, profile, &building, false);
            if self.enemy(senses, Some(building.entity)).is_none() {
                self.mind.set_target(None);
            }
            return Task::Grudge;
        }
        if let Some(attacker) = self.enemy(senses, self.mind.grudge()) {
            self.pursue(senses, profile, &attacker, false);
            return Task::Grudge;
        }
        if let Some(last) = self.mind.sighted()
            && let Some(next) = self.aside().next_of_column(senses, profile, last)
        {
            self.pursue(senses, profile, &next, true);
            return Task::Enemy;
        }
        self.mind.forget();
        Task::Idle
    }

    /// The building that it must break to go on with its march.
    #[inline(always)]
    fn breach(&self, senses: &Senses) -> Option<Found> {
        let building = self.mind.breach().filter(|_| self.order().destination().is_some())?;
        senses.field.index.get(building)
    }

    /// Acts on an order that leaves it no choice of its own, unless that is over or must wait.
    #[inline(never)]
    fn obey(&mut self, senses: &Senses, profile: &Profile) -> Option<Task> {
        match self.order() {
            Order::Move(_) => {
                let march = self.active.march()?;
                self.mind.forget();
                self.march(march, senses);
                Some(Task::Obey)
            }
            Order::Attack(prey) => {
                *self.home = self.position.0;
                let Some(prey) = self.enemy(senses, profile.attack.and(Some(prey))) else {
                    self.finish_order();
                    return None;
                };
                let can_get_at_it =
                    self.unit.is_mobile() || gap(self.position.0, &prey) <= profile.reach;
                let is_free = !self.action.is_busy() && !self.statuses.has(Status::Taunt);
                (can_get_at_it && is_free).then(|| {
                    self.pursue(senses, profile, &prey, false);
                    Task::Hunt
                })
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn finish_order(&mut self) {
        self.mind.finish_order();
        self.motion.goal = Goal::Stand;
    }

    /// Whether its leash is pulling it home.
    #[inline(always)]
    fn is_leashed(&mut self, senses: &Senses, profile: &Profile) -> bool {
        let (home, leash, was_returning) =
            (*self.home, profile.home_radius, self.mind.is_returning());
        let squared = self.position.0.distance_squared(home);
        if (leash == 0.0) | !was_returning & (squared <= leash * leash) {
            return false;
        }
        let distance = squared.sqrt();
        // Only an arrival during the return counts: an older one may have been at another time.
        let arrived = self.mind.task() == Task::GoHome && self.route.arrived_at(home);
        let is_returning = if was_returning {
            let is_crowded_out = distance < CROWDED_HOME * leash
                && self.is_my_turn(senses)
                && self.motion.is_held_up()
                && senses
                    .field
                    .terrain
                    .walls_for(profile.flies)
                    .line_of_sight(self.position.0, home)
                && self.aside().is_up_against(senses, |_| true);
            distance > at_home(profile) && !arrived && !is_crowded_out
        } else {
            distance > leash && self.is_free_to_move()
        };
        if arrived && distance > leash {
            // Its home is walled off, so it settles as near as it could get.
            *self.home = self.position.0;
        }
        self.mind.set_returning(is_returning);
        is_returning
    }

    /// The enemy that it remembers, unless it is its turn to look or that one has just gone.
    ///
    /// It gives a reference into the index. A copy would pass through the stack in pieces, and the
    /// processor stalls on reading those back whole.
    #[inline(always)]
    fn enemy_in_sight<'s>(&self, senses: &Senses<'s, '_>, profile: &Profile) -> Option<&'s Found> {
        let remembered = self.mind.sighted();
        let current = remembered.and_then(|enemy| senses.recall(self.side(), enemy));
        let lost = remembered.is_some() && current.is_none();
        // One whose turn came in mid-attack, with an enemy that has since got away, looks now.
        let missed = matches!(self.mind.task(), Task::Attack | Task::Combo | Task::Stunned);
        if lost || missed || self.is_my_turn(senses) {
            let seen = senses.look(self.side(), self.position.0, profile, current)?;
            return senses.field.index.find(seen.entity);
        }
        current
    }

    #[inline(always)]
    fn is_free_to_move(&self) -> bool {
        self.unit.is_mobile() & !matches!(self.active.order(), Order::Hold)
    }

    #[inline(always)]
    fn pursue(&mut self, senses: &Senses, profile: &Profile, enemy: &Found, sighted: bool) {
        let at = self.position.0;
        let in_reach = gap(at, enemy) <= profile.reach;
        self.mind.pursue(enemy.entity, sighted, !in_reach & !profile.tends);
        // Only terrain can stop a shot at what is in sight.
        let near = if sighted && senses.field.book.map().terrain_kinds().is_empty() {
            in_reach
        } else {
            in_reach && senses.field.has_shot(self.entity, at, enemy)
        };
        let to = if is_building(enemy) {
            let edge = nearest_point(at, enemy);
            edge + (at - edge).normalize_or_zero() * profile.radius
        } else {
            enemy.position
        };
        // A choice between two goals would stall on reading back the one that was just written.
        let (stays, unused) = (near | !self.is_free_to_move(), &mut Goal::Hold);
        self.motion.goal = Goal::Point { to, within: 0.0 };
        *select_unpredictable(stays, &mut self.motion.goal, unused) = Goal::Hold;
    }

    /// Goes after the enemy of a mate, or else sees to its order.
    #[inline(always)]
    pub(super) fn help_or_idle(&mut self, senses: &Senses, enemy: Option<Found>) {
        let Some(enemy) = enemy else { return self.idle(senses) };
        self.mind.set_task(Task::Help);
        self.pursue(senses, self.profile(senses, &mut None), &enemy, false);
    }

    #[inline(always)]
    pub(super) fn idle(&mut self, senses: &Senses) {
        let home = *self.home;
        let beyond = |cells: f32| self.position.0.distance_squared(home) > cells * cells;
        self.motion.goal = match (self.order(), self.active.march()) {
            _ if !self.is_free_to_move() => Goal::Hold,
            (Order::Move(_) | Order::AttackMove(_) | Order::Patrol(_), Some(march)) => {
                return self.march(march, senses);
            }
            (Order::Follow, _) if beyond(0.25 * AT_HOME) => Goal::Point { to: home, within: 0.0 },
            (Order::Stop | Order::Guard(_), _) => self.guard(senses),
            _ => Goal::Stand,
        };
    }
}
