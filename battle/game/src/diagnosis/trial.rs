//! A short trial fight, for what no reasoning makes certain.

use std::collections::BTreeMap;
use std::error::Error;

use retick::Entity;
use retick_battle::crowd::Velocity;
use retick_battle::data::validation::quoted;
use retick_battle::data::{
    CharacterId, Condition, Effect, EffectId, Filter, Outcome, Recipient, Scenario, SkillId,
    Status, Tables,
};
use retick_battle::{Battle, BattleEvent, Mind, ScriptedPlayers, Setup, Task, UnitView, Weapon};

use super::arms::{extent, tends};
use super::finding::{Finding, cells};
use super::objectives::never_met;
use super::stalls;
use crate::fight::game_seconds;
use crate::outcome::{Ending, Referee, Sides};
use crate::scenario::{conditions, has_players, spawns, spawns_mut};

const SECONDS: u32 = 180;
/// How long a fight whose end does not matter goes on after its first hit; and with a suspect.
const GLIMPSE: f32 = 15.0;
const LONG_LOOK: f32 = 60.0;
/// The entities and events that all the ticks of one trial may have between them.
const BUDGET: usize = 4_000_000;
/// A larger fight is tried with only `SAMPLE` units.
const MOST_UNITS: u64 = 2000;
const SAMPLE: u64 = 100;
/// A fight must fail to end with so many seeds.
const SEEDS: u64 = 5;
/// The misses of a target that stood still, and the volleys that they must span, which convict a skill.
const MISSES: u32 = 8;
const VOLLEYS: u32 = 3;
/// The seconds for which a bullet may be on its way.
const FLIGHT: f32 = 3.0;
/// A unit that is this near to another touches it.
const TOUCH: f32 = 0.3;

/// What one character did with one skill.
#[derive(Default)]
struct Record {
    has_begun: bool,
    has_landed: bool,
    /// The times of its strikes at targets that stood still, and the last of those with its distance.
    misses: Vec<f32>,
    /// Those of the fights that are over, and the volleys that they came in.
    missed: u32,
    volleys: u32,
    example: Option<(CharacterId, f32)>,
    /// The seconds for which it touched its target before it first began.
    idle: u32,
}

#[derive(Default)]
struct Trial {
    records: BTreeMap<(CharacterId, SkillId), Record>,
    first_hit: Option<f32>,
    /// The health of all units together, second by second.
    health: Vec<i64>,
    healer: Option<SkillId>,
    /// The last character that its leash pulled home.
    leashed: Option<CharacterId>,
}

pub(super) fn check(setup: &Setup) -> Result<Vec<Finding>, Box<dyn Error>> {
    let mut setup = setup.clone();
    let is_whole = !shrink(&mut setup.scenario);
    let scenario = &setup.scenario;
    if scenario.frontier.is_some() || spawns(scenario).next().is_none() && scenario.armies.is_none()
    {
        return Ok(Vec::new());
    }
    // What a script fails to do, a player may manage.
    let must_end = is_whole && !has_players(scenario) && scenario.armies.is_none();
    let (mut records, mut failed_ends) = (BTreeMap::new(), Vec::new());
    for round in 0..SEEDS {
        let mut seeded = setup.clone();
        seeded.scenario.seed = scenario.seed.wrapping_add(round);
        let mut trial = Trial { records, ..Trial::default() };
        let (battle, ending) = trial.play(seeded, must_end)?;
        trial.count_misses(&battle);
        let found = trial.convicted(&battle);
        if !found.is_empty() {
            return Ok(found);
        }
        let finding = match ending {
            Some(Ending::Objective | Ending::Tied)
                if battle.world().tick().0 <= 1 && trial.first_hit.is_none() =>
            {
                return Ok(Vec::from_iter(over_at_once(&battle)));
            }
            Some(Ending::Stalled) if must_end => {
                stalls::explain(&setup, &battle, trial.first_hit.is_some())
            }
            Some(Ending::TimedOut) if must_end => trial.stalemate(&battle),
            _ => None,
        };
        failed_ends.push(finding);
        // A side that cannot hit dies early, so its misses are added up over the seeds.
        if failed_ends.iter().any(Option::is_none) && !trial.has_suspect() {
            break;
        }
        records = trial.records;
    }
    Ok(failed_ends.into_iter().collect::<Option<Vec<_>>>().into_iter().flatten().take(1).collect())
}

/// Tells whether the fight was too large to try whole.
fn shrink(scenario: &mut Scenario) -> bool {
    let spawned: u64 = spawns(scenario).map(|(_, spawn)| u64::from(spawn.count)).sum();
    let units = spawned + scenario.armies.as_ref().map_or(0, |armies| armies.units.into());
    if units > MOST_UNITS {
        let scale = |count: &mut u32| *count = (u64::from(*count) * SAMPLE).div_ceil(units) as u32;
        spawns_mut(scenario).for_each(|spawn| scale(&mut spawn.count));
        scenario.armies.iter_mut().for_each(|armies| scale(&mut armies.units));
    }
    units > MOST_UNITS
}

