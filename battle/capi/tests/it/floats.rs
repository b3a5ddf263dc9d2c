//! The host's floating-point mode.

// Only on these can the test flush denormals.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use retick_capi::*;

use crate::host::*;

/// Flushes denormals and rounds toward zero on this thread, and on those that it starts.
fn spoil_the_mode() {
    #[cfg(target_arch = "x86_64")]
    c!(asm!("ldmxcsr [{}]", in(reg) &0xFFC0_u32));
    #[cfg(target_arch = "aarch64")]
    c!(asm!("msr fpcr, {}", in(reg) 0x01C0_0000_u64));
}

fn flushes() -> bool {
    (black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() == 0
}

fn fight() -> u64 {
    let (host, _) = Host::armies();
    host.step(100);
    host.checksum()
}

#[test]
fn the_hosts_mode_changes_no_result_and_is_left_as_it_was() {
    let spoilt = std::thread::spawn(|| {
        spoil_the_mode();
        (flushes(), fight(), flushes())
    });
    assert_eq!(spoilt.join().unwrap(), (true, fight(), true));
}

#[test]
fn callbacks_run_in_the_exact_mode_on_every_thread_whatever_earlier_ones_did() {
    static ON_WORKERS: AtomicU32 = AtomicU32::new(0);
    let host = std::thread::spawn(|| {
        spoil_the_mode();
        let host = Host::new(sized!(RetickConfig, scenario: c"brawl".as_ptr(), threads: 3));
        for name in [c"a", c"b", c"c"] {
            let slow = system(name, &[], |_, _| {
                let is_worker =
                    std::thread::current().name().is_some_and(|it| it.starts_with("retick-"));
                ON_WORKERS.fetch_add(is_worker.into(), SeqCst);
                // Only a system that takes a while is worth a worker.
                std::thread::sleep(Duration::from_millis(2));
                let status = RetickStatus::from(flushes());
                spoil_the_mode();
                status
            });
            host.add(RetickSystem { before: c"statistics".as_ptr(), ..slow });
        }
        (0..2000).take_while(|_| ON_WORKERS.load(SeqCst) < 10).for_each(|_| host.step(1));
    });
    host.join().unwrap();
    assert!(ON_WORKERS.load(SeqCst) >= 10);
}
