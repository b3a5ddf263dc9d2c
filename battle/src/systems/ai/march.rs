//! Walking to a place in a formation or back home, and coming to rest among others.

use retick::prelude::*;
use retick_battle_model::crowd::{Filter, Found, Goal};
use retick_battle_model::data::Filter as Aim;
use retick_battle_model::math::{Vec2, min};
use retick_battle_model::{ActiveOrder, March, Order, Profile};

use super::agent::{AT_HOME, Agent};
use super::senses::Senses;

/// How near to its place in a formation a unit counts as there.
const AT_PLACE: f32 = 0.125;
/// How far ahead on a straight way to its place a unit aims. Navigation sees that far without a path.
const LOOK_AHEAD: f32 = 24.0;
/// The cells between two bodies at which avoidance has already all but stopped them.
const ELBOW_ROOM: f32 = 0.5;
/// A unit looks for the rest of a column twice as far as it sees, but no farther than this.
const FRONT: f32 = 32.0;
/// A unit that others keep from its home settles where it is, if that is within so many cells.
const NEXT_DOOR: f32 = 3.0;

impl Agent<'_> {
    /// Home is wherever it has got to, so a chase that strays too far leads back to the road.
    #[inline(always)]
    pub(super) fn march(&mut self, march: March, senses: &Senses) {
        let (to, last) = match self.active.place() {
            Some(to) => (to, Goal::Point { to, within: AT_PLACE }),
            None => (march.to, march.goal()),
        };
        let is_on_last = self.motion.goal == last;
        *self.home = self.position.0;
        if is_on_last && self.route.arrived_at(to)
            || self.motion.is_held_up() && self.aside().is_kept_off(march, to, senses)
        {
            return self.finish_order();
        }
        self.motion.set_pace(self.active.pace());
        let is_alone = is_on_last || !march.crowd || self.active.place().is_none();
        self.motion.goal = if is_alone { last } else { self.aside().way_to(to, march, senses) };
    }

    /// Straight for its place while nothing is in the way, which keeps the group's shape, and
    /// otherwise along the field that the group shares.
    #[inline]
    fn way_to(&self, place: Vec2, march: March, senses: &Senses) -> Goal {
        let (at, goal) = (self.position.0, self.motion.goal);
        let is_under_way =
            goal == march.goal() || matches!(goal, Goal::Point { within: AT_PLACE, .. });
        let has_arrived = is_under_way && self.route.arrived();
        if is_under_way && !has_arrived && (self.route.is_on_detour() || !self.is_my_turn(senses)) {
            return goal;
        }
        let profile = senses.profile(self.unit);
        let is_clear =
            profile.flies || senses.field.terrain.is_straight_way(at, place, profile.radius);
        if is_clear && at.distance(place) > LOOK_AHEAD {
            Goal::Point { to: at + (place - at).clamp_length(LOOK_AHEAD), within: AT_PLACE }
        } else if is_clear || has_arrived && goal == march.goal() {
            Goal::Point { to: place, within: AT_PLACE }
        } else {
            march.goal()
        }
    }

    /// Whether it has got as near to its place as the units that rest there let it. A crowd with no
    /// places has a quarter of the ground in a corner, and so reaches half as far out again.
    #[inline(never)]
    fn is_kept_off(&self, march: March, place: Vec2, senses: &Senses) -> bool {
        if !self.is_my_turn(senses) {
            return false;
        }
        let (at, radius) = (self.position.0, senses.profile(self.unit).radius);
        let spread = march.within * if self.active.place().is_some() { 1.0 } else { 1.5 };
        let sees = |to| {
            senses.field.terrain.walls_for(senses.profile(self.unit).flies).line_of_sight(at, to)
        };
        let is_there =
            at.distance(march.to) < spread + 4.0 * radius && (sees(place) || sees(march.to));
        let is_mate = |unit: Entity| {
            senses.orders.get(unit).is_some_and(|it| it.order() == self.active.order())
        };
        (is_there || self.route.falls_short())
            && self.is_up_against(senses, |other| {
                senses.is_at_rest(other.entity) && (is_there || is_mate(other.entity))
            })
    }

    /// Whom it turns on when its `last` enemy has fallen or gone and no other is in sight, if both are
    /// on an attack-move: the nearest that has the same order as that one. A front can be wider than
    /// a unit sees, and the two flanks that win would otherwise march past each other.
    #[inline(never)]
    pub(super) fn next_of_column(
        &self,
        senses: &Senses,
        profile: &Profile,
        last: Entity,
    ) -> Option<Found> {
        let order_of = |unit: Entity| senses.orders.get(unit).map(ActiveOrder::order);
        let (field, column) = (&senses.field, order_of(last));
        if !matches!((self.order(), column), (Order::AttackMove(_), Some(Order::AttackMove(_)))) {
            return None;
        }
        let (side, at, leash) = (self.side(), self.position.0, profile.home_radius);
        let mask = field.book.alliances().mask(side, Aim::Enemies, profile.targets);
        field.index.nearest(at, min(2.0 * profile.sight, FRONT), mask, |other| {
            order_of(other.entity) == column
                && (leash == 0.0 || other.position.distance(*self.home) < leash)
                && field.may_aim(side, Aim::Enemies, profile.attack, other)
                && field.sees(self.entity, at, other)
                && field.terrain.walls_for(profile.flies).line_of_sight(at, other.position)
        })
    }

    /// Picks the [next of the column](Self::next_of_column) in mid-attack, since the corpse that tells
    /// which column that is may be gone when the attack ends.
    #[inline(never)]
    pub(super) fn replace_fallen_target(&mut self, senses: &Senses, profile: &Profile) {
        if let Some(fallen) =
            self.mind.sighted().filter(|&it| senses.field.index.find(it).is_none())
            && let Some(next) = self.next_of_column(senses, profile, fallen)
        {
            self.mind.pursue(next.entity, true, false);
        }
    }

    /// The goal of a unit that guards its home. One that has carried out its order stays where
    /// others push it, since walking back would push them in turn.
    #[inline(always)]
    pub(super) fn guard(&mut self, senses: &Senses) -> Goal {
        let (at, back) = (self.position.0, Goal::Point { to: *self.home, within: 0.5 * AT_HOME });
        let (squared, is_going_back) = (at.distance_squared(*self.home), self.motion.goal == back);
        let is_away =
            if is_going_back { 0.25 * AT_HOME * AT_HOME } else { AT_HOME * AT_HOME } < squared;
        let was_pushed = self.motion.goal == Goal::Stand && self.mind.has_finished_order();
        let is_crowded_out = |agent: &mut Self| {
            is_going_back
                && agent.motion.is_held_up()
                && squared < NEXT_DOOR * NEXT_DOOR
                && agent.aside().is_up_against(senses, |other| senses.is_at_rest(other.entity))
        };
        if !is_away || is_going_back && self.route.arrived() && squared <= AT_HOME * AT_HOME {
            Goal::Stand
        } else if was_pushed || is_crowded_out(self) {
            *self.home = at;
            Goal::Stand
        } else {
            back
        }
    }

    /// Whether it all but touches a unit that passes the test.
    #[inline(never)]
    pub(super) fn is_up_against(&self, senses: &Senses, blocks: impl Fn(&Found) -> bool) -> bool {
        let (reach, mut is_blocked) = (senses.profile(self.unit).radius + ELBOW_ROOM, false);
        senses.field.index.for_each_touching(self.position.0, reach, Filter::ALL, |other| {
            is_blocked |= other.entity != self.entity && blocks(&other);
        });
        is_blocked
    }

    /// Tells avoidance whom it makes way for. Allies are one party. All that have one destination
    /// have one precedence, so that a whole column goes through a door before the one that meets it.
    #[inline(never)]
    pub(super) fn claim_right_of_way(&mut self, senses: &Senses) {
        /// A unit whose attack reaches farther than this lets those that fight hand to hand pass.
        const ARMS_LENGTH: f32 = 2.5;
        let (order, right) = (self.active.order(), &mut self.motion.right_of_way);
        let [x, y] = order.destination().unwrap_or_default().to_array().map(f32::to_bits);
        let drawn = retick::digest(&(u64::from(x) << 32 | u64::from(y)).to_le_bytes());
        right.party = senses.field.book.alliances().party(self.unit);
        right.precedence = if self.mind.is_steered() { 31 } else { (drawn % 31) as u8 };
        right.gives_way = senses.profile(self.unit).reach > ARMS_LENGTH
            && self.unit.is_mobile()
            && !self.mind.is_steered()
            && order != Order::Hold;
    }
}
