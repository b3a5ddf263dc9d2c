//! Which row leads to which in a fight, and how many times on average.

#![expect(clippy::disallowed_methods, reason = "a warning is no part of the state")]

use super::finding::TableKind;
use super::graph::Graph;
use super::useless::{skills_of, why_idle};
use crate::data::{
    BuffId, BuffRow, CharacterId, CharacterRow, Effect, EffectId, RowId, SkillId, SkillRow, Tables,
};

/// Stands for "again and again", and keeps products finite.
pub(super) const ENDLESS: f64 = 1e9;
/// The units that a blast or an aura is taken to touch.
const CROWD: f64 = 8.0;

/// Something that happens in a fight.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Birth(CharacterId),
    Cast(SkillId),
    Effect(EffectId),
    /// A unit has the buff.
    Buff(BuffId),
    /// A unit dies with the buff.
    Death(BuffId),
}

impl Event {
    pub(super) fn row(self) -> (TableKind, usize) {
        match self {
            Self::Birth(id) => (TableKind::Characters, id.index()),
            Self::Cast(id) => (TableKind::Skills, id.index()),
            Self::Effect(id) => (TableKind::Effects, id.index()),
            Self::Buff(id) | Self::Death(id) => (TableKind::Buffs, id.index()),
        }
    }
}

/// A graph with a node for every event.
pub(super) struct Causes<'a> {
    tables: &'a Tables,
    pub(super) events: Vec<Event>,
    pub(super) graph: Graph,
    /// For each edge of the graph, how often its start leads to its end.
    times: Vec<Vec<f64>>,
}

impl<'a> Causes<'a> {
    pub(super) fn new(tables: &'a Tables) -> Self {
        let Tables { characters, skills, effects, buffs, .. } = tables;
        let events: Vec<Event> = (characters.iter().map(|(id, _)| Event::Birth(id)))
            .chain(skills.iter().map(|(id, _)| Event::Cast(id)))
            .chain(effects.iter().map(|(id, _)| Event::Effect(id)))
            .chain(buffs.iter().map(|(id, _)| Event::Buff(id)))
            .chain(buffs.iter().map(|(id, _)| Event::Death(id)))
            .collect();
        let (graph, times) = (Graph(vec![vec![]; events.len()]), vec![vec![]; events.len()]);
        let mut causes = Self { tables, events, graph, times };

        // The longest that a summoned unit of each character stays.
        let mut lives = vec![None; characters.len()];
        for (_, row) in effects.iter() {
            if let Effect::Summon { character, lifetime, .. } = row.effect {
                let (longest, life) = (&mut lives[character.index()], seconds(lifetime));
                *longest = Some(life.max(longest.unwrap_or(0.0)));
            }
        }
        for (id, row) in characters.iter() {
            causes.birth(Event::Birth(id), row, lives[id.index()].unwrap_or(ENDLESS));
        }
        for (id, row) in skills.iter() {
            let strikes = 1.0 + f64::from(row.channel / row.period).floor();
            causes.effects(Event::Cast(id), &row.effects, strikes, 1.0);
            row.combo.iter().for_each(|&next| causes.add(Event::Cast(id), Event::Cast(next), 1.0));
        }
        effects.iter().for_each(|(id, row)| causes.effect(Event::Effect(id), &row.effect));
        buffs.iter().for_each(|(id, row)| causes.buff(id, row));
        causes
    }

    pub(super) fn node(&self, event: Event) -> usize {
        let Tables { characters, skills, effects, buffs, .. } = self.tables;
        let sizes = [characters.len(), skills.len(), effects.len(), buffs.len()];
        let (table, row) = event.row();
        let before = table as usize + usize::from(matches!(event, Event::Death(_)));
        sizes[..before].iter().sum::<usize>() + row
    }

    /// What a node leads to, and how many times.
    pub(super) fn next(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        self.graph.0[node].iter().copied().zip(self.times[node].iter().copied())
    }

    fn add(&mut self, from: Event, to: Event, times: f64) {
        let (from, to) = (self.node(from), self.node(to));
        if times > 0.0 {
            self.graph.0[from].push(to);
            self.times[from].push(times);
        }
    }

    /// Adds a list of effects that is run `times`, and touches so many units each time.
    fn effects(&mut self, from: Event, effects: &[EffectId], times: f64, touched: f64) {
        for &id in effects {
            let row = &self.tables.effects[id];
            let each = if row.happens_once() { 1.0 } else { touched };
            self.add(from, Event::Effect(id), times * each * f64::from(row.chance));
        }
    }

    fn birth(&mut self, from: Event, row: &CharacterRow, life: f64) {
        let deaths = if row.revive.is_some() { ENDLESS } else { 1.0 };
        let mut skills: Vec<SkillId> = skills_of(row).map(|(_, skill)| skill).collect();
        skills.sort_unstable();
        skills.dedup();
        for &skill in skills.iter().filter(|_| why_idle(row).is_none()) {
            self.add(
                from,
                Event::Cast(skill),
                casts(row, &self.tables.skills[skill], life) * deaths,
            );
        }
        for &buff in &row.buffs {
            self.add(from, Event::Buff(buff), deaths);
            self.add(from, Event::Death(buff), deaths);
        }
    }

    fn effect(&mut self, from: Event, effect: &Effect) {
        match *effect {
            Effect::Summon { character, count, .. } => {
                self.add(from, Event::Birth(character), count.into());
            }
            Effect::Bullet(ref bullet) => {
                let touched = if bullet.blast > 0.0 { CROWD } else { f64::from(bullet.pierce + 1) };
                self.effects(from, &bullet.effects, 1.0, touched);
            }
            Effect::Buff(buff) => self.give(from, buff, 1.0),
            _ => {}
        }
    }

    fn give(&mut self, from: Event, buff: BuffId, times: f64) {
        self.add(from, Event::Buff(buff), times);
        // However often it is given, its bearer dies once. One unit for one is no growth.
        let effects = self.tables.buffs[buff].on_death.iter().map(|&id| &self.tables.effects[id]);
        let heirs = effects.map(|row| match row.effect {
            Effect::Summon { count, .. } => f64::from(count) * f64::from(row.chance),
            _ => 0.0,
        });
        if heirs.sum::<f64>() > 1.0 {
            self.add(from, Event::Death(buff), times);
        }
    }

    fn buff(&mut self, id: BuffId, row: &BuffRow) {
        let from = Event::Buff(id);
        self.effects(
            from,
            &row.pulse,
            (seconds(row.duration) / f64::from(row.period)).floor(),
            1.0,
        );
        self.effects(from, &row.on_hit, ENDLESS, 1.0);
        self.effects(from, &row.on_hurt, ENDLESS, 1.0);
        self.effects(Event::Death(id), &row.on_death, 1.0, 1.0);
        row.aura.iter().for_each(|aura| self.give(from, aura.buff, CROWD));
    }
}

fn seconds(time: Option<f32>) -> f64 {
    time.map_or(ENDLESS, f64::from)
}

/// How often a unit can use a skill in `life` seconds.
fn casts(unit: &CharacterRow, skill: &SkillRow, life: f64) -> f64 {
    let apart = skill.cooldown.max(skill.total).max(skill.wind_up + skill.channel).max(0.01);
    let by_time = ((life - f64::from(skill.wind_up)) / f64::from(apart)).ceil();
    match skill.cost {
        cost if cost > unit.mana => 0.0,
        cost if cost > 0 && unit.mana_regen == 0 => by_time.min(f64::from(unit.mana / cost)),
        _ => by_time,
    }
}
