//! A unit's components and their fields, from the engine's descriptions of them.

use eframe::egui::{CollapsingHeader, Label, RichText, Ui};
use retick::{Entity, Value};
use retick_battle::{Battle, UnitView};

use crate::play::theme::{dim, gauge, tint};
use crate::scene::palette::{self, GREEN, Teams};

/// The components that start unfolded, and come first.
const FOREMOST: [&str; 5] = ["Position", "Health", "Stats", "Mind", "Animation"];

pub(super) fn show(ui: &mut Ui, battle: &Battle, selected: Option<Entity>) {
    let Some(unit) = selected.and_then(|unit| battle.unit(unit)) else {
        let text =
            if selected.is_some() { "It does not exist at this tick." } else { "Click a unit." };
        ui.label(dim(text));
        return;
    };
    summary(ui, battle, &unit);
    ui.separator();
    let (world, entity) = (battle.world(), unit.id());
    let names = world.components(entity).into_iter().flatten().map(|component| component.name());
    let mut names: Vec<_> = names.map(|name| (name, name.trim_start_matches("battle::"))).collect();
    names.sort_by_key(|(_, short)| !FOREMOST.contains(short));
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 16.0);
    for (name, short) in names {
        let header = CollapsingHeader::new(short).id_salt(name);
        header.default_open(FOREMOST.contains(&short)).show(ui, |ui| {
            world.field(entity, name, "").iter().for_each(|value| parts(ui, value));
        });
    }
}

fn summary(ui: &mut Ui, battle: &Battle, unit: &UnitView) {
    let (scenario, tables, health) = (battle.scenario(), battle.tables(), unit.health());
    let colour = Teams::of(scenario).colour(unit.team(), unit.owner());
    ui.label(RichText::new(unit.nickname()).size(18.0).color(tint(colour)));
    let team = &scenario.teams[usize::from(unit.team().0)].name;
    ui.label(dim(format!("{:?} of {team}, entity {}", unit.kind(), unit.id())));
    let text = format!("{} / {}", health.current, health.max);
    gauge(ui, [ui.available_width(), 16.0], health.share(), GREEN, &text);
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

fn parts(ui: &mut Ui, value: &Value) {
    match value {
        Value::Struct(fields) if fields.len() == 1 && fields[0].0 == "0" => parts(ui, &fields[0].1),
        Value::Struct(fields) | Value::Enum(_, fields) => {
            fields.iter().for_each(|(name, value)| field(ui, name, value));
        }
        Value::List(items) => {
            items.iter().enumerate().for_each(|(index, item)| field(ui, &index.to_string(), item));
        }
        Value::Option(Some(inner)) => parts(ui, inner),
        _ => field(ui, "value", value),
    }
}

fn field(ui: &mut Ui, name: &str, value: &Value) {
    let Some(text) = in_a_line(value) else {
        let title = match value {
            Value::Enum(variant, _) => format!("{name} {variant}"),
            _ => name.to_owned(),
        };
        CollapsingHeader::new(dim(title).monospace()).id_salt(name).show(ui, |ui| parts(ui, value));
        return;
    };
    ui.horizontal(|ui| {
        ui.label(dim(format!("{name:<13}")).monospace());
        ui.add(Label::new(RichText::new(text).monospace()).truncate());
    });
}

/// The value as text, unless it is better unfolded.
fn in_a_line(value: &Value) -> Option<String> {
    match value {
        Value::F32(number) => Some(format!("{number:.3}")),
        Value::Option(Some(inner)) => in_a_line(inner),
        Value::Struct(fields) => match &fields[..] {
            [(_, only)] => in_a_line(only),
            [(_, Value::F32(x)), (_, Value::F32(y))] => Some(format!("{x:.2}, {y:.2}")),
            _ => None,
        },
        Value::Enum(_, fields) if !fields.is_empty() => None,
        Value::List(items) if !items.is_empty() => None,
        _ => Some(value.to_string()),
    }
}
