//! Objectives that are never met, waves that never come and portals that never open.

use retick_battle::Setup;
use retick_battle::data::validation::Step::{Index, Key};
use retick_battle::data::validation::quoted;
use retick_battle::data::{Condition, Objective, Outcome, Scenario, TimeScale};

use super::finding::{Finding, MOST_FINDINGS};
use super::forces::Forces;
use super::prospects::Prospects;
use super::ways::Ways;

pub(super) fn check(setup: &Setup, forces: &Forces, ways: &Ways) -> Vec<Finding> {
    let (scenario, mut prospects) = (&setup.scenario, Prospects::new(setup, forces, ways));
    let mut found = Vec::new();
    if let TimeScale::Fixed(0.0) | TimeScale::Player { idle: 0.0, acting: 0.0 } =
        scenario.time_scale
    {
        let message = "game time never passes at a scale of 0; raise it".to_owned();
        found.push(Finding::in_scenario(vec![Key("time_scale")], message));
    }
    for (at, portal) in scenario.portals.iter().enumerate() {
        found.extend(prospects.holds(&portal.opens).err().map(|cause| {
            let message = format!("the portal {} never opens: {cause}", quoted(&portal.name));
            Finding::in_scenario(vec![Key("portal"), Index(at), Key("opens")], message)
        }));
    }
    for (at, wave) in scenario.waves.iter().enumerate() {
        found.extend(prospects.holds(&wave.when).err().map(|cause| {
            let message = format!("wave {} never comes: {cause}", at + 1);
            Finding::in_scenario(vec![Key("wave"), Index(at), Key("when")], message)
        }));
    }
    for (at, objective) in scenario.objectives.iter().enumerate().take(MOST_FINDINGS) {
        // A fight that one side cannot lose may be meant as a drill.
        prospects.needs_killers = objective.outcome == Outcome::Win;
        let cause =
            prospects.holds(&objective.when).and_then(|()| comes_in_time(scenario, objective));
        found.extend(cause.err().map(|cause| never_met(scenario, at, "can never be met", &cause)));
    }
    // With its budget spent, the search may have missed what can happen.
    if ways.spend(0) { found } else { Vec::new() }
}

pub(super) fn never_met(scenario: &Scenario, at: usize, verdict: &str, cause: &str) -> Finding {
    let name = match &*scenario.objectives[at].name {
        "" => format!("objective {}", at + 1),
        name => format!("the objective {}", quoted(name)),
    };
    Finding::in_scenario(
        vec![Key("objective"), Index(at), Key("when")],
        format!("{name} {verdict}: {cause}"),
    )
}

/// A loss comes before a win in the same tick.
fn comes_in_time(scenario: &Scenario, objective: &Objective) -> Result<(), String> {
    let losses = (1..).zip(&scenario.objectives).filter(|(_, it)| it.outcome == Outcome::Lose);
    let earliest = earliest(scenario, &objective.when);
    for (number, loss) in losses.filter(|_| objective.outcome == Outcome::Win) {
        match loss.when {
            ref same if *same == objective.when => {
                return Err(format!(
                    "objective {number} loses the fight on the same condition; change one of them"
                ));
            }
            Condition::After(limit) if limit <= earliest => {
                return Err(format!(
                    "that takes {earliest} s at least, and objective {number} loses the fight after {limit} s; allow more time"
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The seconds before which a condition cannot hold.
fn earliest(scenario: &Scenario, condition: &Condition) -> f32 {
    let each =
        |parts: &[Condition]| Vec::from_iter(parts.iter().map(|part| earliest(scenario, part)));
    match condition {
        Condition::After(seconds) => *seconds,
        Condition::All(parts) => each(parts).into_iter().fold(0.0, f32::max),
        Condition::Any(parts) => each(parts).into_iter().reduce(f32::min).unwrap_or(0.0),
        Condition::WavesDone => scenario.waves.iter().fold(0.0, |latest, wave| {
            let first = if let Condition::After(seconds) = wave.when { seconds } else { 0.0 };
            latest.max(first + wave.every * wave.times.saturating_sub(1) as f32)
        }),
        _ => 0.0,
    }
}
