use super::stage::*;

/// Two red posts and a blue `victim`, all far apart.
fn trio(rows: &str) -> (Fight, [Entity; 2], Entity) {
    let mut stage = Stage::new(rows);
    stage.put("post", RED, 5.5, 5.5);
    stage.put("post", RED, 5.5, 50.5);
    stage.put(
        if rows.contains("characters victim") { "victim" } else { "dummy" },
        BLUE,
        30.5,
        30.5,
    );
    let fight = stage.start();
    let (posts, victim) = (fight.all("post"), fight.units().of_team(BLUE).next().unwrap().id());
    (fight, [posts[0], posts[1]], victim)
}

const STING: &str = "effects sting: type=damage, amount=3\n";

#[test]
fn modifiers_go_flat_then_percent_then_override_on_the_base_then_on_the_current_value() {
    let (mut fight, [post, _], victim) = trio(
        "buffs a: duration=1, modifiers=power +50% | base power +100%
        buffs b: duration=1, modifiers=power +6 | base power +2 | power +25%
        buffs c: duration=0.5, modifiers=base power = 2
        buffs d: duration=0.25, modifiers=power = 7
        buffs e: duration=0.1, modifiers=power = 99",
    );
    ["a", "b", "c", "d", "e"].into_iter().for_each(|buff| fight.buff(post, victim, buff));
    let powers = [1, 7, 16, 31, 60, 61].map(|step| {
        fight.run_to(step);
        fight.view(victim).stats().power
    });
    // The latest override; the other; (2 + 6) × 1.75; ((10 + 2) × 2 + 6) × 1.75 = 52.5; the row's.
    assert_eq!(powers, [99, 7, 14, 53, 53, 10]);
}

#[test]
fn a_change_of_full_health_keeps_the_share_that_is_left() {
    let (mut fight, [post, _], victim) = trio("buffs giant: duration=1, modifiers=health +100%");
    fight.hurt(post, victim, 400);
    fight.buff(post, victim, "giant");
    fight.run(1);
    assert_eq!((fight.health(victim), fight.view(victim).health().max), (1200, 2000));
    fight.run(60);
    assert_eq!((fight.health(victim), fight.view(victim).health().max), (600, 1000));
}

#[test]
fn a_timed_buff_pulses_to_its_last_moment_and_a_permanent_one_stays() {
    let rows = "buffs burn: duration=1, period=0.5, pulse=sting\n buffs mark: duration=permanent";
    let (mut fight, [post, _], victim) = trio(&format!("{STING}{rows}"));
    fight.buff(post, victim, "burn");
    fight.buff(post, victim, "mark");
    fight.run(600);
    assert_eq!(fight.hits(victim), [(31, 3), (61, 3)]);
    assert_eq!(fight.steps(|it| matches!(it, Happened::BuffEnded { .. })), [61]);
    assert_eq!(fight.buffs(victim), [("mark", 1)]);
}

#[test]
fn a_poison_reapplied_within_its_period_still_pulses_unless_the_period_resets() {
    for (resets, pulses) in [("no", vec![(181, 3), (361, 3), (541, 3)]), ("yes", vec![])] {
        let row =
            format!("buffs poison: duration=9, period=3, pulse=sting, refresh_period={resets}");
        let (mut fight, [post, _], victim) = trio(&format!("{STING}{row}"));
        for _ in 0..5 {
            fight.buff(post, victim, "poison");
            fight.run(120);
        }
        assert_eq!(fight.hits(victim), pulses);
    }
}

#[test]
fn a_new_application_restarts_the_duration_only_if_the_row_says_so() {
    for (restarts, end) in [("yes", 91), ("no", 61)] {
        let (mut fight, [post, _], victim) =
            trio(&format!("buffs mark: duration=1, refresh_duration={restarts}"));
        for _ in 0..2 {
            fight.buff(post, victim, "mark");
            fight.run(30);
        }
        fight.run(60);
        assert_eq!(fight.steps(|it| matches!(it, Happened::BuffEnded { .. })), [end]);
    }
}

