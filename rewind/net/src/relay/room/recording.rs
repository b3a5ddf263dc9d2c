//! Reporting what a replay of the match needs: a start, the frames, and the agreed checksums.

use super::{Context, Room, snapshots::Snapshot};
use crate::relay::{
    Report,
    archive::{Footage, Part},
};

/// After this many requests for a first snapshot, the room stops asking just for the replay.
const ATTEMPTS: u32 = 3;

#[derive(Debug)]
pub(super) enum Recording {
    Off,
    /// It begins with the first snapshot accepted.
    Wanted {
        attempts: u32,
    },
    /// The frames before this tick have been reported.
    At(u64),
}

impl Room {
    pub(super) fn capture_for_recording(&mut self, cx: &Context) {
        if let Recording::Wanted { attempts: attempts @ ..ATTEMPTS } = self.recording
            && self.capture.is_none()
        {
            self.begin_capture(cx);
            let attempts = attempts + u32::from(self.capture.is_some());
            self.recording = Recording::Wanted { attempts };
        }
    }

    pub(super) fn begin_recording(&mut self, cx: &mut Context, snapshot: &Snapshot) {
        let tick = snapshot.tick;
        if matches!(self.recording, Recording::Wanted { .. }) && self.frames.reaches(tick) {
            let (terms, snapshot_bytes) = (self.terms.clone(), snapshot.bytes.to_vec());
            self.report(cx, Part::Start { terms, snapshot: snapshot_bytes });
            self.recording = Recording::At(tick);
            self.record_frames(cx, tick, Some(snapshot.checksum));
        }
    }

    /// Reports the frames before `until`, and the checksum of the state that they lead to.
    pub(super) fn record_frames(&mut self, cx: &mut Context, until: u64, checksum: Option<u64>) {
        if let Recording::At(first) = self.recording
            && (first < until || first == until && checksum.is_some())
        {
            let frames = (first..until).filter_map(|tick| self.frames.get(tick));
            let frames = frames.map(<[u8]>::to_vec).collect();
            self.report(cx, Part::Frames { frames, checksum });
            self.recording = Recording::At(until);
        }
    }

    pub(super) fn finish_recording(&mut self, cx: &mut Context) {
        if let Recording::At(_) = self.recording {
            self.record_frames(cx, self.tick(), None);
            self.report(cx, Part::End);
        }
    }

    fn report(&self, cx: &mut Context, part: Part) {
        cx.out.reports.push(Report::Footage(self.id, Footage(part)));
    }
}
