//! Whether a game's own systems keep the threads busy: `stress` with five added and two replaced.

use retick::prelude::*;
use retick_battle::crowd::{Position, Velocity};
use retick_battle::data::Filter;
use retick_battle::{
    Animation, Battle, Battlefield, Clip, Health, HealthBar, Side, Statuses, Unit,
};

use super::stress::{Fight, Stress, in_turns};
use crate::race::{Report, Row};

const MANY: u32 = 100_000;

#[derive(Component, Clone, Copy, Default)]
struct Stamina(f32);

#[derive(Component, Clone, Copy, Default)]
struct Morale(f32);

/// The enemies within a few cells.
#[derive(Component, Clone, Copy, Default)]
struct Threat(u32);

#[derive(Component, Clone, Copy, Default)]
struct Experience(u32);

fn enlist(recruits: Query<Entity, (With<Unit>, Without<Stamina>)>, mut commands: Commands) {
    for recruit in &recruits {
        commands.insert(recruit, (Stamina(1.0), Morale(1.0), Threat(0), Experience(0)));
    }
}

fn tire(mut units: Query<(&mut Stamina, &Velocity)>) {
    units.par_for_each(|(stamina, velocity)| {
        stamina.0 = (stamina.0 + 0.001 - 0.05 * velocity.0.length()).clamp(0.0, 1.0);
    });
}

fn scout(mut units: Query<(Entity, &Unit, &Position, &mut Threat)>, battlefield: Battlefield) {
    let field = battlefield.view();
    units.par_for_each(|(entity, unit, at, threat)| {
        if field.clock.is_turn_of(entity) {
            let enemies = field.mask(Side::of(entity, unit), Filter::Enemies);
            threat.0 = 0;
            field.index.for_each_within(at.0, 4.0, enemies, |_| threat.0 += 1);
        }
    });
}

fn waver(mut units: Query<(&mut Morale, &Threat, &Stamina, &Health)>) {
    units.par_for_each(|(morale, threat, stamina, health)| {
        let courage = health.share() * stamina.0 / (1.0 + threat.0 as f32).sqrt();
        morale.0 += 0.02 * (courage - morale.0);
    });
}

fn learn(mut units: Query<(&mut Experience, &Threat, &Morale)>) {
    units.par_for_each(|(experience, threat, morale)| {
        experience.0 = experience.0.saturating_add(threat.0 * u32::from(morale.0 > 0.2));
    });
}

fn plain_bars(mut units: Query<(&mut HealthBar, &Health)>) {
    units.par_for_each(|(bar, health)| {
        (bar.fill, bar.visible) = ((255.0 * health.share()) as u8, health.current < health.max);
    });
}

fn plain_clips(mut units: Query<(&mut Animation, &Statuses, &Velocity)>) {
    units.par_for_each(|(animation, statuses, velocity)| {
        let moving = if velocity.0.length_squared() > 0.0 { Clip::Walk } else { Clip::Idle };
        animation.clip = if statuses.is_alive() { moving } else { Clip::Dead };
    });
}

fn extend(battle: &mut Battle) -> Result<(), retick::ScheduleError> {
    let schedule = battle.schedule_mut();
    schedule.add_to("end", "enlist", enlist)?;
    schedule.add_after("survey", "scout", scout)?;
    schedule.add_to("settle", "tire", tire)?;
    schedule.add_to("settle", "waver", waver)?;
    schedule.add_to("settle", "learn", learn)?;
    schedule.replace("health_bars", plain_bars)?;
    schedule.replace("animation", plain_clips)
}

pub(super) fn run(report: &mut Report) {
    let name = "threads: 100,000 units on 2, with 7 systems of a game's own";
    if !report.wants(name) {
        return;
    }
    let [mut two, mut one] = [2, 1].map(|threads| {
        let mut stress = Stress::at_start(Stress::setup(MANY), threads);
        extend(&mut stress.battle).expect("the names are the pipeline's");
        stress.warm_up();
        stress
    });
    let [on_two, on_one] = in_turns(
        (8, 32),
        [("retick", &mut || two.timed_step()), ("1 thread", &mut || one.timed_step())],
    );
    two.assert_busy(MANY);
    assert!(two.battle.world().query::<&Experience>().iter().any(|it| it.0 > 0));
    assert_eq!(two.battle.world().checksum(), one.battle.world().checksum());
    report.rows.push(Row::new(name, on_two, on_one, 1.6));
}
