//! The order of a tick.

use retick::ScheduleError;
use retick::prelude::*;
use retick_battle_model::unpaused;

use crate::systems::*;

/// Events and commands take effect between stages.
pub(super) fn pipeline() -> Result<Schedule, ScheduleError> {
    let mut schedule = Schedule::new();
    // A system's number is its version, which rises whenever it comes to give another result. One that
    // is `confirmed_only` judges more of the fight than a client's prediction holds.
    macro_rules! stage {
        ($stage:literal: $($name:ident $version:literal $([$mark:ident])? $(if $condition:ident)?,)*) => {
            schedule.add_stage($stage)?;
            $(schedule.add(stringify!($name), $name.version($version)$(.$mark())?$(.run_if($condition))?)?;)*
        };
    }
    stage! { "start":
        inputs 4,
        trails 2 if unpaused,
        bullet_hits 3 if unpaused,
    }
    stage! { "orders":
        orders 3 if unpaused,
        order_queues 1 [confirmed_only] if unpaused,
    }
    stage! { "decide":
        survey 1,
        breaches 1 if unpaused,
        heroes 5 if unpaused,
        legions 5 if unpaused,
        monsters 5 if unpaused,
        navigation 5 if unpaused,
    }
    stage! { "act":
        skill_choice 3 if unpaused,
        skills 3 if unpaused,
        buffs 2 if unpaused,
        effects 4 if unpaused,
    }
    stage! { "move":
        bullets 4 if unpaused,
        pick_ups 2 if unpaused,
        separation 5 if unpaused,
    }
    stage! { "settle":
        revival 2 if unpaused,
        animation 1 if unpaused,
        health_bars 1 if unpaused,
        clean_up 2 if unpaused,
    }
    stage! { "story":
        waves 1 [confirmed_only] if unpaused,
        spawns 3 [confirmed_only],
        portals 2 if unpaused,
        objectives 2 [confirmed_only] if unpaused,
        row_order 2 if unpaused,
    }
    stage! { "end":
        vision 1 [confirmed_only] if unpaused,
        statistics 1,
        clock 1,
    }
    Ok(schedule)
}
