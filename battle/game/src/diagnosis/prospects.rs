//! What can ever come to pass in a scenario.
//!
//! Waves, portals and quests wait for each other. So it starts from none of them, and adds each
//! whose condition can hold, until no more do. Those that wait in a circle are never added.

use std::collections::BTreeSet;

use retick_battle::data::validation::quoted;
use retick_battle::data::{
    CharacterId, CharacterRow, Condition, Effect, ItemId, ItemRow, Kind, QuestGoal, QuestId, Status,
};
use retick_battle::math::Vec2;
use retick_battle::{Setup, TALK_RANGE};

use super::forces::{Forces, Squad, are_hostile};
use super::ways::{Ground, Ways};
use crate::scenario::Entry;

const NO_HERO: &str = "no player has a hero; add a `[[players.seat]]`";
/// Generated armies of this size are never all dead between two reinforcements.
const LASTING_ARMY: u32 = 50;
/// How many quests back a cause is looked for.
const QUEST_CHAIN: usize = 64;

/// Why something can never be, and the remedy. `Ok` is "it may be".
type Chance = Result<(), String>;

pub(super) struct Prospects<'a> {
    setup: &'a Setup,
    forces: &'a Forces,
    ways: &'a Ways<'a>,
    waves: Vec<bool>,
    portals: Vec<bool>,
    quests: BTreeSet<QuestId>,
    /// Where heroes can get to.
    ground: Ground,
    /// Whether a unit that nothing can hurt counts against a condition.
    pub(super) needs_killers: bool,
}

impl<'a> Prospects<'a> {
    pub(super) fn new(setup: &'a Setup, forces: &'a Forces, ways: &'a Ways<'a>) -> Self {
        let scenario = &setup.scenario;
        let (waves, portals) =
            (vec![false; scenario.waves.len()], vec![false; scenario.portals.len()]);
        let (quests, ground) = Default::default();
        let mut this =
            Self { setup, forces, ways, waves, portals, quests, ground, needs_killers: true };
        let heroes = || {
            forces
                .squads
                .iter()
                .filter(|it| setup.tables.characters[it.character].kind == Kind::Hero)
        };
        this.ground =
            heroes().filter_map(|it| it.post).flat_map(|it| ways.ground_at(it.0)).collect();
        let offered =
            forces.squads.iter().flat_map(|it| &setup.tables.characters[it.character].quests);
        let offered = BTreeSet::from_iter(offered.copied());
        let progress = |it: &Self| {
            it.waves.iter().chain(&it.portals).filter(|it| **it).count()
                + it.quests.len()
                + it.ground.len()
        };
        while ways.spend(this.waves.len() + this.portals.len() + offered.len()) {
            let before = progress(&this);
            for (at, wave) in scenario.waves.iter().enumerate() {
                this.waves[at] = this.waves[at] || this.holds(&wave.when).is_ok();
            }
            for (at, portal) in scenario.portals.iter().enumerate() {
                this.portals[at] = this.portals[at] || this.holds(&portal.opens).is_ok();
                if this.portals[at] && this.hero_gets_to(portal.at.into(), portal.radius) {
                    this.ground.extend(ways.ground_at(portal.to.into()));
                }
            }
            for &quest in &offered {
                if this.quest(quest).is_ok() {
                    this.quests.insert(quest);
                }
            }
            if progress(&this) == before {
                break;
            }
        }
        this
    }

