//! Saves that are cut short, corrupt, forged or too large.

use retick::{Entity, SaveError, SaveInfo, diff, digest};

use super::orchard::Orchard;

/// Gives edited bytes a length and a hash that pass.
fn reseal(mut save: Vec<u8>) -> Vec<u8> {
    let length = save.len();
    save[12..20].copy_from_slice(&(length as u64).to_le_bytes());
    let hash = digest(&save[..length - 8]);
    save[length - 8..].copy_from_slice(&hash.to_le_bytes());
    save
}

/// A save that is written from the specification: one resource `R`, and slots that are all retired.
fn forge(retired: &[u32], shape: &[u8], value: &[u8]) -> Vec<u8> {
    let number = |n: usize| (n as u32).to_le_bytes();
    let name = [&number(1)[..], b"R"].concat();
    let slots: Vec<_> = retired.iter().flat_map(|slot| slot.to_le_bytes()).collect();
    let head = [&b"RETICKSV"[..], &number(1), &[0; 8], &[1], &[0; 16], &number(0), &number(0)];
    let tables = [&number(0)[..], &number(retired.len()), &slots, &number(0), &number(1)];
    let resource =
        [&[1][..], &name, &name, &number(1), shape, &number(value.len()), value, &[0; 8]];
    reseal([head.concat(), tables.concat(), resource.concat()].concat())
}

#[test]
fn a_save_that_is_cut_or_has_any_bit_flipped_is_refused_with_the_world_unchanged() {
    let (save, mut orchard) = (Orchard::after(12).save(), Orchard::after(5));
    let before = orchard.save();
    assert!(matches!(orchard.world.load(&[]), Err(SaveError::NotASave)));
    for length in 1..save.len() {
        assert!(matches!(orchard.world.load(&save[..length]), Err(SaveError::Truncated { .. })));
    }
    for bit in 0..8 * save.len() {
        let mut damaged = save.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let error = orchard.world.load(&damaged).unwrap_err();
        assert!(bit < 8 * 20 || error.to_string().contains("hash"), "{error}");
    }
    let longer = orchard.world.load(&[&save[..], b"\n"].concat()).unwrap_err();
    assert_eq!(longer.to_string(), "the save is corrupt: there are bytes after its end");
    assert!(orchard.save() == before);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let mut save = Orchard::after(1).save();
    save[8] = 3;
    let error = SaveInfo::read(&reseal(save)).unwrap_err().to_string();
    assert_eq!(error, "the save is in format 3, and this release of Retick reads up to format 2");
}

#[test]
#[cfg(target_os = "linux")]
fn a_forged_count_anywhere_is_refused_or_harmless_under_a_memory_cap() {
    if std::env::var_os("RETICK_TEST_CAPPED").is_none() {
        let again = super::this_test_again();
        let mut capped = std::process::Command::new("sh");
        capped.args(["-c", "ulimit -d 65536 && exec \"$@\"", "sh"]).arg(again.get_program());
        return super::expect_pass(capped.args(again.get_args()).env("RETICK_TEST_CAPPED", "1"));
    }
    let (save, mut orchard) = (Orchard::after(12).save(), Orchard::empty());
    let (mut accepted, mut refused) = (0, 0);
    for (at, word) in (20..save.len() - 12).flat_map(|at| [(at, u32::MAX), (at, 1 << 15), (at, 0)])
    {
        let mut forged = save.clone();
        forged[at..at + 4].copy_from_slice(&word.to_le_bytes());
        let (forged, before) = (reseal(forged), orchard.world.checksum());
        let compared = diff(&save, &forged, 5);
        if orchard.world.load(&forged).is_ok() {
            let entities: Vec<_> = orchard.world.query::<Entity>().iter().collect();
            assert!(compared.is_ok() && entities.iter().all(|&e| orchard.world.contains(e)));
            accepted += 1;
        } else {
            assert_eq!(orchard.world.checksum(), before);
            refused += 1;
        }
    }
    assert!(accepted > 100 && refused > 100);
}

#[test]
fn endless_and_deep_types_are_refused_at_their_limits() {
    let limit = |shape: &[u8], value: &[u8]| {
        let save = forge(&[], shape, value);
        diff(&save, &save, 1)
            .err()
            .map(|error| error.to_string().replace("the save is too large: ", ""))
    };
    let options = |levels: usize| [vec![32; levels - 1], vec![1]].concat();
    assert_eq!(limit(&options(64), &[0]), None);
    assert_eq!(limit(&options(65), &[0]).unwrap(), "the limit is 64 levels in a type");
    assert_eq!(limit(&options(1_000_000), &[0]).unwrap(), "the limit is 64 levels in a type");

    let (array, nothing) = ([33, 255, 255, 255, 255], [36, 0, 0, 0, 0]);
    let endless = limit(&[array, array, nothing].concat(), &[]);
    assert_eq!(endless.unwrap(), "the limit is 64 values for each byte");
    assert!(limit(&[36, 255, 255, 255, 255], &[]).unwrap().contains("fields and variants"));

    let mut huge = forge(&[], &[1], &[0]);
    huge[12..20].copy_from_slice(&(SaveInfo::MAX_BYTES + 1).to_le_bytes());
    assert!(matches!(SaveInfo::read(&huge), Err(SaveError::TooLarge { what: "bytes", .. })));
}

#[test]
fn retired_slots_stay_retired_and_no_slot_can_be_invented_or_shared() {
    #[derive(retick::Resource)]
    struct R;

    let (mut world, nothing) = (retick::World::new(), [36, 0, 0, 0, 0]);
    world.register_resource::<R>().unwrap();
    let save = forge(&[0, 1], &nothing, &[]);
    world.load(&save).unwrap();
    assert_eq!(world.save().unwrap(), save);
    assert_eq!(world.spawn(()).index(), 2);
    for (retired, why) in [([0, u32::MAX], "does not exist"), ([1, 1], "slot 1 is used twice")] {
        let error = world.load(&forge(&retired, &nothing, &[])).unwrap_err();
        assert!(error.to_string().contains(why), "{error}");
    }
}

#[test]
fn names_from_a_file_cannot_steer_a_terminal() {
    let save = forge(&[], &[1], &[0]);
    let forged = reseal(
        save.iter().enumerate().map(|(at, &b)| if at > 0 && b == b'R' { 27 } else { b }).collect(),
    );
    let error = retick::World::new().load(&forged).unwrap_err().to_string();
    let difference = diff(&forged, &save, 1).unwrap()[0].to_string();
    assert!(
        error.contains("`\\u{1b}`") && difference.contains("`\\u{1b}`"),
        "{error} {difference}"
    );
}
