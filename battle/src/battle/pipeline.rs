//! The order of a tick.

use retick::ScheduleError;
use retick::prelude::*;

use super::statistics;
use crate::story::unpaused;
use crate::{ai, effects, life, looks, nav, players, skills, story, unit};

/// Events and commands take effect between stages.
pub(super) fn pipeline() -> Result<Schedule, ScheduleError> {
    let mut schedule = Schedule::new();
    macro_rules! stage {
        ($stage:literal: $($name:literal => $system:expr,)*) => {
            schedule.add_stage($stage)?;
            $(schedule.add($name, $system)?;)*
        };
    }
    stage! { "start":
        "inputs" => players::obey.version(2),
        "trails" => unit::keep_trails.run_if(unpaused),
        "bullet_hits" => effects::resolve.version(2).run_if(unpaused),
    }
    stage! { "decide":
        "survey" => nav::survey,
        "heroes" => ai::heroes.version(2).run_if(unpaused),
        "legions" => ai::legions.version(2).run_if(unpaused),
        "monsters" => ai::monsters.version(2).run_if(unpaused),
        "navigation" => nav::navigation.run_if(unpaused),
    }
    stage! { "act":
        "skill_choice" => skills::choose.version(2).run_if(unpaused),
        "skills" => skills::advance.version(2).run_if(unpaused),
        "buffs" => effects::pulse.version(2).run_if(unpaused),
        "effects" => effects::resolve.version(2).run_if(unpaused),
    }
    stage! { "move":
        "bullets" => effects::fly.version(2).run_if(unpaused),
        "pick_ups" => life::pick_up.run_if(unpaused),
        "separation" => nav::separation.version(2).run_if(unpaused),
    }
    stage! { "settle":
        "revival" => life::revive.version(2).run_if(unpaused),
        "animation" => looks::animate.run_if(unpaused),
        "health_bars" => looks::fill_bars.run_if(unpaused),
        "clean_up" => life::clean_up.run_if(unpaused),
    }
    stage! { "story":
        "waves" => story::call_waves.run_if(unpaused),
        "spawns" => life::arrive.version(2),
        "portals" => story::carry.version(2).run_if(unpaused),
        "objectives" => story::judge.run_if(unpaused),
        "row_order" => life::sort_rows.every(life::SORT_PERIOD).run_if(unpaused),
    }
    stage! { "end":
        "statistics" => statistics::tally,
        "clock" => story::keep_time,
    }
    Ok(schedule)
}