/// Whether a skill deals damage each time that it touches an enemy.
fn is_sure_to_hurt(tables: &Tables, skill: SkillId) -> bool {
    let sure = |id: &EffectId| {
        Some(&tables.effects[*id]).filter(|it| it.chance == 1.0).map(|it| (it.on, &it.effect))
    };
    let hurts =
        |id: &EffectId| matches!(sure(id), Some((Recipient::Target, Effect::Damage { .. })));
    let row = &tables.skills[skill];
    row.filter != Filter::Allies
        && row.effects.iter().any(|id| match sure(id) {
            Some((_, Effect::Bullet(bullet))) => bullet.effects.iter().any(hurts),
            _ => hurts(id),
        })
}

fn fires(tables: &Tables, skill: SkillId) -> bool {
    tables.skills[skill]
        .effects
        .iter()
        .any(|&it| matches!(tables.effects[it].effect, Effect::Bullet(_)))
}

impl Trial {
    /// It has no ending if it was cut short.
    fn play(
        &mut self,
        setup: Setup,
        must_end: bool,
    ) -> Result<(Battle, Option<Ending>), Box<dyn Error>> {
        let (sides, rate) = (Sides::new(&setup.scenario, &setup.tables), setup.scenario.tick_rate);
        let plays_on = must_end && !setup.scenario.objectives.is_empty();
        let mut battle = setup.start()?;
        battle.schedule_mut().set_threads(1)?;
        let mut referee = Referee::new(&battle, &sides, (SECONDS * rate).into());
        let (players, mut work) = (ScriptedPlayers::new(&battle), 0);
        loop {
            battle.step(&players.inputs(&battle))?;
            battle.events().iter().for_each(|event| _ = self.note(&battle, event));
            if battle.world().tick().0.is_multiple_of(rate.into()) {
                self.look(&battle);
            }
            if let Some(verdict) = referee.verdict(&battle) {
                return Ok((battle, Some(verdict.ending)));
            }
            work += battle.world().len() + battle.events().len();
            let is_capped =
                battle.events().iter().any(|it| matches!(it, BattleEvent::Capped { .. }));
            let fought = self.first_hit.map_or(0.0, |first| game_seconds(&battle) - first);
            let has_seen_enough =
                !plays_on && fought > GLIMPSE && (fought > LONG_LOOK || !self.has_suspect());
            if work > BUDGET || is_capped || has_seen_enough {
                return Ok((battle, None));
            }
        }
    }

    fn note(&mut self, battle: &Battle, event: &BattleEvent) -> Option<()> {
        let key = |unit: Entity, skill| Some((battle.unit(unit)?.character(), skill));
        match *event {
            BattleEvent::Cast { caster, skill } => {
                self.records.entry(key(caster, skill)?).or_default().has_begun = true;
            }
            BattleEvent::HitBy { source, skill, .. } => {
                self.first_hit.get_or_insert(game_seconds(battle));
                // The bullet of a unit that is gone may be any character's.
                let whose = key(source, skill?);
                let is_theirs = |key: &(_, _)| whose.map_or(Some(key.1) == skill, |it| it == *key);
                let records = self.records.iter_mut().filter(|(key, _)| is_theirs(key));
                records.for_each(|(_, record)| record.has_landed = true);
            }
            BattleEvent::HealedBy { skill, .. } => self.healer = skill.or(self.healer),
            BattleEvent::Struck { caster, skill, .. }
                if is_sure_to_hurt(battle.tables(), skill) =>
            {
                let (world, key) = (battle.world(), key(caster, skill)?);
                let target = battle.unit(world.get::<Weapon>(caster)?.target()?)?;
                let is_still = world.get::<Velocity>(target.id())?.0.length() < 1e-3;
                let is_open = target.is_alive() && !target.statuses().has(Status::Invulnerable);
                let record = self.records.get_mut(&key).filter(|it| !it.has_landed)?;
                if is_still && is_open && !world.get::<Mind>(caster)?.is_steered() {
                    record.misses.push(game_seconds(battle));
                    record.example = Some((
                        target.character(),
                        battle.unit(caster)?.position().distance(target.position()),
                    ));
                }
            }
            _ => {}
        }
        Some(())
    }

    fn look(&mut self, battle: &Battle) {
        self.health.push(battle.units().map(|unit| i64::from(unit.health().current)).sum());
        let mut pressing = BTreeMap::new();
        for unit in battle.units() {
            if unit.task() == Task::GoHome {
                self.leashed = Some(unit.character());
            }
            let attack =
                unit.row().attack.filter(|&attack| !tends(&battle.tables().skills[attack]));
            let is_touching =
                |target: &UnitView| target.gap(unit.position()) <= unit.radius() + TOUCH;
            let target = unit.target().and_then(|target| battle.unit(target)).filter(is_touching);
            if let (Some(attack), Some(target), Task::Enemy | Task::Grudge | Task::Hunt) =
                (attack, target, unit.task())
                && target.gap(unit.position()) > battle.tables().skills[attack].range
            {
                pressing.insert(
                    (unit.character(), attack),
                    (target.character(), target.gap(unit.position())),
                );
            }
        }
        for (key, example) in pressing {
            let record = self.records.entry(key).or_default();
            if !record.has_begun {
                (record.idle, record.example) = (record.idle + 1, Some(example));
            }
        }
    }