#[test]
fn stacks_pile_by_target_or_by_source_up_to_their_cap() {
    let rows = "buffs shared: duration=9, max_stacks=3, period=1, pulse=sting
        buffs own: duration=9, max_stacks=2, stacking=source, modifiers=power +1";
    let (mut fight, [first, second], victim) = trio(&format!("{STING}{rows}"));
    for source in [first, first, first, second] {
        fight.buff(source, victim, "shared");
        fight.buff(source, victim, "own");
    }
    fight.run(61);
    assert_eq!(fight.buffs(victim), [("shared", 3), ("own", 2), ("own", 1)]);
    assert_eq!((fight.hits(victim), fight.view(victim).stats().power), (vec![(61, 9)], 13));
}

#[test]
fn tags_give_immunity_and_choose_what_a_dispel_takes_oldest_first() {
    let (mut fight, [post, _], victim) = trio(
        "buffs fire: duration=9, tags=flame
        buffs hex: duration=9, tags=curse
        buffs jinx: duration=9, tags=curse
        buffs ward: duration=9, immune=curse
        effects lift: type=dispel, tags=curse, count=1
        characters victim: kind=monster, health=9, immune=flame",
    );
    ["fire", "hex", "jinx", "ward"].into_iter().for_each(|buff| fight.buff(post, victim, buff));
    fight.run(1);
    assert_eq!(fight.buffs(victim), [("hex", 1), ("jinx", 1), ("ward", 1)]);
    fight.apply(post, victim, "lift");
    fight.run(1);
    fight.buff(post, victim, "hex");
    fight.run(1);
    assert_eq!(fight.buffs(victim), [("jinx", 1), ("ward", 1)]);
}

#[test]
fn the_invulnerable_take_no_damage_and_no_knockback() {
    let (mut fight, [post, _], victim) = trio(
        "buffs ward: duration=1, statuses=invulnerable
        effects shove: type=knockback, distance=3, speed=9",
    );
    fight.buff(post, victim, "ward");
    fight.run(1);
    fight.hurt(post, victim, 50);
    fight.apply(post, victim, "shove");
    fight.run(60);
    assert_eq!((fight.health(victim), fight.at(victim)), (1000, Vec2::new(30.5, 30.5)));
    fight.hurt(post, victim, 50);
    fight.run(1);
    assert_eq!(fight.health(victim), 950);
}

#[test]
fn stun_root_slow_and_silence_each_take_away_their_own_part() {
    let attack = Command::Attack(Target::Ahead);
    for (buffs, walked, attacking, casting) in [
        (&[][..], 3.0, None, None),
        (&["stun"], 0.0, Some(Refusal::Busy), Some(Refusal::Busy)),
        (&["root"], 0.0, None, None),
        (&["silence"], 3.0, None, Some(Refusal::Silenced)),
        (&["chill", "frost"], 1.5, None, None),
    ] {
        let mut stage = Stage::new(
            "buffs stun: duration=9, statuses=stun
            buffs root: duration=9, statuses=root
            buffs silence: duration=9, statuses=silence
            buffs chill: duration=9, slow=0.25
            buffs frost: duration=9, slow=0.5
            skills wave: aim=self
            characters knight: kind=hero, health=9, speed=6, attack=wave, skills=wave",
        );
        stage.seat("knight", 5.5, 5.5);
        let mut fight = stage.start();
        let knight = fight.the("knight");
        buffs.iter().for_each(|buff| fight.buff(knight, knight, buff));
        fight.send(Command::Move(EAST));
        fight.run(29);
        assert_near(fight.at(knight), 5.5 + walked, 5.5);
        assert_eq!(
            (fight.send(attack.clone()), fight.cast(0, Target::Ahead)),
            (attacking, casting)
        );
    }
}

#[test]
fn an_aura_holds_while_an_ally_is_near_and_never_stacks_up() {
    let mut stage = Stage::new(
        "buffs bold: duration=99, modifiers=power +5, max_stacks=9
        buffs drums: duration=permanent, aura=bold, aura_radius=3
        characters drummer: kind=hero, health=9, buffs=drums",
    );
    stage.put("drummer", RED, 10.5, 10.5);
    for (team, x) in [(RED, 13.4), (RED, 7.4), (BLUE, 11.5)] {
        stage.put("dummy", team, x, 10.5);
    }
    let mut fight = stage.start();
    let powers = |fight: &Fight| -> Vec<_> {
        fight.all("dummy").iter().map(|&it| fight.view(it).stats().power).collect()
    };
    fight.run(16);
    for _ in 0..100 {
        fight.run(1);
        assert_eq!(powers(&fight), [15, 10, 10]);
    }
    fight.teleport(fight.the("drummer"), 40.5, 40.5);
    fight.run(24);
    assert_eq!(powers(&fight), [10, 10, 10]);
}

