//! Statuses and their messages, and the guard that every call runs under.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use retick::dynamic::DynamicError;
use retick::{SaveError, ScheduleError, StepError, WorldError};
use retick_battle::{BattleError, LoadError, Problems, Refusal};
use retick_net::HallError;
use retick_rewind::{
    HistoryError, PeerError, ReplayError, RewindError, RollbackError, SessionError,
};
use retick_streaming::StreamError;

use crate::float_mode::with_exact_floats;
use crate::refusals;

/// The level of this header. It rises whenever something is added.
pub const RETICK_API_LEVEL: u32 = 2;

/// `RETICK_OK` or a `RETICK_ERROR_`. Treat one that you do not know as an error.
pub type RetickStatus = i32;

/// The call succeeded.
pub const RETICK_OK: RetickStatus = 0;
/// A pointer that is needed is null.
pub const RETICK_ERROR_NULL: RetickStatus = 1;
/// A number, an id, a constant or a struct's `size` is not allowed.
pub const RETICK_ERROR_ARGUMENT: RetickStatus = 2;
/// A name is unknown, taken, malformed or not UTF-8.
pub const RETICK_ERROR_NAME: RetickStatus = 3;
/// The entity is not alive.
pub const RETICK_ERROR_STALE: RetickStatus = 4;
/// The component, resource, hero or recorded tick is not there.
pub const RETICK_ERROR_MISSING: RetickStatus = 5;
/// The system did not declare this access, or the component does not allow it.
pub const RETICK_ERROR_ACCESS: RetickStatus = 6;
/// Another call on the battle is under way: this one came from a callback or from another thread.
pub const RETICK_ERROR_BUSY: RetickStatus = 7;
/// The call does not fit what the battle is doing, such as a step during a rewind.
pub const RETICK_ERROR_STATE: RetickStatus = 8;
/// A scenario, table, map, save or replay cannot be read, written or used.
pub const RETICK_ERROR_DATA: RetickStatus = 9;
/// A system failed in this step. The battle is now broken.
pub const RETICK_ERROR_SYSTEM: RetickStatus = 10;
/// An earlier step failed. A restore or a load mends the battle.
pub const RETICK_ERROR_BROKEN: RetickStatus = 11;
/// Memory or threads ran short, or the history's budget did.
pub const RETICK_ERROR_RESOURCES: RetickStatus = 12;
/// A bug in the library was caught. Destroy the battle, restore it or load it.
pub const RETICK_ERROR_INTERNAL: RetickStatus = 13;
/// The fight's rules refused an operation. `retick_last_refusal` says why.
pub const RETICK_ERROR_REFUSED: RetickStatus = 14;
/// The hall refused or did not answer, or the match did not take an input.
pub const RETICK_ERROR_NETWORK: RetickStatus = 15;

/// How the message of a seam's failure starts, which tells its unwinding from a panic's.
pub(crate) const SEAM_FAILED: &str = "the seam ";

