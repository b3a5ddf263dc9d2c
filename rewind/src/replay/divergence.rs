//! Whether what is shown is what was recorded.

use std::fmt;

use retick::Tick;

/// How a replay from other rules has departed from its recording. It displays as a sentence for
/// the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The earliest tick that is known not to have come out as it was recorded.
    pub tick: Tick,
    /// Whether the replay has keyframes after its start, on which it is put back.
    pub is_corrected: bool,
    /// Each way in which the game's rules differ from the recording's.
    pub differences: Vec<String>,
}

/// The most differences that the sentence names.
const NAMED: usize = 3;

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (named, rest) = self.differences.split_at(self.differences.len().min(NAMED));
        f.write_str("the replay is not exact: it was recorded under other rules")?;
        match rest.len() {
            _ if named.is_empty() => {}
            0 => write!(f, " ({})", named.join("; "))?,
            more => write!(f, " ({}; and {more} more)", named.join("; "))?,
        }
        write!(f, ", and does not match its recording at tick {}. ", self.tick.0)?;
        f.write_str(match self.is_corrected {
            true => "It is put back on each keyframe",
            false => "It has no keyframes, so it cannot be corrected",
        })
    }
}
