//! What the verifier says of systems that break the laws.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use retick_rewind::{Verifier, VerifyError};

use super::bout::*;

#[test]
fn verify_names_the_tick_system_entity_and_field_of_a_system_that_keeps_state_of_its_own() {
    let (mut battle, calls) = (stress(100), AtomicI32::new(0));
    let victim = battle.units().next().unwrap().id();
    let cheat = move |mut health: Query<&mut Health>, tick: Tick| {
        if tick >= Tick(20) {
            health.get_mut(victim).unwrap().current = 77 + calls.fetch_add(1, Relaxed);
        }
    };
    battle.schedule_mut().add_after("effects", "cheat", cheat).unwrap();
    let mut verifier = Verifier::new(8);
    let outcome = (0..40).try_for_each(|_| verifier.step(&mut battle, &[]).map(drop));
    let Err(VerifyError::Mismatch(found)) = outcome else { panic!("{outcome:?}") };
    assert_eq!((found.tick(), found.system()), (Tick(21), Some("cheat")));
    let report = found.to_string();
    for part in ["tick 21", "`cheat`", &victim.to_string(), "Health.current", "77", "78"] {
        assert!(report.contains(part), "{part} is not in: {report}");
    }
}
