//! Faults that rollback has had in other engines.

use retick_rewind::{DEFAULT_WINDOW, Delivery, History, Rollback};

use super::bout::*;

#[test]
fn spawns_despawns_and_archetypes_of_an_abandoned_future_leave_no_trace() {
    #[derive(Component)]
    struct Cursed(u8);
    let ids = |battle: &Battle| battle.units().map(|unit| unit.id()).collect::<Vec<_>>();
    let (mut battle, mut undisturbed, mut history) = (stress(100), stress(100), History::new(1));
    for round in 0..40 {
        history.record(battle.world()).unwrap();
        let (now, units) = (battle.world().tick(), ids(&battle));
        let world = battle.world_mut();
        world.despawn(units[round]).unwrap();
        world.insert(units[round + 1], Cursed(1)).unwrap();
        world.spawn(Cursed(2));
        (0..3).for_each(|_| battle.step(&[]).unwrap());
        history.restore(battle.world_mut(), now).unwrap();
        for _ in 0..12 {
            battle.step(&[]).unwrap();
            undisturbed.step(&[]).unwrap();
        }
        assert_eq!(ids(&battle), ids(&undisturbed));
        assert_eq!(battle.world().checksum(), undisturbed.world().checksum());
    }
    assert!(battle.statistics().kills > 0);
}

#[test]
fn a_killed_unit_whose_slot_was_reused_returns_under_its_old_handle_with_every_component() {
    let victim = step_until(&mut stress(100), |_| {}, monster_death);
    let (mut battle, mut history) = (stress(100), History::new(1));
    (0..30).for_each(|_| battle.step(&[]).unwrap());
    history.record(battle.world()).unwrap();
    let describe = |battle: &Battle| {
        let components = battle.world().components(victim).unwrap();
        let value = |name: &str| (name.to_owned(), battle.world().field(victim, name, "").unwrap());
        components.map(|component| value(component.name())).collect::<Vec<_>>()
    };
    let alive = describe(&battle);
    let heir = step_until(
        &mut battle,
        |_| {},
        |battle, _| {
            let mut all = battle.world().query::<Entity>().into_iter();
            all.find(|other| other.index() == victim.index() && *other != victim)
        },
    );
    assert!(battle.unit(victim).is_none());

    history.restore(battle.world_mut(), Tick(30)).unwrap();
    assert!(alive.len() > 5 && !battle.world().contains(heir));
    assert_eq!(describe(&battle), alive);
}

#[test]
fn added_and_changed_give_the_rows_of_a_straight_run_after_a_restore() {
    #[derive(Component)]
    #[retick(track)]
    struct Scars(u32);
    #[derive(Resource, Default, Clone, Debug, PartialEq)]
    struct Seen {
        added: Vec<Entity>,
        changed: Vec<Entity>,
    }
    fn scar(events: EventReader<BattleEvent>, mut all: Query<&mut Scars>, mut new: Commands) {
        for event in &events {
            let BattleEvent::Hit { target, .. } = *event else { continue };
            match all.get_mut(target) {
                Some(mut scars) => scars.0 += 1,
                None => new.insert(target, Scars(1)),
            }
        }
    }
    fn see(
        added: Query<Entity, Added<Scars>>,
        changed: Query<Entity, Changed<Scars>>,
        mut seen: ResMut<Seen>,
    ) {
        *seen = Seen { added: added.iter().collect(), changed: changed.iter().collect() };
    }
    let (mut battle, mut history) = (stress(100), History::new(6));
    battle.world_mut().insert_resource(Seen::default());
    battle.schedule_mut().add("see", see).unwrap();
    battle.schedule_mut().add("scar", scar).unwrap();
    let step = |battle: &mut Battle| {
        battle.step(&[]).unwrap();
        battle.world().resource::<Seen>().unwrap().clone()
    };
    let (mut added, mut changed) = (0, 0);
    for _ in 0..60 {
        let from = battle.world().tick();
        history.record(battle.world()).unwrap();
        let straight: Vec<_> = (0..5).map(|_| step(&mut battle)).collect();
        history.restore(battle.world_mut(), from).unwrap();
        for seen in straight {
            assert_eq!(step(&mut battle), seen);
            (added, changed) = (added + seen.added.len(), changed + seen.changed.len());
        }
    }
    assert!(0 < added && added < changed);
}