    fn has_suspect(&self) -> bool {
        self.records.values().any(|it| !it.has_landed && (it.missed > 0 || !it.misses.is_empty()))
    }

    fn count_misses(&mut self, battle: &Battle) {
        for (&(_, skill), record) in &mut self.records {
            let wait = if fires(battle.tables(), skill) { FLIGHT } else { 0.0 };
            let mut misses = std::mem::take(&mut record.misses);
            misses.retain(|&time| time + wait <= game_seconds(battle));
            record.missed += misses.len() as u32;
            misses.dedup_by(|later, earlier| *later - *earlier < 1.0);
            record.volleys += misses.len() as u32;
        }
    }

    /// The skills that never landed, though they had every chance.
    fn convicted(&self, battle: &Battle) -> Vec<Finding> {
        let tables = battle.tables();
        let verdict = |(&(character, id), record): (&(CharacterId, SkillId), &Record)| {
            let (skill, (enemy, distance)) = (&tables.skills[id], record.example?);
            let [who, what, whom] =
                [&tables.characters[character].id, &skill.id, &tables.characters[enemy].id]
                    .map(|it| quoted(it));
            let (distance, range) = (cells(distance), cells(skill.range));
            if !record.has_begun && record.idle >= MISSES {
                let message = format!(
                    "in a trial fight, {who} pushed against {whom} and never used {what}: its centre came no \
                     nearer than {distance} cells, and the range is {range}; raise the `range`, or lower its `radius`"
                );
                return Some(Finding::of_skill(id, "range", message));
            }
            if record.has_landed || record.missed < MISSES || record.volleys < VOLLEYS {
                return None;
            }
            let fires = fires(tables, id);
            let (column, cause) = match extent(&skill.shape).map(cells) {
                Some(size) if !fires => (
                    "shape",
                    format!("its shape reaches {size} cells, and never held the centre of an enemy {distance} cells away; make the shape larger, or lower the `range`"),
                ),
                _ if fires => ("effects", format!("its bullet never got to an enemy {distance} cells away; raise the bullet's `distance` or `speed`, or lower the `range`")),
                _ => ("effects", "its damage came to 0; raise the effect's `amount` or `scale`, or the character's `power`".to_owned()),
            };
            let times = record.missed;
            let message = format!(
                "in a trial fight, {who} used {what} {times} times on enemies such as {whom} that stood still, and never hit: {cause}"
            );
            Some(Finding::of_skill(id, column, message))
        };
        self.records.iter().filter_map(verdict).collect()
    }

    /// For a fight that ran out of time: why it would never have ended.
    fn stalemate(&self, battle: &Battle) -> Option<Finding> {
        let (scenario, tables) = (battle.scenario(), battle.tables());
        let counts_on =
            |it: &&Condition| matches!(it, Condition::After(_) | Condition::Killed { .. });
        if !scenario.waves.is_empty() || conditions(scenario).iter().any(counts_on) {
            return None;
        }
        if self.first_hit.is_none() {
            let (id, row) = self.leashed.map(|id| (id, &tables.characters[id]))?;
            let message = format!(
                "in a trial fight nobody was hit, since {} turns back {} cells from its home, before it gets \
                 to its enemy; raise its `home_radius`, or give its spawn a `march`",
                quoted(&row.id),
                cells(row.home_radius)
            );
            return Some(Finding::of_character(id, "home_radius", message));
        }
        let (early, late) = self.health.split_at(self.health.len() / 2);
        let objective = scenario.objectives.iter().position(|it| it.outcome == Outcome::Win)?;
        let revives = battle.statistics().revivals > 0;
        let cause = match (self.healer, self.leashed) {
            _ if late.iter().min() < early.iter().min() || self.first_hit > Some(0.25 * SECONDS as f32) => return None,
            _ if revives => "the dead revive before the rest fall; raise or clear their `revive`".to_owned(),
            (Some(skill), _) => format!("{} heals as fast as damage is dealt; weaken it, or raise its `cooldown`", quoted(&tables.skills[skill].id)),
            (_, Some(id)) => format!("{} goes home and is healed; raise its `home_radius`", quoted(&tables.characters[id].id)),
            _ => "healing or shields undo all the damage; weaken those buffs, or raise the attackers' `power`".to_owned(),
        };
        Some(never_met(
            scenario,
            objective,
            &format!("came no nearer in trial fights of {SECONDS} s"),
            &cause,
        ))
    }
}

fn over_at_once(battle: &Battle) -> Option<Finding> {
    let met = || battle.objectives().enumerate().filter(|(_, (_, is_met))| *is_met);
    let (at, _) =
        met().find(|(_, (it, _))| it.outcome == Outcome::Lose).or_else(|| met().next())?;
    let cause = "it holds before anything has happened; change its condition";
    Some(never_met(battle.scenario(), at, "ends the fight in its first tick", cause))
}
