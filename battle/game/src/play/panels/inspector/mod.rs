//! The unit that was clicked: what it does and why, its numbers and its skills, and then its components.

mod components;
mod reasons;

use eframe::egui::{CollapsingHeader, Grid, RichText, Ui};
use retick::Entity;
use retick_battle::data::SkillRow;
use retick_battle::{Battle, UnitView};

use crate::play::intent::{range_of, sight_of};
use crate::play::theme::{caption, dim, gauge, tint};
use crate::scene::Sight;
use crate::scene::palette::{self, BLUE, GREEN, Teams};

pub(super) fn show(ui: &mut Ui, battle: &Battle, sight: Sight, selected: Option<Entity>) {
    let Some(unit) = selected.and_then(|unit| battle.unit(unit)) else {
        let text =
            if selected.is_some() { "It does not exist at this tick." } else { "Click a unit." };
        ui.label(dim(text));
        return;
    };
    vitals(ui, battle, &unit);
    heading(ui, "Why");
    reasons::of(battle, sight, &unit).into_iter().for_each(|sentence| _ = ui.label(sentence));
    heading(ui, "Numbers");
    numbers(ui, &unit);
    if unit.row().attack.is_some() || !unit.skills().is_empty() {
        heading(ui, "Skills");
        skills(ui, battle, &unit);
    }
    ui.add_space(6.0);
    CollapsingHeader::new(dim("Components")).show(ui, |ui| components::show(ui, battle, &unit));
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    caption(ui, text);
}

/// A unit as the inspector calls it: its name, and a number that tells it from its like.
fn name_of(battle: &Battle, entity: Entity) -> String {
    match battle.unit(entity) {
        Some(unit) => format!("{} #{}", unit.nickname(), entity.index()),
        None => "a unit that is gone".to_owned(),
    }
}

fn vitals(ui: &mut Ui, battle: &Battle, unit: &UnitView) {
    let (scenario, tables, health) = (battle.scenario(), battle.tables(), unit.health());
    let colour = Teams::of(scenario).colour(unit.team(), unit.owner());
    ui.label(RichText::new(name_of(battle, unit.id())).size(18.0).color(tint(colour)));
    let (team, kind) =
        (&scenario.teams[usize::from(unit.team().0)].name, format!("{:?}", unit.kind()));
    ui.label(dim(format!("{} ({}) of {team}", unit.row().id, kind.to_lowercase())));
    let size = [ui.available_width(), 16.0];
    gauge(ui, size, health.share(), GREEN, &format!("{} / {}", health.current, health.max));
    if let (mana, most @ 1..) = (unit.mana(), unit.max_mana()) {
        gauge(ui, size, mana as f32 / most as f32, BLUE, &format!("{mana} / {most}"));
    }
    for buff in unit.buffs() {
        let (row, time) = (&tables.buffs[buff.buff()], battle.world().time());
        let stacks =
            if buff.stacks() > 1 { format!(" ×{}", buff.stacks()) } else { String::new() };
        let left = buff.ends().map(|end| end.saturating_sub(time.now()).seconds(time.rate()));
        let left = left.map(|seconds| format!(", {seconds:.1} s")).unwrap_or_default();
        ui.colored_label(
            tint(palette::of_buff(row, tables)),
            format!("{}{stacks}{left}", row.name),
        );
    }
}

/// Under the names of their columns, and after buffs and items.
fn numbers(ui: &mut Ui, unit: &UnitView) {
    let stats = unit.stats();
    let all = [
        ("power", stats.power.to_string()),
        ("armour", stats.armour.to_string()),
        ("speed", format!("{:.1}", stats.speed)),
        ("sight", format!("{:.1}", sight_of(unit))),
        ("crit_chance", format!("{:.1}%", 100.0 * stats.crit_chance)),
        ("radius", format!("{:.2}", unit.radius())),
    ];
    Grid::new("numbers").min_col_width(50.0).show(ui, |ui| {
        for pair in all.chunks(2) {
            for (name, value) in pair {
                ui.label(dim(*name));
                ui.label(value);
            }
            ui.end_row();
        }
    });
}

fn skills(ui: &mut Ui, battle: &Battle, unit: &UnitView) {
    let attack = unit.row().attack.map(|attack| (attack, unit.attack_cooldown()));
    let others =
        unit.skills().iter().enumerate().map(|(slot, &skill)| (skill, unit.cooldown(slot)));
    Grid::new("skills").min_col_width(70.0).show(ui, |ui| {
        for (id, wait) in attack.into_iter().chain(others) {
            let skill @ SkillRow { name, cost, .. } = &battle.tables().skills[id];
            ui.label(name);
            ui.label(dim(format!("range {:.1}", range_of(unit, skill))));
            ui.label(match wait {
                _ if unit.animation().skill() == Some(id) => "in use".into(),
                _ if wait > 0.0 => dim(format!("in {wait:.1} s")),
                _ if *cost > unit.mana() => dim(format!("{cost} mana")),
                _ => RichText::new("ready").color(tint(GREEN)),
            });
            ui.end_row();
        }
    });
}
