//! All the units that a scenario can ever have.

use std::collections::{BTreeMap, BTreeSet};

use retick_battle::Setup;
use retick_battle::data::validation::TableKind;
use retick_battle::data::{
    BuffId, CharacterId, Effect, EffectId, GroupId, RowId, Scenario, Tables, TeamId,
};
use retick_battle::math::Vec2;

use super::arms::{Arms, effects_of, links, skills_of};
use super::finding::{Finding, Place};
use crate::scenario::{Entry, are_allied, spawns};

/// Units of one character that enter together.
#[derive(Clone, Copy)]
pub(super) struct Squad {
    pub(super) team: TeamId,
    pub(super) character: CharacterId,
    pub(super) group: Option<GroupId>,
    /// Its spawn, or its leader's. Generated and summoned units have none.
    pub(super) entry: Option<Entry>,
    /// How many deaths it can have, unless there is no end to them.
    pub(super) lives: Option<u64>,
    /// Where it starts, and how far round there it stands. `None` is anywhere.
    pub(super) post: Option<(Vec2, f32)>,
    /// Whether it has a march or orders.
    pub(super) is_sent: bool,
    pub(super) has_player: bool,
}

pub(super) struct Forces {
    pub(super) squads: Vec<Squad>,
    arms: BTreeMap<CharacterId, Arms>,
    /// The buffs and effects that the units' rows lead to.
    rows: Rows,
}

#[derive(Default)]
struct Rows {
    effects: BTreeSet<EffectId>,
    buffs: BTreeSet<BuffId>,
}

pub(super) fn are_hostile(scenario: &Scenario, a: TeamId, b: TeamId) -> bool {
    !are_allied(scenario, a, b) || a == b && scenario.teams[usize::from(a.0)].free_for_all
}

impl Squad {
    fn anywhere(team: TeamId, character: CharacterId) -> Self {
        let (group, entry, lives, post) = Default::default();
        Self { team, character, group, entry, lives, post, is_sent: false, has_player: false }
    }
}

impl Forces {
    pub(super) fn of(Setup { scenario, tables, .. }: &Setup) -> Self {
        let mut squads = Vec::new();
        for (entry, spawn) in spawns(scenario) {
            let is_seated = matches!(entry, Entry::Hero(_) | Entry::Army(..));
            let times = match entry {
                Entry::Start(_) => 1,
                Entry::Wave(wave, _) => scenario.waves[wave].times,
                _ => 0,
            };
            let spread =
                spawn.spacing * ((spawn.count as f32).sqrt() - 1.0) + spawn.legion.len() as f32;
            let legion = spawn.legion.iter().map(|troop| (troop.character, troop.count));
            for (character, each) in [(spawn.character, 1)].into_iter().chain(legion) {
                let lives = (u64::from(spawn.count) * u64::from(each)).saturating_mul(times.into());
                squads.push(Squad {
                    group: spawn.group,
                    entry: Some(entry),
                    lives: (times > 0 && tables.characters[character].revive.is_none())
                        .then_some(lives),
                    post: Some((spawn.at.into(), spread)),
                    is_sent: spawn.march.is_some() || !spawn.orders.is_empty(),
                    has_player: is_seated || spawn.owner.is_some(),
                    ..Squad::anywhere(spawn.team, character)
                });
            }
        }
        let armies = scenario.armies.iter().flat_map(|it| it.teams.map(|team| (team, &it.squads)));
        for (team, sorts) in armies.chain(scenario.frontier.iter().map(|it| (it.team, &it.camps))) {
            squads
                .extend(sorts.iter().flatten().map(|troop| Squad::anywhere(team, troop.character)));
        }
        let mut rows = Rows::default();
        for team in (0..scenario.teams.len() as u8).map(TeamId) {
            let own = || squads.iter().filter(|squad| squad.team == team);
            let has_bag = own().any(|squad| matches!(squad.entry, Some(Entry::Hero(_))));
            let items = tables.items.iter().filter(|_| has_bag).flat_map(|(_, item)| &item.effects);
            let characters = own().map(|squad| squad.character).collect();
            let (reached, summoned) = follow(tables, characters, items.copied().collect());
            squads.extend(summoned.into_iter().map(|character| Squad::anywhere(team, character)));
            rows.effects.extend(reached.effects);
            rows.buffs.extend(reached.buffs);
        }
        let characters = BTreeSet::from_iter(squads.iter().map(|squad| squad.character));
        let arms = characters.into_iter().map(|id| (id, Arms::of(tables, &tables.characters[id])));
        Self { arms: arms.collect(), squads, rows }
    }

    pub(super) fn arms(&self, squad: &Squad) -> Arms {
        self.arms[&squad.character]
    }

    /// The effects that can happen in the fight.
    pub(super) fn effects(&self) -> impl Iterator<Item = EffectId> {
        self.rows.effects.iter().copied()
    }

    /// Drops the findings about rows that none of these units uses.
    pub(super) fn keep_used(&self, tables: &Tables, findings: &mut Vec<Finding>) {
        let starts = self.arms.keys().flat_map(|&id| skills_of(&tables.characters[id]));
        let skills = BTreeSet::from_iter(starts.flat_map(|first| links(tables, first)));
        findings.retain(|finding| {
            let Place::Cell(table, row, _) = finding.place else { return false };
            match table {
                TableKind::Characters => self.arms.contains_key(&RowId::from_index(row as u16)),
                TableKind::Skills => skills.contains(&RowId::from_index(row as u16)),
                TableKind::Effects => self.rows.effects.contains(&RowId::from_index(row as u16)),
                _ => self.rows.buffs.contains(&RowId::from_index(row as u16)),
            }
        });
    }
}

/// All that these characters and effects lead to, and the characters that they summon.
fn follow(
    tables: &Tables,
    mut characters: BTreeSet<CharacterId>,
    mut effects: Vec<EffectId>,
) -> (Rows, BTreeSet<CharacterId>) {
    let (mut rows, mut summoned, mut skills) = (Rows::default(), BTreeSet::new(), BTreeSet::new());
    let mut buffs = Vec::<BuffId>::new();
    loop {
        if let Some(row) = characters.pop_first().map(|id| &tables.characters[id]) {
            let new =
                skills_of(row).flat_map(|it| links(tables, it)).filter(|&it| skills.insert(it));
            effects.extend(new.flat_map(|skill| &tables.skills[skill].effects));
            buffs.extend(&row.buffs);
        } else if let Some(buff) = buffs.pop() {
            if rows.buffs.insert(buff) {
                effects.extend(effects_of(&tables.buffs[buff]));
                buffs.extend(tables.buffs[buff].aura.map(|aura| aura.buff));
            }
        } else if let Some(effect) = effects.pop() {
            match rows.effects.insert(effect).then(|| &tables.effects[effect].effect) {
                Some(Effect::Bullet(bullet)) => effects.extend(&bullet.effects),
                Some(&Effect::Buff(buff)) => buffs.push(buff),
                Some(&Effect::Summon { character, .. }) if summoned.insert(character) => {
                    characters.insert(character);
                }
                _ => {}
            }
        } else {
            return (rows, summoned);
        }
    }
}