#[test]
fn thorns_against_thorns_fire_once() {
    let rows = "buffs thorns: duration=permanent, on_hurt=sting, on_hit=sting";
    let (mut fight, [post, _], victim) = trio(&format!("{STING}{rows}"));
    fight.buff(post, post, "thorns");
    fight.buff(victim, victim, "thorns");
    fight.run(1);
    fight.hurt(post, victim, 10);
    fight.run(60);
    assert_eq!((fight.hits(victim), fight.hits(post)), (vec![(2, 10), (2, 3)], vec![(2, 3)]));
}

#[test]
fn death_triggers_fire_once_each_and_buffs_end_with_their_bearer() {
    let (mut fight, [post, _], victim) = trio(
        "effects doom: type=damage, amount=5000
        effects split: type=summon, character=dummy, count=2
        buffs spite: duration=permanent, on_death=doom|split
        characters victim: kind=monster, health=9, buffs=spite",
    );
    fight.buff(post, post, "spite");
    fight.run(1);
    fight.hurt(post, victim, 9);
    fight.run(1);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Died { .. })), [2, 2]);
    assert_eq!((fight.buffs(post), fight.buffs(victim)), (vec![], vec![]));
    let near = |x, y, team| fight.units().within(Vec2::new(x, y), 1.0).of_team(team).count();
    assert_eq!((near(30.5, 30.5, BLUE), near(5.5, 5.5, RED)), (2, 2));
}

#[test]
fn a_poison_outlives_its_source_and_ends_with_a_despawned_bearer() {
    let row = "buffs poison: duration=permanent, period=1, pulse=hit";
    let (mut fight, [post, _], victim) = trio(row);
    fight.buff(post, victim, "poison");
    fight.run(1);
    fight.world_mut().despawn(post).unwrap();
    fight.run(60);
    assert_eq!(fight.hits(victim), [(61, 10)]);
    fight.world_mut().despawn(victim).unwrap();
    fight.run(16);
    assert_eq!(fight.world().resource::<Buffs>().unwrap().on(victim).count(), 0);
}

#[test]
fn health_and_mana_end_where_they_began_after_their_full_amounts_change() {
    for change in ["+7", "+15%", "-90%", "-100%", "+1000000"] {
        for left in [1, 55, 99, 100] {
            let mut stage = Stage::new(&format!(
                "buffs swell: duration=0.03, modifiers=health {change}|mana {change}
                skills waste: aim=self, cost={}, effects=hit
                characters monk: kind=hero, health=100, mana=100, power=0, skills=waste",
                100 - left
            ));
            stage.seat("monk", 5.5, 5.5);
            let mut fight = stage.start();
            let monk = fight.the("monk");
            fight.hurt(monk, monk, 100 - left);
            fight.cast(0, Target::Ahead);
            for _ in 0..10 {
                fight.buff(monk, monk, "swell");
                fight.run(1);
                assert_ne!(fight.view(monk).health().max, 100);
                fight.run(3);
                assert_eq!((fight.health(monk), fight.view(monk).mana()), (left, left), "{change}");
            }
        }
    }
}

#[test]
fn a_recall_brings_back_the_share_of_health_whatever_the_full_health_was() {
    for (change, wound) in [("-90%", 0), ("-90%", 45), ("+900%", 45)] {
        let mut stage = Stage::new(&format!(
            "effects back: type=recall, seconds=1.5
            buffs odd: duration=1, modifiers=health {change}
            skills undo: aim=self, effects=back
            characters monk: kind=hero, health=100, skills=undo"
        ));
        stage.seat("monk", 5.5, 5.5);
        let mut fight = stage.start();
        let monk = fight.the("monk");
        fight.world_mut().get_mut::<Health>(monk).unwrap().current -= wound;
        fight.buff(monk, monk, "odd");
        fight.run(120);
        fight.hurt(monk, monk, 20);
        fight.cast(0, Target::Ahead);
        fight.run(3);
        assert_eq!(fight.steps(|it| matches!(it, Happened::Recalled { .. })).len(), 1);
        assert_eq!(fight.health(monk), 100 - wound, "{change}");
    }
}
