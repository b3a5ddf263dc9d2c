//! The peer: what a Rust developer would assemble from bevy_ggrs, dodgy_2d and a uniform grid.
//!
//! It starts from the units of `stress`, where they stand and with their numbers, on as many threads.
//! It has no walls, paths, skills, buffs, bullets, events or checksums: an archer hits at once.

mod grid;
mod systems;

use bevy::app::App;
use bevy::ecs::schedule::{IntoScheduleConfigs, SingleThreadedExecutor};
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ConfirmedFrameCount, LoadWorld, Rollback, RollbackApp,
    RollbackFrameCount, SaveWorld, SnapshotPlugin,
};
use dodgy_2d::Vec2;
pub(super) use grid::{Grid, NEIGHBOURS};
use retick_battle::math::max;
use retick_battle::{Battle, UnitView};
pub(super) use systems::AVOIDANCE;
use systems::{Body, Fighter, Index, Profile};

use super::stress::{Fight, ROLLBACK, Stress, WARM_UP};
use crate::race::start_bevy_threads;

pub(super) struct Stack(App);

impl Stack {
    pub(super) fn new(units: u32) -> Self {
        start_bevy_threads();
        let battle = Stress::at_start(Stress::setup(units), 1).battle;
        let rules = (systems::survey, systems::target_and_strike, systems::move_and_die);
        let mut app = App::new();
        app.add_plugins(SnapshotPlugin)
            .rollback_component_with_copy::<Body>()
            .rollback_component_with_copy::<Fighter>()
            .insert_resource(Index(Grid::new(battle.map().width() as f32)))
            .add_systems(AdvanceWorld, rules.chain().in_set(AdvanceWorldSystems::Main))
            .edit_schedule(AdvanceWorld, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
            });

        // Squads face each other in pairs, numbered one after the other, and march on their middle.
        let pair_of = |unit: &UnitView| unit.group().map_or(0, |group| usize::from(group.0 / 2));
        let mut sums = vec![(Vec2::ZERO, 0.0_f32); units as usize];
        for unit in battle.units() {
            let (sum, count) = &mut sums[pair_of(&unit)];
            (*sum, *count) = (*sum + place_of(&unit), *count + 1.0);
        }
        for unit in battle.units() {
            let (sum, count) = sums[pair_of(&unit)];
            let profile = profile_of(&battle, &unit, sum / count);
            let body = Body { position: profile.origin, velocity: Vec2::ZERO };
            app.world_mut().spawn((body, Fighter::new(profile.health), profile, Rollback));
        }
        app.world_mut().flush();

        let mut stack = Self(app);
        for _ in 0..WARM_UP {
            stack.timed_tick();
        }
        stack
    }

    /// Checks that a third have fought in the last second, as in `stress`.
    pub(super) fn assert_busy(&mut self, units: u32) {
        let (since, world) = (self.frame() - 60, self.0.world_mut());
        let engaged = world.query::<&Fighter>().iter(world).filter(|it| it.fought > since).count();
        assert!(engaged >= units as usize / 3, "only {engaged} of the peer's units fight");
    }

    fn frame(&self) -> i32 {
        self.0.world().resource::<RollbackFrameCount>().0
    }
}

fn place_of(unit: &UnitView) -> Vec2 {
    Vec2::new(unit.position().x, unit.position().y)
}

fn profile_of(battle: &Battle, unit: &UnitView, rally: Vec2) -> Profile {
    let (row, rate) = (unit.row(), battle.scenario().tick_rate as f32);
    let attack = &battle.tables().skills[row.attack.expect("all in `stress` can attack")];
    Profile {
        team: unit.team().0,
        radius: row.radius,
        speed: row.speed / rate,
        sight: row.sight,
        reach: attack.range,
        wind_up: (attack.wind_up * rate) as i32,
        total: (max(attack.total, attack.wind_up) * rate) as i32,
        damage: row.power,
        health: row.health,
        origin: place_of(unit),
        rally,
    }
}

impl Fight for Stack {
    fn step(&mut self) {
        self.0.insert_resource(RollbackFrameCount(self.frame() + 1));
        self.0.world_mut().run_schedule(AdvanceWorld);
    }

    fn record(&mut self) {
        let confirmed = self.0.world().resource::<ConfirmedFrameCount>().0;
        self.0.insert_resource(ConfirmedFrameCount(confirmed.max(self.frame() - ROLLBACK as i32)));
        self.0.world_mut().run_schedule(SaveWorld);
    }

    fn restore(&mut self) {
        self.0.insert_resource(RollbackFrameCount(self.frame() - ROLLBACK as i32));
        self.0.world_mut().run_schedule(LoadWorld);
    }
}
