//! The player's hero: its health, skills and bag, and the NPC beside it.

use eframe::egui::{Align2, Button, Color32, FontId, Rect, Sense, Ui, vec2};
use retick_battle::data::{SkillRow, Slot};
use retick_battle::{Battle, Command, Target, UnitView};

use crate::play::controls::{first_consumable, npc_in_reach};
use crate::play::source::Source;
use crate::play::state::UiAction;
use crate::play::theme::{DIM, LINE, TEXT, WELL, caption, card, dim, gauge, key_hint, tint};
use crate::scene::palette::{BLUE, GOLD, GREEN};

const TILE: [f32; 2] = [72.0, 42.0];
const SLOTS: [Slot; 5] = [Slot::Weapon, Slot::Armour, Slot::Ring, Slot::Gem, Slot::Boots];
const GAP: f32 = 5.0;
const LEAST_WIDTH: f32 = 220.0;

pub(in crate::play) fn show(ui: &Ui, over: Rect, source: &Source, actions: &mut Vec<UiAction>) {
    let (battle, Some(hero)) = (source.shown(), source.hero()) else { return };
    let mut commands = Vec::new();
    card(ui, "hero", over, Align2::CENTER_BOTTOM, |ui| vitals(ui, battle, &hero, &mut commands));
    let npc = npc_in_reach(battle, &hero).filter(|_| source.is_playable());
    let has_things = hero.inventory().is_some_and(|it| it.gold() > 0 || it.bag().next().is_some());
    if has_things || npc.is_some() {
        card(ui, "bag", over, Align2::RIGHT_TOP, |ui| {
            bag(ui, battle, &hero, &mut commands);
            npc.inspect(|npc| counter(ui, battle, &hero, npc, &mut commands));
        });
    }
    actions.extend(commands.into_iter().map(UiAction::Send));
}

fn vitals(ui: &mut Ui, battle: &Battle, hero: &UnitView, commands: &mut Vec<Command>) {
    let (skills, attack) = (&battle.tables().skills, hero.row().attack);
    let tiles = (hero.skills().len() + usize::from(attack.is_some())) as f32;
    let width = (tiles * (TILE[0] + GAP) - GAP).max(LEAST_WIDTH);
    ui.spacing_mut().item_spacing = vec2(GAP, GAP);
    ui.horizontal(|ui| {
        let (health, mana, most) = (hero.health(), hero.mana(), hero.max_mana());
        let first = if most > 0 { 0.6 * width } else { width };
        let text = format!("{} / {}", health.current, health.max);
        gauge(ui, [first, 16.0], health.share(), GREEN, &text);
        if most > 0 {
            let (size, share) = ([width - first - GAP, 16.0], mana as f32 / most as f32);
            gauge(ui, size, share, BLUE, &format!("{mana} / {most}"));
        }
    });
    ui.horizontal(|ui| {
        let size = [(width + GAP) / tiles - GAP, TILE[1]];
        if attack
            .is_some_and(|it| tile(ui, size, "Space", &skills[it], hero.attack_cooldown(), hero))
        {
            commands.push(Command::Attack(Target::Ahead));
        }
        for (slot, &skill) in (0..).zip(hero.skills()) {
            let (key, wait) = ((slot + 1).to_string(), hero.cooldown(usize::from(slot)));
            if tile(ui, size, &key, &skills[skill], wait, hero) {
                commands.push(Command::Cast { slot, target: Target::Ahead });
            }
        }
    });
}

/// A skill with its key, shaded for the part of its cooldown that is left. True if it is clicked.
fn tile(
    ui: &mut Ui,
    size: [f32; 2],
    key: &str,
    skill: &SkillRow,
    wait: f32,
    hero: &UnitView,
) -> bool {
    let (rect, response) = ui.allocate_exact_size(size.into(), Sense::click());
    let (painter, inner) = (ui.painter_at(rect), rect.shrink2(vec2(6.0, 4.0)));
    let is_ready = wait == 0.0 && hero.mana() >= skill.cost && hero.is_alive();
    painter.rect_filled(rect, 5, if is_ready { LINE } else { WELL });
    let small = FontId::monospace(11.0);
    if wait > 0.0 {
        let top = rect.bottom() - rect.height() * (wait / skill.cooldown).min(1.0);
        painter.rect_filled(rect.with_min_y(top), 5, Color32::from_black_alpha(110));
        painter.text(
            inner.right_top(),
            Align2::RIGHT_TOP,
            format!("{wait:.1}"),
            small.clone(),
            TEXT,
        );
    } else if skill.cost > 0 {
        painter.text(inner.right_top(), Align2::RIGHT_TOP, skill.cost, small.clone(), tint(BLUE));
    }
    painter.text(inner.left_top(), Align2::LEFT_TOP, key, small, tint(GOLD));
    let (font, colour) = (FontId::proportional(13.0), if is_ready { TEXT } else { DIM });
    painter.text(inner.left_bottom(), Align2::LEFT_BOTTOM, &skill.name, font, colour);
    response.clicked()
}

fn bag(ui: &mut Ui, battle: &Battle, hero: &UnitView, commands: &mut Vec<Command>) {
    let Some(inventory) = hero.inventory() else { return };
    caption(ui, "Bag");
    ui.colored_label(tint(GOLD), format!("{} gold", inventory.gold()));
    for item in SLOTS.into_iter().filter_map(|slot| inventory.worn(slot)) {
        ui.label(dim(format!("{}, worn", battle.tables().items[item].name)));
    }
    let quick = first_consumable(battle, hero);
    for (item, count) in inventory.bag() {
        ui.horizontal(|ui| {
            if ui.button(format!("{} ×{count}", battle.tables().items[item].name)).clicked() {
                commands.push(Command::Use(item));
            }
            if quick == Some(item) {
                key_hint(ui, "Q", "");
            }
        });
    }
}

/// What an NPC offers.
fn counter(
    ui: &mut Ui,
    battle: &Battle,
    hero: &UnitView,
    npc: &UnitView,
    commands: &mut Vec<Command>,
) {
    ui.add_space(8.0);
    caption(ui, npc.nickname());
    if !npc.row().quests.is_empty() {
        key_hint(ui, "E", "take and hand in quests");
    }
    let gold = hero.inventory().map_or(0, |inventory| inventory.gold());
    for &item in &npc.row().shop {
        let row = &battle.tables().items[item];
        let offer = Button::new(format!("{}, {} gold", row.name, row.price));
        if ui.add_enabled(gold >= row.price, offer).clicked() {
            commands.push(Command::Buy { npc: npc.id(), item });
        }
    }
}