/// Why a call failed.
#[derive(Debug)]
pub(crate) struct Failure {
    status: RetickStatus,
    message: String,
    /// A `RETICK_REFUSAL_`, or 0.
    refusal: u32,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) fn new(status: RetickStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string(), refusal: 0 }
    }

    pub(crate) fn argument(message: impl Display) -> Self {
        Self::new(RETICK_ERROR_ARGUMENT, message)
    }

    /// A number that is none of the constants that start with `prefix`.
    pub(crate) fn unknown(number: u32, prefix: &str) -> Self {
        Self::argument(format!("{number} is not a `{prefix}` constant that this library knows"))
    }

    /// Says which file it was about.
    pub(crate) fn in_file(self, path: &str) -> Self {
        Self::new(self.status, format!("{}: {}", path.escape_debug(), self.message))
    }

    /// Whether the cause is only that an entity or a component is gone, or that the rules refuse.
    pub(crate) fn is_passed_over(&self) -> bool {
        matches!(self.status, RETICK_ERROR_STALE | RETICK_ERROR_MISSING | RETICK_ERROR_REFUSED)
    }

    /// Ends the step from inside a command or a seam, without the report that a panic prints.
    pub(crate) fn fail_step(self) -> ! {
        std::panic::resume_unwind(Box::new(self.message))
    }

    fn caught(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        if text.starts_with(SEAM_FAILED) {
            return Self::new(RETICK_ERROR_SYSTEM, text);
        }
        Self::new(RETICK_ERROR_INTERNAL, format!("a bug in Retick: {text}"))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// Gives each variant of an error its status. `wraps` lists the variants that hold another error.
macro_rules! statuses {
    ($($Error:ident $(wraps $($Inner:ident)|+)? { $($($Variant:ident)|+ => $status:expr,)* _ => $rest:expr })*) => {$(
        impl From<$Error> for Failure {
            fn from(error: $Error) -> Self {
                match error {
                    $($($Error::$Inner(inner) => inner.into(),)+)?
                    $($($Error::$Variant { .. })|+ => Self::new($status, error),)*
                    _ => Self::new($rest, error),
                }
            }
        }
    )*};
}

statuses! {
    WorldError {
        NoSuchEntity => RETICK_ERROR_STALE,
        MissingComponent => RETICK_ERROR_MISSING,
        NameCollision | UnknownComponent => RETICK_ERROR_NAME,
        Broken => RETICK_ERROR_BROKEN,
        _ => RETICK_ERROR_ARGUMENT
    }
    DynamicError wraps World {
        Undeclared => RETICK_ERROR_ACCESS,
        MissingResource => RETICK_ERROR_MISSING,
        _ => RETICK_ERROR_ARGUMENT
    }
    ScheduleError {
        UnknownSystem | UnknownStage | NameTaken | BadName => RETICK_ERROR_NAME,
        _ => RETICK_ERROR_ARGUMENT
    }
    HistoryError wraps World {
        NotHeld => RETICK_ERROR_MISSING,
        _ => RETICK_ERROR_RESOURCES
    }
    RewindError wraps History {
        Busy => RETICK_ERROR_STATE,
        NothingRecorded => RETICK_ERROR_MISSING,
        _ => RETICK_ERROR_ARGUMENT
    }
    RollbackError wraps Step | History { _ => RETICK_ERROR_INTERNAL }
    StreamError wraps World | History { _ => RETICK_ERROR_DATA }
    HallError {
        Address => RETICK_ERROR_ARGUMENT,
        _ => RETICK_ERROR_NETWORK
    }
    PeerError {
        Damaged | OtherGame => RETICK_ERROR_DATA,
        _ => RETICK_ERROR_ARGUMENT
    }
    SaveError wraps World { _ => RETICK_ERROR_DATA }
    ReplayError wraps Save | Step | History {
        OutOfRange => RETICK_ERROR_MISSING,
        OutOfMemory => RETICK_ERROR_RESOURCES,
        _ => RETICK_ERROR_DATA
    }
}

impl From<StepError> for Failure {
    fn from(error: StepError) -> Self {
        match error {
            StepError::World(inner) => inner.into(),
            // A command that fails unwinds too, and the word would mean nothing in C.
            StepError::Panicked { system, message } => {
                Self::new(RETICK_ERROR_SYSTEM, format!("`{system}` failed: {message}"))
            }
            _ => Self::new(RETICK_ERROR_SYSTEM, error),
        }
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        let refusal = |message| Self::new(RETICK_ERROR_STATE, message);
        match error {
            SessionError::Rewinding => {
                refusal("a rewind is under way; let it end, or call `retick_rewind_stop`")
            }
            SessionError::Replaying => {
                refusal("a replay is open; call `retick_replay_close` to play on")
            }
            SessionError::AlreadyRecording => {
                refusal("a recording has been started; call `retick_replay_finish`")
            }
            SessionError::Step(inner) => inner.into(),
            SessionError::History(inner) => inner.into(),
            SessionError::Rewind(inner) => inner.into(),
            SessionError::Replay(inner) => inner.into(),
            SessionError::Rollback(inner) => inner.into(),
            SessionError::NotSent(_) => Self::new(RETICK_ERROR_NETWORK, error),
            SessionError::Speed(_) => Self::argument(error),
            SessionError::Stopped(_) | SessionError::StateReplay => {
                Self::new(RETICK_ERROR_DATA, error)
            }
            _ => Self::new(RETICK_ERROR_STATE, error),
        }
    }
}

impl From<BattleError> for Failure {
    fn from(error: BattleError) -> Self {
        Self::argument(error)
    }
}

impl From<Refusal> for Failure {
    fn from(reason: Refusal) -> Self {
        Self { refusal: refusals::number(reason), ..Self::new(RETICK_ERROR_REFUSED, reason) }
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Save(inner) => inner.into(),
            _ => Self::new(RETICK_ERROR_DATA, error),
        }
    }
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        Self::new(RETICK_ERROR_DATA, problems)
    }
}

