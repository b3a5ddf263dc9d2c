use super::stage::*;

const ROWS: &str = "characters owl: kind=tower, health=9, sight=60, attack=jab
    characters kite: kind=hero, health=9, flies=yes";

/// An owl at (5.5, 32.5), and 400 posts east of x = 30.
fn vigil(walls: impl Fn(&mut Stage)) -> Stage {
    let mut stage = Stage::new(ROWS);
    walls(&mut stage);
    stage.put("owl", BLUE, 5.5, 32.5);
    stage.put("post", RED, 45.5, 32.5).count = 400;
    stage
}

fn target(fight: &Fight) -> Option<Entity> {
    fight.world().get::<Mind>(fight.the("owl")).unwrap().target()
}

#[test]
fn a_far_look_finds_the_nearest_enemy_that_no_wall_hides() {
    for gap in [0..0, 31..33, 26..27, 38..40, 10..54] {
        let mut fight =
            vigil(|it| [0..gap.start, gap.end..64].into_iter().for_each(|rows| it.wall(25, rows)))
                .start();
        fight.run(17);
        let eye = fight.at(fight.the("owl"));
        let seen =
            fight.all("post").into_iter().filter(|&it| fight.line_of_sight(eye, fight.at(it)));
        let distance = |unit| fight.at(unit).distance(eye);
        assert_eq!(
            target(&fight).map(distance),
            seen.map(distance).min_by(f32::total_cmp),
            "{gap:?}"
        );
        assert_eq!(target(&fight).is_none(), gap.is_empty());
    }
}

#[test]
fn an_enemy_in_sight_is_noticed_past_a_nearer_crowd_behind_a_ragged_wall() {
    let mut stage = vigil(|it| (18..48).for_each(|y| it.wall(28 + y % 2, y..y + 1)));
    stage.put("post", RED, 50.5, 1.5);
    let mut fight = stage.start();
    let lone = *fight.all("post").last().unwrap();
    fight.until(400, |it| target(it) == Some(lone));
    fight.run(100);
    assert_eq!(target(&fight), Some(lone));
}

#[test]
fn a_far_flyer_is_noticed_over_the_wall_that_hides_a_nearer_crowd() {
    let mut stage = vigil(|it| it.wall(25, 0..64));
    stage.put("kite", RED, 60.5, 32.5);
    let mut fight = stage.start();
    fight.run(17);
    assert_eq!(target(&fight), Some(fight.the("kite")));
}
