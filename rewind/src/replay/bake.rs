//! Turning an input replay into a state replay, which no later rule can change.

use std::path::Path;

use super::error::ReplayError;
use super::header::{ReplayHeader, ReplayKind};
use super::output::Unfinished;
use super::player::Player;
use super::reader::NOT_EXACT;
use super::recorder::Recording;
use super::writer::ReplayWriter;
use crate::game::{Game, rules_of};

impl<G: Game> Player<G> {
    /// Plays from the first tick to the last, and writes what `recording` chooses of each as a
    /// state replay. `on_tick` is called after each. The new file keeps this one's metadata, unless
    /// `recording` has its own, and says so if the playing was not [exact](Self::is_exact).
    ///
    /// # Errors
    /// If `recording` is not a [`Recording::state`], a tick cannot be played, or the file cannot be
    /// written. No file is then made or changed.
    pub fn bake(
        &mut self,
        path: impl AsRef<Path>,
        recording: &Recording,
        mut on_tick: impl FnMut(&Self),
    ) -> Result<(), ReplayError> {
        if recording.kind != ReplayKind::State {
            return Err(ReplayError::NotState);
        }
        let (start, played) = (self.replay().start(), self.replay().header());
        let metadata = match recording.metadata.as_str() {
            "" => played.metadata(),
            own => own,
        };
        let header = ReplayHeader::new(rules_of(self.game()), played.tick_rate())
            .with_metadata(metadata)
            .with_content(recording.content(self.game())?);
        self.seek(start)?;
        let opening = (&header, start, recording.save(self.world())?);
        let mut writer = ReplayWriter::of_kind(
            ReplayKind::State,
            path.as_ref(),
            Unfinished::Discarded,
            opening,
        )?;
        while self.tick() < self.replay().end() {
            self.next_tick()?;
            writer.push_frame(recording.save(self.world())?)?;
            on_tick(self);
        }
        writer.close(if self.is_exact() { "" } else { NOT_EXACT })
    }
}