thread_local! {
    /// The last failure on this thread: its status, its message and its refusal.
    static LAST: RefCell<(RetickStatus, CString, u32)> = RefCell::default();
    /// The texts that are lent, and those before them, which may be arguments of the lending call.
    static LENT: RefCell<[[CString; 2]; 2]> = RefCell::default();
}

/// `text` for C, with any NUL in it spelt out.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Texts for C, which last until this is next called on the thread.
pub(crate) fn lend_texts(texts: [&str; 2]) -> [*const c_char; 2] {
    let lend = |lent: &RefCell<[[CString; 2]; 2]>| {
        let [present, former] = &mut *lent.borrow_mut();
        *former = std::mem::replace(present, texts.map(c_string));
        present.each_ref().map(|text| text.as_ptr())
    };
    LENT.try_with(lend).unwrap_or([c"".as_ptr(); 2])
}

/// As [`lend_texts`], for one.
pub(crate) fn lend_text(text: &str) -> *const c_char {
    lend_texts([text, ""])[0]
}

/// Runs the body of a call: with exact floats, with no panic let out, and keeping the message.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> RetickStatus {
    let outcome = with_exact_floats(|| catch_unwind(AssertUnwindSafe(body)));
    let Err(failure) = outcome.unwrap_or_else(|payload| Err(Failure::caught(payload))) else {
        return RETICK_OK;
    };
    // A call from a destructor of the host's may come after this thread's storage is gone.
    _ = LAST.try_with(|last| {
        last.replace((failure.status, c_string(&failure.message), failure.refusal))
    });
    failure.status
}

/// Runs a callback. If it passes on the status of one of its own calls, the message comes too.
pub(crate) fn call_back(callback: impl FnOnce() -> RetickStatus) -> Outcome {
    _ = LAST.try_with(|last| last.borrow_mut().0 = RETICK_OK);
    let status = with_exact_floats(callback);
    if status == RETICK_OK {
        return Ok(());
    }
    let cause = LAST.try_with(|last| {
        let (last, message, _) = &*last.borrow();
        (*last == status).then(|| format!(": {}", message.to_string_lossy()))
    });
    let cause = cause.ok().flatten().unwrap_or_default();
    Err(Failure::new(status, format!("its callback returned {status}{cause}")))
}

/// The message of the last call that failed on this thread, in UTF-8, or "" if none has. It is
/// valid until another fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn retick_last_error() -> *const c_char {
    LAST.try_with(|last| last.borrow().1.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The `RETICK_REFUSAL_` of the last call that failed on this thread, or 0 unless that gave
/// `RETICK_ERROR_REFUSED`.
#[unsafe(no_mangle)]
pub extern "C" fn retick_last_refusal() -> u32 {
    LAST.try_with(|last| last.borrow().2).unwrap_or(0)
}

/// The library's own `RETICK_API_LEVEL`. It has all that any header up to that level declares.
#[unsafe(no_mangle)]
pub extern "C" fn retick_api_level() -> u32 {
    RETICK_API_LEVEL
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("row {} is \0 gone", 7)), RETICK_ERROR_INTERNAL);
        // SAFETY: the message ends in a NUL, and lasts until another call fails on this thread.
        let message = unsafe { CStr::from_ptr(retick_last_error()) };
        assert_eq!(message, c"a bug in Retick: row 7 is \\0 gone");
    }
}
