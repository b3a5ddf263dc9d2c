//! Why a unit does what it does, in sentences.

use retick_battle::crowd::Motion;
use retick_battle::data::{SkillRow, Status};
use retick_battle::math::Vec2;
use retick_battle::nav::Route;
use retick_battle::{Battle, Clip, Mind, Order, Rulebook, Task, Unit, UnitView};

use super::name_of;
use crate::play::intent::{range_of, sight_of};
use crate::scene::Sight;

pub(super) fn of(battle: &Battle, sight: Sight, unit: &UnitView) -> Vec<String> {
    if !unit.is_alive() {
        return vec!["It is dead.".to_owned()];
    } else if !sight.is_open(unit.team()) {
        return vec!["Under fog, an enemy's plans are not shown.".to_owned()];
    } else if battle.world().get::<Mind>(unit.id()).is_some_and(Mind::is_steered) {
        return vec!["A player steers it.".to_owned()];
    }
    let target = unit.target().and_then(|target| battle.unit(target));
    let detail = match unit.task() {
        Task::Idle => why_no_target(battle, sight, unit),
        Task::Enemy | Task::Grudge | Task::Help | Task::Hunt | Task::Taunt => {
            target.and_then(|target| approach(battle, unit, &target))
        }
        _ => None,
    };
    [Some(task(battle, unit)), detail, hindrance(battle, unit)].into_iter().flatten().collect()
}

fn point(Vec2 { x, y }: Vec2) -> String {
    format!("[{x:.0}, {y:.0}]")
}

fn attack<'a>(battle: &'a Battle, unit: &UnitView) -> Option<&'a SkillRow> {
    battle.tables().skills.get(unit.row().attack?)
}

fn task(battle: &Battle, unit: &UnitView) -> String {
    let target = unit.target().map_or("its enemy".to_owned(), |target| name_of(battle, target));
    let skill = unit.animation().skill().and_then(|skill| battle.tables().skills.get(skill));
    match (unit.task(), skill) {
        (Task::Stunned, _) => "It is stunned.".to_owned(),
        _ if unit.row().attack.is_none() => "It has no attack, so it fights nobody.".to_owned(),
        (_, Some(SkillRow { name, wind_up, .. })) => match unit.animation().clip {
            Clip::WindUp => {
                let left = (wind_up - unit.animation().elapsed).max(0.0);
                format!("It is after {target}, and winds up {name}, which strikes in {left:.1} s.")
            }
            Clip::Channel => format!("It is after {target}, and keeps up {name}."),
            _ => format!("It has used {name}, and stands still until that is over."),
        },
        (Task::Attack | Task::Combo, _) => format!("It has just struck at {target}."),
        (Task::Obey, _) => "It was ordered to move, so it fights nobody on the way.".to_owned(),
        (Task::Hunt, _) => format!("It was ordered to attack {target}."),
        (Task::Taunt, _) => format!("It was taunted by {target}."),
        (Task::Enemy, _) => format!("It has seen {target}, which was its nearest enemy."),
        (Task::Grudge, _) => {
            format!("It sees no enemy, and goes for {target}, which hit it or is in its way.")
        }
        (Task::Help, _) => format!("It sees no enemy, and helps a mate against {target}."),
        (Task::GoHome, _) => {
            format!(
                "It strayed past its home_radius of {}, so it goes back.",
                unit.row().home_radius
            )
        }
        _ => match unit.order() {
            _ if unit.has_finished_order() => {
                "It has carried out its order, and guards this place.".to_owned()
            }
            Order::AttackMove(to) | Order::Move(to) => format!("It marches on {}.", point(to)),
            Order::Patrol(to) => format!("It patrols to {}.", point(to)),
            Order::Guard(friend) => format!("It guards {}.", name_of(battle, friend)),
            Order::Follow => "It follows its hero.".to_owned(),
            Order::Hold => "It holds its ground.".to_owned(),
            _ => "It guards its home.".to_owned(),
        },
    }
}

fn approach(battle: &Battle, unit: &UnitView, target: &UnitView) -> Option<String> {
    let skill = attack(battle, unit).filter(|_| unit.animation().skill().is_none())?;
    let (gap, range, name) = (target.gap(unit.position()), range_of(unit, skill), &skill.name);
    let is_fixed = unit.stats().speed == 0.0 || !battle.world().get::<Unit>(unit.id())?.is_mobile();
    let out_of_range = format!("That is {gap:.1} cells away, and {name} reaches {range:.1}");
    Some(match unit.attack_cooldown() {
        _ if gap > range && is_fixed => format!("{out_of_range}, but it cannot move."),
        _ if gap > range && unit.order() == Order::Hold => {
            format!("{out_of_range}, but it was told to hold.")
        }
        _ if gap > range && range < unit.radius() => {
            format!("{out_of_range}, which is less than its own radius.")
        }
        _ if gap > range => format!("{out_of_range}, so it closes in."),
        wait if wait > 0.0 => format!("That is in range, and {name} is ready in {wait:.1} s."),
        _ if skill.cost > unit.mana() => {
            format!("That is in range, but {name} costs {} mana.", skill.cost)
        }
        _ => "That is in range.".to_owned(),
    })
}

