//! Keeping the host's floating-point mode out of the simulation.
//!
//! Games often flush denormals to zero, and some change the rounding or unmask exceptions. The mode
//! belongs to a thread, and a new thread may inherit it.

use std::arch::asm;

#[cfg(target_arch = "x86_64")]
mod register {
    use super::asm;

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
        // SAFETY: it reads six bytes of `mode`, and the caller's promise. An x87 exception that was
        // masked when it happened would trap once unmasked, so those are cleared first.
        unsafe {
            asm!("ldmxcsr [{0}]", "fnclex", "fldcw [{0} + 4]", in(reg) &raw const mode, options(nostack));
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use super::asm;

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
        // SAFETY: the caller's promise.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// Puts the thread in `mode`. The write is slow, so it is skipped where it would change nothing.
///
/// # Safety
/// No Rust code does arithmetic on floats while the mode is other than `EXACT`.
unsafe fn switch_to(mode: register::Mode) {
    if (register::read() ^ mode) & register::CONTROL != 0 {
        // SAFETY: the caller's promise.
        unsafe { register::write(mode) }
    }
}

/// Runs `body` in the mode that IEEE 754 sets as the default, and then puts the old one back.
pub(crate) fn with_exact_floats<R>(body: impl FnOnce() -> R) -> R {
    /// The compiler moves arithmetic across a change of mode, but not out of a call.
    #[inline(never)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        std::hint::black_box(std::hint::black_box(body)())
    }

    let before = register::read();
    // SAFETY: this is the mode that Rust assumes.
    unsafe { switch_to(register::EXACT) };
    let result = apart(body);
    // SAFETY: either it was exact before, or all that follows is the return to the host.
    unsafe { switch_to(before) };
    result
}