#[test]
fn with_a_300_ms_round_trip_no_checksum_raises_an_alarm_and_each_hit_is_heard_once() {
    const TICKS: u64 = 8 * RATE;
    const LATE: u64 = 18;
    let straight = Straight::run(&mut fight("brawl"), TICKS);
    let hits = |events: &mut dyn Iterator<Item = (Tick, BattleEvent)>| {
        let hits = events.filter(|(_, event)| matches!(event, BattleEvent::Hit { .. }));
        let mut hits: Vec<_> = hits.map(|hit| format!("{hit:?}")).collect();
        hits.sort();
        hits
    };
    let expected = hits(&mut straight.events.iter().copied());
    assert!(expected.len() > 3);

    for (window, delivery) in [(DEFAULT_WINDOW, Delivery::Confirmed), (20, Delivery::Predicted)] {
        let mut session = Rollback::new(fight("brawl"), window);
        session.watch::<BattleEvent>(delivery);
        let (mut settled, mut shown, mut withdrawn) = (vec![straight.checksums[0]], Vec::new(), 0);
        for frame in 0..TICKS + LATE {
            // Only this player's inputs are known at once, so the very first guess is wrong.
            if let Some(inputs) = straight.inputs.get(frame as usize) {
                let own = inputs.iter().filter(|input| input.player == ONE).cloned().collect();
                session.predict(Tick(frame), own).unwrap();
            }
            if let Some(arrived) = frame.checked_sub(LATE) {
                session.confirm(straight.inputs[arrived as usize].clone());
            }
            let advanced = session.advance_with(Tick(TICKS.min(frame + 1)), 30, |state| {
                settled.push(state.world().unwrap().checksum());
            });
            advanced.unwrap();
            for notice in session.drain_events::<BattleEvent>() {
                let event = (notice.tick, notice.event);
                if notice.withdrawn {
                    shown.remove(shown.iter().position(|other| *other == event).unwrap());
                    withdrawn += 1;
                } else {
                    shown.push(event);
                }
            }
        }
        assert_eq!(settled, straight.checksums);
        assert_eq!(hits(&mut shown.into_iter()), expected);
        let stats = session.stats();
        assert!(stats.rollbacks > 20 && stats.deepest <= window);
        assert_eq!(stats.stalls > 0, u64::from(window) < LATE);
        assert_eq!(withdrawn > 0, delivery == Delivery::Predicted);
    }
}

#[test]
fn a_hit_simulated_six_times_and_a_hit_that_first_happens_in_a_rollback_are_each_heard_once() {
    let mut battle = fight("brawl");
    let enter = |player| Input {
        player: PlayerId(player),
        action: Action::Enter { name: String::new(), data: Vec::new() },
    };
    battle.step(&[enter(0), enter(1), enter(2)]).unwrap();
    let [striker, victim] = [0, 1].map(|player| battle.hero(PlayerId(player)).unwrap().id());
    let ahead = position(battle.world(), striker) + Vec2::new(2.0, 0.0);
    battle.world_mut().get_mut::<Position>(victim).unwrap().0 = ahead;
    let mut session = Rollback::new(battle, 60);
    session.watch::<BattleEvent>(Delivery::Predicted);
    let mut guess = |tick, inputs| {
        session.predict(Tick(tick), inputs).unwrap();
        let again = session.advance(Tick(60), 60).unwrap().resimulated;
        let notices = session.drain_events::<BattleEvent>();
        let hits = notices.filter(|notice| matches!(notice.event, BattleEvent::Hit { .. }));
        (again, hits.map(|notice| notice.withdrawn).collect::<Vec<_>>())
    };
    assert_eq!(guess(2, Vec::new()), (0, vec![]));
    assert_eq!(guess(2, play(Command::Attack(Target::Ahead))), (58, vec![false]));
    for way in 0..5 {
        let action = Action::Play(Command::Move(Direction(way)));
        assert_eq!(guess(1, vec![Input { player: PlayerId(2), action }]), (59, vec![]));
    }
}