fn why_no_target(battle: &Battle, sight: Sight, unit: &UnitView) -> Option<String> {
    let (skill, at) = (attack(battle, unit)?, unit.position());
    let enemies =
        battle.units().filter(|it| battle.are_enemies(unit.id(), it.id()) && sight.shows(it.id()));
    let Some(enemy) =
        enemies.min_by(|a, b| a.position().distance(at).total_cmp(&b.position().distance(at)))
    else {
        return Some("It knows of no enemy.".to_owned());
    };
    let targets = battle.world().constant::<Rulebook>()?.profile(unit.character()).targets;
    let (distance, eyes) = (enemy.position().distance(at), sight_of(unit));
    let is_in_view = unit.row().is_flyer()
        || enemy.row().is_flyer()
        || battle.map().sight().is_clear(at, enemy.position())
            && battle.line_of_sight(at, enemy.position());
    let cause = if targets >> enemy.kind() as u32 & 1 == 0 {
        format!(
            "is a {}, which its targets leave out",
            format!("{:?}", enemy.kind()).to_lowercase()
        )
    } else if !skill.reaches.gets_to(enemy.row().is_flyer()) {
        let place = if enemy.row().is_flyer() { "in the air" } else { "on the ground" };
        format!("is {place}, where {} does not reach", skill.name)
    } else if distance > eyes {
        format!("is {distance:.1} cells away, and it sees {eyes:.1}")
    } else if !enemy.is_seen_by(unit.team()) {
        "is hidden from its team".to_owned()
    } else if !is_in_view {
        "is behind a wall, a building or cover".to_owned()
    } else {
        "has come into sight since it last looked".to_owned()
    };
    Some(format!("Its nearest enemy, {}, {cause}.", name_of(battle, enemy.id())))
}

fn hindrance(battle: &Battle, unit: &UnitView) -> Option<String> {
    let (route, motion) =
        (battle.world().get::<Route>(unit.id())?, battle.world().get::<Motion>(unit.id())?);
    let all = [
        (unit.animation().clip == Clip::KnockedBack, "It is being knocked back."),
        (unit.statuses().has(Status::Root), "It is rooted."),
        (route.falls_short(), "No way leads there, so it goes as near as it can."),
        (route.is_on_detour(), "It goes round other units."),
        (route.is_under_way() && motion.is_held_up() && !unit.is_busy(), "Other units hold it up."),
        (unit.statuses().has(Status::Silence), "It is silenced, so it uses only its attack."),
    ];
    all.into_iter().find(|(holds, _)| *holds).map(|(_, sentence)| sentence.to_owned())
}

#[cfg(test)]
mod tests {
    use retick_battle::Loader;

    use super::*;

    /// What is said of the first of two enemies after a third of a second.
    fn said(first: &str, second: &str, apart: u32) -> String {
        let scenario = format!(
            "map = {{ width = 40, height = 9 }}\nteam = [{{ name = 'a' }}, {{ name = 'b' }}]\n\
             spawn = [{{ character = '{first}', team = 'a', at = [4, 4] }},\n\
             {{ character = '{second}', team = 'b', at = [{}, 4] }}]",
            4 + apart
        );
        let mut battle = Loader::new().parse("it.toml", &scenario).unwrap().start().unwrap();
        (0..20).for_each(|_| battle.step(&[]).unwrap());
        let unit = battle.units().find(|unit| unit.team().0 == 0).unwrap();
        of(&battle, Sight::new(&battle, None), &unit).join(" ")
    }

    #[test]
    fn it_names_what_keeps_a_unit_from_striking() {
        let cases = [
            (("soldier", "palisade", 30), "is 30.0 cells away, and it sees 8.0"),
            (("goblin", "spider", 3), "Cave spider #1, is a monster, which its targets leave out"),
            (("soldier", "gryphon", 20), "is in the air, where Strike does not reach"),
            (("soldier", "palisade", 7), "Strike reaches 1.0, so it closes in"),
            (("palisade", "soldier", 7), "It has no attack"),
        ];
        for ((first, second, apart), words) in cases {
            let said = said(first, second, apart);
            assert!(said.contains(words), "{said}");
        }
    }
}
