use retick::prelude::*;
use retick_rewind::Trail;

fn filled(until: u64) -> Trail<u64, 7> {
    let mut trail = Trail::new(Ticks::whole(60));
    (0..=until).for_each(|tick| trail.record(Ticks::whole(tick), tick));
    trail
}

#[test]
fn a_trail_stays_bounded_and_always_reaches_its_span() {
    for now in 60..200 {
        let trail = filled(now);
        assert_eq!(trail.len(), 7);
        assert_eq!(trail.at(Ticks::whole(now - 60)), Some(&((now - 60) / 10 * 10)));
    }
}

#[test]
fn a_young_trail_gives_its_oldest_sample_and_an_empty_one_none() {
    let mut trail = Trail::<u64, 7>::new(Ticks::whole(60));
    assert_eq!(trail.at(Ticks::ZERO), None);
    assert_eq!(trail.rewind_to(Ticks::ZERO), None);
    (30..45).for_each(|tick| trail.record(Ticks::whole(tick), tick));
    assert_eq!(trail.at(Ticks::ZERO), Some(&30));
    trail.clear();
    assert!(trail.is_empty());
}

#[test]
fn rewinding_a_trail_forgets_the_later_samples_and_records_on() {
    let mut trail = filled(105);
    assert_eq!(trail.rewind_to(Ticks::whole(65)), Some(60));
    trail.record(Ticks::whole(106), 106);
    assert_eq!(trail.iter().map(|(_, value)| *value).collect::<Vec<_>>(), [40, 50, 60, 106]);
}

#[test]
fn slow_motion_does_not_shorten_a_trail() {
    let mut trail = Trail::<u64, 7>::new(Ticks::whole(60));
    let quarter = Ticks::ONE.raw() / 4;
    (0..=400).for_each(|tick| trail.record(Ticks::from_raw(tick * quarter), tick));
    assert_eq!(trail.at(Ticks::whole(40)), Some(&160));
}

#[test]
fn a_trail_is_part_of_the_checksum() {
    let checksum = |until| {
        let mut world = World::new();
        world.spawn((filled(until),));
        world.checksum()
    };
    assert_eq!(checksum(100), checksum(105));
    assert_ne!(checksum(100), checksum(110));
}
