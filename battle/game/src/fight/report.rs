//! What a fight came to, and what it cost.

use std::fmt;

use retick_battle::{Battle, BattleState};
use retick_rewind::HistoryStats;
use serde::Serialize;

use super::meter::{Meter, OPENING_SECONDS, Spread, game_seconds, milliseconds, share};
use super::stream::Streamed;
use crate::console::count;
use crate::totals::Breakdown;

#[derive(Serialize)]
pub(crate) struct Report {
    scenario: String,
    map: String,
    threads: usize,
    ticks: u64,
    game_seconds: f32,
    outcome: Option<&'static str>,
    /// The size of the armies, or else the most units that were alive at once.
    units: u32,
    alive: u32,
    alive_share: Share,
    engaged_share: Share,
    hits: u64,
    kills: u64,
    #[serde(flatten)]
    breakdown: Breakdown,
    /// Generated armies measure speed, so their report shows only the teams' figures.
    #[serde(skip)]
    has_armies: bool,
    per_second: Rates,
    checksum: String,
    tick_ms: Spread,
    systems: Vec<SystemCost>,
    snapshot: Snapshot,
    #[serde(skip_serializing_if = "Option::is_none")]
    chunks: Option<Streamed>,
}

#[derive(Serialize)]
struct Share {
    last: f64,
    min: Option<f64>,
}

#[derive(Serialize)]
struct Rates {
    casts: f64,
    buffs: f64,
    bullets: f64,
    paths: f64,
    revivals: f64,
}

#[derive(Serialize)]
struct SystemCost {
    name: String,
    mean_ms: f64,
}

#[derive(Serialize)]
struct Snapshot {
    bytes: usize,
    copied_bytes: usize,
    frames: usize,
    ring_bytes: usize,
}

impl Report {
    pub(super) fn new(
        battle: &Battle,
        meter: Meter,
        ring: HistoryStats,
        threads: usize,
        chunks: Option<Streamed>,
    ) -> Self {
        let (census, totals) = (battle.census(), battle.statistics());
        let armies = battle.scenario().armies.as_ref();
        let units = armies.map_or(meter.most_alive.max(census.alive), |armies| armies.units);
        let seconds = game_seconds(battle);
        let rate = |total: u64| if seconds > 0.0 { total as f64 / f64::from(seconds) } else { 0.0 };
        let systems = battle.schedule().systems().zip(&meter.systems).map(|(system, total)| {
            let mean_ms = milliseconds(*total) / meter.ticks.len() as f64;
            SystemCost { name: system.name().to_owned(), mean_ms }
        });
        let counted = meter.totals.with_survivors(battle);
        Self {
            breakdown: Breakdown::new(&counted, 1, battle.scenario(), battle.tables()),
            has_armies: armies.is_some(),
            scenario: battle.scenario().name.clone(),
            map: battle.map().name().to_owned(),
            threads,
            chunks,
            ticks: battle.world().tick().0,
            game_seconds: seconds,
            outcome: match battle.state() {
                BattleState::Won => Some("won"),
                BattleState::Lost => Some("lost"),
                _ => None,
            },
            units,
            alive: census.alive,
            alive_share: Share {
                last: share(census.alive, units),
                min: meter.fewest_alive.map(|fewest| share(fewest, units)),
            },
            engaged_share: Share {
                last: share(census.engaged, census.alive),
                min: meter.least_engaged,
            },
            hits: totals.hits,
            kills: totals.kills,
            per_second: Rates {
                casts: rate(totals.casts),
                buffs: rate(totals.buffs),
                bullets: rate(totals.bullets),
                paths: rate(totals.paths),
                revivals: rate(totals.revivals),
            },
            checksum: battle.world().checksum().to_string(),
            systems: systems.collect(),
            tick_ms: Spread::of(meter.ticks),
            snapshot: Snapshot {
                bytes: ring.frame_bytes,
                copied_bytes: ring.copied_bytes,
                frames: ring.frames,
                ring_bytes: ring.arena_bytes,
            },
        }
    }

    /// Writes the report, with a command's own rows before the checksum.
    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, more: &[(&str, String)]) -> fmt::Result {
        let Self { units, alive, hits, kills, ticks, game_seconds, .. } = self;
        let (scenario, map) = (self.scenario.escape_debug(), &self.map);
        let threads = count(self.threads, "thread");
        writeln!(
            f,
            "{scenario} on {map}: {ticks} ticks, {game_seconds:.1} s of game time, {threads}\n"
        )?;
        let tables = self.breakdown.tables().into_iter().take(if self.has_armies { 1 } else { 3 });
        for (_, table) in tables.filter(|(_, table)| !table.rows.is_empty()) {
            writeln!(f, "{table}")?;
        }

        let mut row = |label: &str, text: &dyn fmt::Display| writeln!(f, "{label:<11} {text}");
        let percent = |share: f64| format!("{:.1}%", share * 100.0);
        let least = |share: &Share, when: &str| {
            share.min.map_or(String::new(), |min| format!(", at least {}{when}", percent(min)))
        };
        if let Some(outcome) = self.outcome {
            row("outcome", &outcome)?;
        }
        let (last, min) = (percent(self.alive_share.last), least(&self.alive_share, " throughout"));
        row("units", &format_args!("{units}, of which {alive} alive: {last}{min}"))?;
        let last = percent(self.engaged_share.last);
        let min = least(&self.engaged_share, &format!(" after the first {OPENING_SECONDS} s"));
        row("engaged", &format_args!("{last} struck or were hit in the last second{min}"))?;
        row("in all", &format_args!("{hits} hits, {kills} kills"))?;
        row("a second", &self.per_second)?;
        row("tick", &self.tick_ms)?;
        for (line, costs) in self.system_lines().iter().enumerate() {
            row(if line == 0 { "systems, µs" } else { "" }, costs)?;
        }
        row("snapshot", &self.snapshot)?;
        self.chunks
            .iter()
            .flat_map(Streamed::rows)
            .try_for_each(|(label, text)| row(label, &text))?;
        more.iter().try_for_each(|(label, text)| row(label, text))?;
        write!(f, "{:<11} {}", "checksum", self.checksum)
    }

    /// The mean cost of each system in a tick, dearest first, four to a line.
    fn system_lines(&self) -> Vec<String> {
        let mut systems: Vec<&SystemCost> = self.systems.iter().collect();
        systems.sort_by(|a, b| b.mean_ms.total_cmp(&a.mean_ms));
        let cost =
            |system: &&SystemCost| format!("{:<13}{:>6.0}", system.name, system.mean_ms * 1e3);
        systems
            .chunks(4)
            .map(|line| line.iter().map(cost).collect::<Vec<_>>().join("   "))
            .collect()
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { casts, buffs, bullets, paths, revivals } = self;
        write!(f, "{casts:.1} casts, {buffs:.1} buffs, {bullets:.1} bullets, ")?;
        write!(f, "{paths:.1} paths, {revivals:.1} revivals")
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [frame, copied, ring] = [self.bytes, self.copied_bytes, self.ring_bytes].map(size);
        write!(
            f,
            "{frame}, of which {copied} copied; {} in a ring of {ring}",
            count(self.frames, "frame")
        )
    }
}

fn size(bytes: usize) -> String {
    match bytes {
        0..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.2} MB", bytes as f64 / 1e6),
    }
}