    pub(super) fn holds(&self, condition: &Condition) -> Chance {
        let Setup { scenario, tables, .. } = self.setup;
        if !self.ways.spend(self.forces.squads.len() + 1) {
            return Ok(());
        }
        match *condition {
            Condition::TeamDead(team) => {
                let name =
                    format!("the team {}", quoted(&scenario.teams[usize::from(team.0)].name));
                if scenario
                    .armies
                    .iter()
                    .any(|it| it.teams.contains(&team) && it.units >= LASTING_ARMY)
                {
                    return Err(format!(
                        "`[armies]` replaces the dead of {name}; count them with `killed`, or use `[[spawn]]`"
                    ));
                }
                self.all_die(&name, |squad| squad.team == team, false)
            }
            Condition::GroupDead(group) => {
                let name = format!("the group {}", quoted(&scenario.groups[usize::from(group.0)]));
                self.all_die(&name, |squad| squad.group == Some(group), true)
            }
            Condition::HeroesDead => self.has_hero(),
            Condition::Killed { character, count } => self.die(character, count),
            Condition::QuestDone(quest) if !self.quests.contains(&quest) => {
                self.quest(quest).map_err(|cause| {
                    format!(
                        "the quest {} cannot be done, since {cause}",
                        quoted(&tables.quests[quest].id)
                    )
                })
            }
            Condition::Carries(item) => self.has_hero().and_then(|()| self.item(item, 1)),
            Condition::Reached { at: at @ [x, y], radius } => {
                self.has_hero()?;
                self.hero_fits_to(at.into(), radius)?;
                let cause = || {
                    format!(
                        "no hero can get within {radius} of [{x}, {y}]; open a way on the map, or move the point"
                    )
                };
                self.hero_gets_to(at.into(), radius).then_some(()).ok_or_else(cause)
            }
            Condition::PortalUsed(at) => {
                let (portal, name) = (
                    &scenario.portals[usize::from(at)],
                    quoted(&scenario.portals[usize::from(at)].name),
                );
                match self.portals[usize::from(at)] {
                    false => Err(format!("the portal {name} never opens; change its `opens`")),
                    true if self.hero_gets_to(portal.at.into(), portal.radius) => Ok(()),
                    true => Err(format!(
                        "no hero can get to the portal {name}; open a way on the map, or move it"
                    )),
                }
            }
            Condition::WavesDone => (1..).zip(&scenario.waves).zip(&self.waves).try_for_each(
                |((number, wave), comes)| match (wave.times, comes) {
                    (0, _) => {
                        Err(format!("wave {number} comes without end; set its `times` above 0"))
                    }
                    (_, false) => Err(format!("wave {number} never comes; change its `when`")),
                    _ => Ok(()),
                },
            ),
            Condition::All(ref parts) => parts.iter().try_for_each(|part| self.holds(part)),
            Condition::Any(ref parts) => {
                parts.iter().map(|part| self.holds(part)).reduce(|a, b| b.or(a)).unwrap_or(Ok(()))
            }
            Condition::Not(ref part) if **part == Condition::Always => {
                Err("`always` always holds; take out the `not`".into())
            }
            _ => Ok(()),
        }
    }

