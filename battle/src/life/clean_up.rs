//! What follows a death: rewards, drops, and the corpse.

use retick::prelude::*;
use retick_rewind::PlayerId;

use super::Arrivals;
use super::birth::Recruit;
use super::loot::{self, Loot};
use crate::crowd::Position;
use crate::data::{QuestGoal, RowId};
use crate::effects::{Aftermath, Death, Effects, Work};
use crate::events::BattleEvent;
use crate::map::Footprint;
use crate::math::Vec2;
use crate::progress::Progress;
use crate::roster::Roster;
use crate::rulebook::Rulebook;
use crate::unit::{Facing, Inventory, Legion, Lifetime, Origin, Unit};

/// The least seconds for which a corpse lies, for a renderer to show the death.
const CORPSE_SECONDS: f32 = 0.4;
/// Seconds for which a dropped item lies.
const DROP_SECONDS: f32 = 120.0;

/// The dead, each with the game time of what comes next for it.
#[derive(Resource, Default)]
#[retick(name = "battle::Fallen")]
pub(crate) struct Fallen {
    pub(super) reviving: Vec<(Entity, Ticks)>,
    corpses: Vec<(Entity, Ticks)>,
    replacements: Vec<Recruit>,
}

impl Fallen {
    /// Has a corpse revive at `due`, and not vanish.
    pub(crate) fn spare(&mut self, unit: Entity, due: Ticks) {
        if let Some(index) = self.corpses.iter().position(|&(corpse, _)| corpse == unit) {
            self.corpses.remove(index);
            self.reviving.push((unit, due));
        }
    }
}

type Corpse<'a> = (&'a Unit, &'a Position, &'a Facing, &'a Origin, Option<&'a Legion>);

#[derive(SystemParam)]
pub(crate) struct Undertaker<'w> {
    book: Const<'w, Rulebook>,
    fallen: ResMut<'w, Fallen>,
    progress: ResMut<'w, Progress>,
    roster: ResMut<'w, Roster>,
    corpses: Query<'w, Corpse<'static>>,
    inventories: Query<'w, &'static mut Inventory>,
    commands: Commands<'w>,
    events: EventWriter<'w, BattleEvent>,
}

/// Pays for this tick's deaths, and removes what has had its time.
///
/// Corpses go and reinforcements come together, once a round. In the ticks between, no row is added
/// to or taken from the units' columns, so a snapshot shares the ones that seldom change.
pub(crate) fn clean_up(
    mut undertaker: Undertaker,
    mut aftermath: ResMut<Aftermath>,
    mut arrivals: ResMut<Arrivals>,
    mut effects: ResMut<Effects>,
    passing: Query<(Entity, &Lifetime, Has<Unit>)>,
    time: Res<Time>,
    random: Random,
) {
    let clock = undertaker.book.clock(&time);
    for death in aftermath.deaths.drain(..) {
        undertaker.bury(death, clock.end, random);
    }
    let Undertaker { fallen, commands, .. } = &mut undertaker;
    for (entity, _, is_unit) in passing.iter().filter(|it| clock.reaches(it.1.0)) {
        commands.despawn(entity);
        if is_unit {
            effects.upkeep(Work::Refresh, entity);
        }
    }
    if clock.starts_round() {
        let due = fallen.corpses.partition_point(|&(_, until)| clock.reaches(until));
        fallen.corpses.drain(..due).for_each(|(corpse, _)| commands.despawn(corpse));
        arrivals.reinforcements.append(&mut fallen.replacements);
    }
}

impl Undertaker<'_> {
    fn bury(&mut self, death: Death, now: Ticks, random: Random) -> Option<()> {
        let (&unit, at, facing, &origin, legion) = self.corpses.get(death.unit)?;
        let (book, row) = (&*self.book, &self.book.tables.characters[unit.character]);
        let deaths = &mut self.progress.deaths[unit.character.index()];
        *deaths = deaths.saturating_add(1);
        if let Some(table) = row.loot {
            let mut dice = random.for_entity(death.unit, "loot");
            for item in loot::roll(&book.tables.loot[table], &mut dice) {
                self.commands.spawn((Loot { item }, *at, Lifetime(now + book.ticks(DROP_SECONDS))));
                self.events.send(BattleEvent::Dropped { item, at: at.0 });
            }
        }
        if unit.kind == crate::data::Kind::Building {
            self.commands.remove::<(Footprint,)>(death.unit);
        }
        if let Some(seconds) = row.revive {
            self.fallen.reviving.push((death.unit, now + book.ticks(seconds)));
        } else {
            self.fallen.corpses.push((death.unit, now + book.ticks(CORPSE_SECONDS)));
            if unit.replaced {
                let legion = legion.copied().unwrap_or(Legion { leader: None, offset: Vec2::ZERO });
                let recruit = Recruit { unit, origin, facing: facing.0, legion, avatar: false };
                self.fallen.replacements.push(recruit);
            }
        }

        let player = self.roster.get_mut(PlayerId(death.credit?))?;
        for taken in player.quests.iter_mut().filter(|taken| !taken.done) {
            if let QuestGoal::Kill { character, count } = book.tables.quests[taken.quest].goal {
                taken.kills += u32::from(character == unit.character && taken.kills < count);
            }
        }
        self.inventories.get_mut(player.hero?)?.earn(row.bounty);
        Some(())
    }
}
