//! Keeping what each team sees up to date.

use retick::prelude::*;
use retick_battle_model::vision::{Vision, VisionCaster};
use retick_battle_model::{EyeColumns, Rulebook, eye_of};

/// Under fog, shows each team what its units saw a round ago. A round of vision is half a unit's
/// turn, and the work is spread over its ticks.
pub fn vision(
    vision: Option<Res<Vision>>,
    mut caster: CacheMut<VisionCaster>,
    mut commands: Commands,
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let Some(vision) = vision else { return };
    let (clock, tick) = (book.clock(&time), Ticks::ONE.raw());
    let round = (clock.turn.raw() / 2).max(tick);
    if clock.end.raw() / round > clock.now.raw() / round {
        // A resource that a system takes for writing is copied into every snapshot.
        commands.run(finish_round);
    } else {
        // The last tick of a round has enough to do in noting the eyes.
        let share = (clock.end.raw() % round) as f32 / (round - tick).max(tick) as f32;
        caster.work_ahead(&vision, book.map(), share);
    }
}

fn finish_round(world: &mut World) {
    let Some(book) = Rulebook::of(world) else { return };
    let Some(mut vision) = world.remove_resource::<Vision>() else { return };
    let mut caster = std::mem::take(world.cache_mut::<VisionCaster>());
    let units = world.query::<EyeColumns>();
    caster.finish_round(&mut vision, book.map(), units.iter().filter_map(|it| eye_of(&book, it)));
    *world.cache_mut() = caster;
    world.insert_resource(vision);
}
