//! Land that is generated around the heroes and streamed in chunks.
//!
//! Whatever blocks the way is an entity with a [`Footprint`](crate::map::Footprint), as a building
//! is. So collision and paths know nothing of chunks, and work across their borders.

mod generation;

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::Scenario;
use retick_battle_model::map::Map;
use retick_battle_model::{CHUNK_CELLS, send_away};
use retick_streaming::{Generator, Streaming};

use crate::systems::{harvest, streaming};

fn settings() -> Streaming {
    Streaming::new::<Position>().chunk_size(CHUNK_CELLS.into()).before_unload(send_away)
}

/// Makes a battle's world a streamed one, and adds the systems for that.
pub(crate) fn install(
    world: &mut World,
    schedule: &mut Schedule,
) -> Result<(), Box<dyn std::error::Error>> {
    settings().install(world)?;
    schedule.add_stage_before("start", "stream")?;
    schedule.add_to("stream", "streaming", streaming.version(2))?;
    Ok(schedule.add_before("revival", "harvest", harvest)?)
}

/// What makes the chunks, if the scenario has a frontier.
pub(crate) fn generator(scenario: &Scenario, map: &Map) -> Option<Generator> {
    let plan = generation::Plan::new(scenario, map)?;
    let fill = move |world: &mut World, chunk| plan.fill(world, chunk);
    Some(Generator::new(&settings(), scenario.seed, fill))
}
