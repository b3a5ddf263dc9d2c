//! A unit's components and their fields, from the engine's descriptions of them.

use eframe::egui::{CollapsingHeader, Label, RichText, Ui};
use retick::{Ticks, Value};
use retick_battle::data::{CharacterId, SkillId};
use retick_battle::{Battle, UnitView};

use super::name_of;
use crate::play::theme::dim;

/// The fields that hold a moment of game time.
const MOMENTS: [&str; 4] = ["due", "attack_ready", "ready", "Lifetime"];

struct Fields<'a> {
    battle: &'a Battle,
    unit: &'a UnitView<'a>,
}

pub(super) fn show(ui: &mut Ui, battle: &Battle, unit: &UnitView) {
    let (world, fields) = (battle.world(), Fields { battle, unit });
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 16.0);
    ui.spacing_mut().indent = 10.0;
    for name in world.components(unit.id()).into_iter().flatten().map(|component| component.name())
    {
        let short = name.trim_start_matches("battle::");
        CollapsingHeader::new(short).id_salt(name).show(ui, |ui| {
            world
                .field(unit.id(), name, "")
                .iter()
                .for_each(|value| fields.parts(ui, short, value));
        });
    }
}

impl Fields<'_> {
    /// `role` is the name of the nearest field or component that has one. It says what a number means.
    fn parts(&self, ui: &mut Ui, role: &str, value: &Value) {
        match value {
            Value::Struct(fields) if fields.len() == 1 && fields[0].0 == "0" => {
                self.parts(ui, role, &fields[0].1);
            }
            Value::Struct(fields) | Value::Enum(_, fields) if !fields.is_empty() => {
                fields.iter().for_each(|(name, value)| self.field(ui, name, name, value));
            }
            Value::List(items) => {
                (0..)
                    .zip(items)
                    .for_each(|(index, item)| self.field(ui, &format!("{index}"), role, item));
            }
            Value::Option(Some(inner)) => self.parts(ui, role, inner),
            _ => self.field(ui, "value", role, value),
        }
    }

    fn field(&self, ui: &mut Ui, name: &str, role: &str, value: &Value) {
        let Some(text) = self.in_a_line(role, value) else {
            let title = match value {
                Value::Enum(variant, _) => format!("{name} {variant}"),
                _ => name.to_owned(),
            };
            let header = CollapsingHeader::new(dim(title).monospace()).id_salt(name);
            header.show(ui, |ui| self.parts(ui, role, value));
            return;
        };
        ui.horizontal(|ui| {
            ui.label(dim(format!("{name:<13}")).monospace());
            ui.add(Label::new(RichText::new(text).monospace()).truncate());
        });
    }

    /// The value as text, unless it is better unfolded.
    fn in_a_line(&self, role: &str, value: &Value) -> Option<String> {
        match value {
            Value::F32(number) => Some(format!("{number:.3}")),
            Value::Int(number) => Some(self.named(role, *number).unwrap_or(number.to_string())),
            Value::Entity(entity) => Some(name_of(self.battle, *entity)),
            Value::Option(Some(inner)) => self.in_a_line(role, inner),
            Value::Struct(fields) => match &fields[..] {
                [(_, only)] => self.in_a_line(role, only),
                [(_, Value::F32(x)), (_, Value::F32(y))] => Some(format!("{x:.2}, {y:.2}")),
                _ => None,
            },
            Value::Enum(_, fields) if !fields.is_empty() => None,
            Value::List(items) if !items.is_empty() => None,
            _ => Some(value.to_string()),
        }
    }

    /// A row's number as its id, and a moment as seconds.
    fn named(&self, role: &str, number: i128) -> Option<String> {
        let (tables, scenario, time) =
            (self.battle.tables(), self.battle.scenario(), self.battle.world().time());
        let none = || "none".to_owned();
        Some(match role {
            "skill" if self.unit.animation().skill().is_none() => none(),
            "skill" => tables.skills.get(SkillId(number as u16))?.id.clone(),
            "character" => tables.characters.get(CharacterId(number as u16))?.id.clone(),
            "team" => scenario.teams.get(number as usize)?.name.clone(),
            "group" if self.unit.group().is_none() => none(),
            "group" => scenario.groups.get(number as usize)?.clone(),
            "owner" if self.unit.owner().is_none() => none(),
            "fought" if number == 0 => "never".to_owned(),
            "fought" => format!("at {:.2} s", (number - 1) as f32 / time.rate() as f32),
            _ if MOMENTS.contains(&role) => match Ticks::from_raw(number as u64) {
                moment if moment <= time.now() => "now".to_owned(),
                moment if moment.raw() == u64::MAX => "never".to_owned(),
                moment => format!("in {:.2} s", (moment - time.now()).seconds(time.rate())),
            },
            _ => return None,
        })
    }
}