    fn row(&self, squad: &Squad) -> &'a CharacterRow {
        &self.setup.tables.characters[squad.character]
    }

    /// The squads that can come.
    fn squads(&self) -> impl Iterator<Item = &'a Squad> {
        self.ways.spend(self.forces.squads.len());
        self.forces
            .squads
            .iter()
            .filter(|it| !matches!(it.entry, Some(Entry::Wave(wave, _)) if !self.waves[wave]))
    }

    fn has_hero(&self) -> Chance {
        if self.setup.scenario.players.seats.is_empty() { Err(NO_HERO.into()) } else { Ok(()) }
    }

    fn hero_gets_to(&self, point: Vec2, radius: f32) -> bool {
        let is_free = |it: &Squad| {
            self.row(it).kind == Kind::Hero && (self.row(it).flies || it.post.is_none())
        };
        self.ways.comes_within(&self.ground, (point, radius), |_| true)
            || self.squads().any(is_free)
    }

    /// Whether some player's hero is narrow enough for the way to a small place.
    fn hero_fits_to(&self, point: Vec2, radius: f32) -> Chance {
        let Setup { scenario, tables, .. } = self.setup;
        let heroes =
            scenario.players.seats.iter().filter(|_| radius <= 2.0 && scenario.portals.is_empty());
        let each = heroes.map(|seat| {
            let (row, from) = (&tables.characters[seat.hero.character], seat.hero.at.into());
            let is_walled_off = !self.ways.leads_to(&self.ways.ground_at(from), point);
            match row.flies || is_walled_off || self.ways.is_wide_enough(row.radius, from, point) {
                true => Ok(()),
                false => Err(format!(
                    "the way is too narrow for {}; widen it, or lower that `radius`",
                    quoted(&row.id)
                )),
            }
        });
        each.reduce(Result::or).unwrap_or(Ok(()))
    }

    /// All the gold that there is to be had.
    fn gold(&self) -> u64 {
        let Setup { scenario, tables, .. } = self.setup;
        let bounties = self
            .squads()
            .map(|it| it.lives.unwrap_or(u64::MAX).saturating_mul(self.row(it).bounty as u64));
        (scenario.players.seats.iter().map(|seat| seat.gold as u64))
            .chain(self.quests.iter().map(|&quest| tables.quests[quest].gold as u64))
            .chain(scenario.frontier.as_ref().map(|_| u64::MAX))
            .chain(bounties)
            .fold(0, u64::saturating_add)
    }

    /// Why no squad that passes a test is ever in the fight.
    fn absent(&self, name: &str, is_one: impl Fn(&Squad) -> bool) -> String {
        match self.forces.squads.iter().find(|it| is_one(it)).and_then(|it| it.entry) {
            Some(Entry::Wave(wave, _)) => {
                format!("{name} is only in wave {}, which never comes; change its `when`", wave + 1)
            }
            _ => format!("{name} has no unit in the fight; add a `[[spawn]]` for it"),
        }
    }

    fn all_die(&self, name: &str, is_one: impl Fn(&Squad) -> bool, counts_npcs: bool) -> Chance {
        let all = Vec::from_iter(self.squads().filter(|it| is_one(it)));
        if all.is_empty() {
            return Err(self.absent(name, is_one));
        }
        // The others may come only afterwards, or leave by themselves.
        let is_first = |it: &&&Squad| matches!(it.entry, Some(Entry::Start(_)));
        let has_first = all.iter().any(|it| is_first(&it));
        let judged = all.iter().filter(|it| is_first(it) || !has_first && it.entry.is_some());
        judged
            .filter(|it| counts_npcs || self.row(it).kind != Kind::Npc)
            .try_for_each(|it| self.dies(it))
    }

    fn die(&self, character: CharacterId, count: u32) -> Chance {
        let (id, mut lives, mut cause) =
            (quoted(&self.setup.tables.characters[character].id), 0, None);
        for squad in self.squads().filter(|squad| squad.character == character) {
            match self.dies(squad) {
                Ok(()) => lives = squad.lives.unwrap_or(u64::MAX).saturating_add(lives),
                Err(why) => cause = Some(why),
            }
        }
        match cause {
            _ if lives >= count.into() => Ok(()),
            Some(cause) => Err(cause),
            None if lives == 0 => Err(self.absent(&id, |squad| squad.character == character)),
            None => Err(format!(
                "it needs {count} deaths of {id}, and there can be only {lives}; lower the `count`, or add units"
            )),
        }
    }

    fn dies(&self, victim: &Squad) -> Chance {
        let (Setup { scenario, tables, .. }, row) = (self.setup, self.row(victim));
        let id = quoted(&row.id);
        if row.kind == Kind::Npc {
            return Err(format!(
                "{id} is an NPC, which cannot be hit; change its `kind`, or leave it out"
            ));
        } else if !self.needs_killers || !self.ways.spend(self.forces.squads.len()) {
            return Ok(());
        }
        let is_dispelled = |tags| {
            let mut effects = self.forces.effects().map(|it| &tables.effects[it].effect);
            effects
                .any(|it| matches!(it, Effect::Dispel { tags: theirs, .. } if theirs.meets(tags)))
        };
        let mut buffs = row.buffs.iter().map(|&buff| &tables.buffs[buff]);
        if let Some(buff) = buffs.find(|it| {
            it.duration.is_none()
                && it.statuses.contains(&Status::Invulnerable)
                && !is_dispelled(it.tags)
        }) {
            return Err(format!(
                "{id} is invulnerable for good, by its buff {}; give that a `duration`",
                quoted(&buff.id)
            ));
        }
        let enemies =
            Vec::from_iter(self.squads().filter(|it| are_hostile(scenario, it.team, victim.team)));
        let able = || {
            enemies.iter().filter(|it| self.forces.arms(it).gets_to[usize::from(row.is_flyer())])
        };
        let is_wounded_anyway = || !row.buffs.iter().all(|&it| tables.buffs[it].pulse.is_empty());
        let has_items = || {
            let is_used = |(_, item): (_, &ItemRow)| {
                item.effects
                    .iter()
                    .any(|&it| matches!(tables.effects[it].effect, Effect::Bullet(_)))
            };
            self.has_hero().is_ok() && tables.items.iter().any(is_used)
        };
        if able().any(|enemy| self.meet(enemy, victim)) || is_wounded_anyway() || has_items() {
            Ok(())
        } else if enemies.is_empty() {
            Err(format!(
                "{id} has no enemy; add one on another team, and see that the teams are not `allies`"
            ))
        } else if able().next().is_some() {
            let [x, y] = victim.post.unwrap_or_default().0.to_array();
            Err(format!(
                "walls or terrain keep every enemy from {id} at [{x}, {y}]; open a way on the map, or move it"
            ))
        } else if enemies.iter().any(|enemy| self.forces.arms(enemy).is_armed()) {
            let place = if row.is_flyer() { "in the air" } else { "on the ground" };
            Err(format!(
                "{id} is {place}, and no enemy's skill `reaches` it there; set one to `both`"
            ))
        } else {
            Err(format!(
                "no enemy of {id} deals damage; give one an `attack` with an effect of the type `damage`"
            ))
        }
    }

    /// Whether the walls may let an enemy come near enough.
    fn meet(&self, enemy: &Squad, victim: &Squad) -> bool {
        let (Some((from, _)), Some((at, spread))) = (enemy.post, victim.post) else { return true };
        let (own, theirs, arms) = (self.row(enemy), self.row(victim), self.forces.arms(enemy));
        if own.is_flyer() || theirs.is_flyer() || victim.is_sent || victim.has_player {
            return true;
        }
        let is_led = matches!(own.kind, Kind::Hero | Kind::Legion) || enemy.has_player;
        let ground = self
            .ways
            .ground_at(from)
            .into_iter()
            .chain(self.ground.iter().copied().filter(|_| is_led));
        let (map, size) = (&self.setup.map, spread + theirs.radius);
        let is_open = |cell: Vec2| {
            enemy.has_player && cell.distance(at) <= arms.area + size
                || map.shots().is_clear(cell, at)
        };
        self.ways.comes_within(
            &ground.collect(),
            (at, arms.range.max(theirs.sight) + size),
            is_open,
        )
    }

    fn quest(&self, id: QuestId) -> Chance {
        let quests = &self.setup.tables.quests;
        let undone = |quest: &QuestId| quests[*quest].after.filter(|it| !self.quests.contains(it));
        match std::iter::successors(undone(&id), undone).take(QUEST_CHAIN).last() {
            None => self.quest_by_itself(id),
            Some(first) => Err(format!(
                "it comes after {}: {}",
                quoted(&quests[first].id),
                self.quest_by_itself(first).err().unwrap_or("that cannot be done".into())
            )),
        }
    }

    fn quest_by_itself(&self, id: QuestId) -> Chance {
        let quests = &self.setup.tables.quests;
        self.has_hero()?;
        let givers = Vec::from_iter(self.squads().filter(|it| self.row(it).quests.contains(&id)));
        let Some(giver) = givers.first() else {
            return Err(
                "no NPC in the fight gives it; list it in the `quests` of one that is spawned"
                    .into(),
            );
        };
        if !givers.iter().any(|giver| self.is_in_talking_range(giver)) {
            return Err(format!(
                "no hero can get to {}, who gives it; open a way on the map",
                quoted(&self.row(giver).id)
            ));
        }
        match quests[id].goal {
            QuestGoal::Kill { character, count } => self.die(character, count),
            QuestGoal::Collect { item, count } => self.item(item, count),
            _ => Ok(()),
        }
    }

    fn is_in_talking_range(&self, npc: &Squad) -> bool {
        npc.post.is_none_or(|(at, spread)| {
            self.hero_gets_to(at, TALK_RANGE + spread + self.row(npc).radius)
        })
    }

    fn item(&self, item: ItemId, count: u32) -> Chance {
        let Setup { scenario, tables, .. } = self.setup;
        let drops = |squad: &Squad| {
            let mut outcomes =
                self.row(squad).loot.into_iter().flat_map(|it| &tables.loot[it].entries);
            outcomes.any(|it| it.item == Some(item) && it.weight > 0) && self.dies(squad).is_ok()
        };
        let sells =
            |squad: &Squad| self.row(squad).shop.contains(&item) && self.is_in_talking_range(squad);
        let is_reward = self.quests.iter().any(|&quest| tables.quests[quest].items.contains(&item));
        let is_carried = scenario.players.seats.iter().any(|seat| seat.items.contains(&item));
        let lying = scenario
            .items
            .iter()
            .filter(|it| it.item == item && self.hero_gets_to(it.at.into(), 1.5));
        self.ways.spend(scenario.items.len());
        match lying.count() {
            lying if lying >= count as usize || is_reward || is_carried => Ok(()),
            _ if self.squads().any(drops) => Ok(()),
            _ if self.squads().any(sells) => match (tables.items[item].price, self.gold()) {
                (price, gold) if price as u64 > gold => Err(format!(
                    "{} costs {price} gold, and a hero can earn only {gold}; lower its `price`, or raise a `bounty`",
                    quoted(&tables.items[item].id)
                )),
                _ => Ok(()),
            },
            lying => Err(format!(
                "it needs {count} of {}, and a hero can come by {lying}; place more with `[[item]]` where a hero \
                 can walk, or add it to a `loot` table or a `shop`",
                quoted(&tables.items[item].id)
            )),
        }
    }
}
