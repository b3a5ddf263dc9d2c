//! Keeping the spatial caches true for a game's own systems and seams.

use retick::SystemInfo;
use retick::prelude::*;
use retick_battle_model::Seams;
use retick_battle_model::crowd::ExtraSurveys;
use retick_battle_model::map::Map;

/// Works out which extra surveys a battle needs, and remembers that until its rules change.
#[derive(Clone)]
pub(super) struct Surveys {
    /// The name and version of each built-in exclusive system. None reads a spatial cache itself.
    built_in: Vec<(String, u32)>,
    plan: Option<(ExtraSurveys, SeamsInUse)>,
}

/// Which systems hand the whole world to a function of the game's own.
#[derive(Clone, Copy, Default, PartialEq)]
struct SeamsInUse {
    effects: bool,
    clean_up: bool,
}

impl Surveys {
    /// For a pipeline that no game has edited yet.
    pub(super) fn new(pipeline: &Schedule) -> Self {
        let exclusive = pipeline.systems().filter(SystemInfo::is_exclusive);
        Self {
            built_in: exclusive.map(|it| (it.name().into(), it.version())).collect(),
            plan: None,
        }
    }

    /// Notes that the schedule may change.
    pub(super) fn forget(&mut self) {
        self.plan = None;
    }

    /// Has the extra surveys happen in the next step.
    pub(super) fn arrange(&mut self, schedule: &Schedule, world: &mut World, map: &Map) {
        let seams = world.constant::<Seams>().map_or_else(SeamsInUse::default, |it| SeamsInUse {
            effects: it.has_damage() || it.has_effects(),
            clean_up: it.has_rewards(),
        });
        let is_blind = |system: &SystemInfo| match system.name() {
            "bullet_hits" | "effects" if seams.effects => false,
            "clean_up" if seams.clean_up => false,
            name => self.built_in.iter().any(|it| it.0 == name && it.1 == system.version()),
        };
        let surveys = match self.plan {
            Some((surveys, planned_for)) if planned_for == seams => surveys,
            _ => ExtraSurveys::of(schedule, is_blind),
        };
        self.plan = Some((surveys, seams));
        surveys.arrange(world, map);
    }
}
