//! Keeping the host's floating-point mode out of the simulation.
//!
//! Games often flush denormals to zero, and some change the rounding or unmask exceptions. The mode
//! belongs to a thread, and a new thread may inherit it.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use direct as processor;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use fenv as processor;

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR, and above it the x87 control word. Rust never uses the x87, but a callback's C library
    /// takes its rounding from there.
    pub(super) type Mode = u64;
    /// Every exception masked, rounding to nearest, denormals kept, and the ABI's x87 precision.
    pub(super) const EXACT: Mode = (if cfg!(windows) { 0x027F } else { 0x037F }) << 32 | 0x1F80;
    /// The rest of it only notes which exceptions have happened.
    pub(super) const CONTROL: Mode = !0x3F;

    pub(super) fn read() -> Mode {
        let mut mode = 0;
        // SAFETY: it writes six bytes of `mode`.
        unsafe {
            asm!("stmxcsr [{0}]", "fnstcw [{0} + 4]", in(reg) &raw mut mode, options(nostack))
        };
        mode
    }

    pub(super) unsafe fn write(mode: Mode) {
        // SAFETY: it reads six bytes of `mode`, and the caller does no arithmetic in a mode other
        // than `EXACT`. An x87 exception that was masked when it happened would trap once unmasked,
        // so those are cleared first.
        unsafe {
            asm!("ldmxcsr [{0}]", "fnclex", "fldcw [{0} + 4]", in(reg) &raw const mode, options(nostack));
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub(super) type Mode = u64;
    /// FPCR with no trap, rounding to nearest, denormals kept, and NaNs passed on.
    pub(super) const EXACT: Mode = 0;
    pub(super) const CONTROL: Mode = !0;

    pub(super) fn read() -> Mode {
        let mode;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub(super) unsafe fn write(mode: Mode) {
        // SAFETY: the caller does no arithmetic in a mode other than `EXACT`.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// The way of the processors whose register is known.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod direct {
    use super::register::{CONTROL, EXACT, Mode, read, write};

    /// Puts the thread in the exact mode, and returns the one that it had.
    pub(super) fn enter() -> Mode {
        let before = read();
        // SAFETY: this is the mode that Rust assumes.
        unsafe { switch_to(EXACT) };
        before
    }

    /// The write is slow, so it is skipped where it would change nothing.
    ///
    /// # Safety
    /// No Rust code does arithmetic on floats while the mode is other than `EXACT`.
    pub(super) unsafe fn switch_to(mode: Mode) {
        if (read() ^ mode) & CONTROL != 0 {
            // SAFETY: the caller does no arithmetic in a mode other than `EXACT`.
            unsafe { write(mode) }
        }
    }
}

/// The way of any other processor: C's `<fenv.h>`, which knows rounding and traps. It has no word for
/// flushing denormals, and nor have RISC-V, LoongArch or IBM Z such a mode.
#[cfg(any(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    all(test, target_arch = "x86_64", target_os = "linux")
))]
mod fenv {
    use std::ffi::c_int;

    /// Room for an `fenv_t`, of which the largest known takes 32 bytes.
    #[repr(C, align(16))]
    pub(super) struct Mode([u8; 128]);

    /// Its value on every 64-bit processor that Rust has a target for.
    const FE_TONEAREST: c_int = 0;

    unsafe extern "C" {
        fn feholdexcept(saved: *mut Mode) -> c_int;
        fn fesetround(direction: c_int) -> c_int;
        fn fesetenv(saved: *const Mode) -> c_int;
    }

    /// Masks every trap and rounds to nearest, and returns the mode that the thread had.
    pub(super) fn enter() -> Mode {
        let mut before = Mode([0; 128]);
        // SAFETY: `before` can hold an `fenv_t`, and the new mode is the one that Rust assumes.
        unsafe {
            feholdexcept(&raw mut before);
            fesetround(FE_TONEAREST);
        }
        before
    }

    /// # Safety
    /// No Rust code does arithmetic on floats while the mode is other than the exact one.
    pub(super) unsafe fn switch_to(mode: Mode) {
        // SAFETY: only `enter` makes a `Mode`, and the caller does no arithmetic in an inexact one.
        unsafe { fesetenv(&raw const mode) };
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn the_c_library_rounds_to_nearest_and_gives_the_hosts_mode_back() {
        const FE_TOWARDZERO: c_int = 0xC00;
        #[inline(never)]
        fn third() -> u32 {
            std::hint::black_box(std::hint::black_box(1.0_f32) / 3.0).to_bits()
        }

        // SAFETY: the test has a thread of its own, whose only arithmetic is hidden from the compiler.
        unsafe { fesetround(FE_TOWARDZERO) };
        let (in_the_host, before) = (third(), enter());
        let inside = third();
        // SAFETY: `before` is this test thread's own mode, and the only arithmetic that follows is
        // hidden from the compiler.
        unsafe { switch_to(before) };
        assert_eq!([in_the_host, inside, third()], [0x3EAA_AAAA, 0x3EAA_AAAB, 0x3EAA_AAAA]);
    }
}

/// Runs `body` in the mode that IEEE 754 sets as the default, and then puts the old one back.
pub(crate) fn with_exact_floats<R>(body: impl FnOnce() -> R) -> R {
    /// The compiler moves arithmetic across a change of mode, but not out of a call.
    #[inline(never)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        std::hint::black_box(std::hint::black_box(body)())
    }

    let before = processor::enter();
    let result = apart(body);
    // SAFETY: either it was exact before, or all that follows is the return to the host.
    unsafe { processor::switch_to(before) };
    result
}
