//! The limits on what reading one map may cost. A small file can ask for a great deal, through
//! packed tiles, large shapes or templates.

/// A step is about the work of decoding one tile. This is some eight full layers of the largest map.
const MAX_STEPS: usize = 1 << 27;
/// All the objects, with the text that each takes from its template and its tile.
const MAX_KEPT_MIB: usize = 64;

#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
    bytes: usize,
}

impl Budget {
    pub(super) fn work(&mut self, steps: usize) -> Result<(), String> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        Err(format!(
            "the map is past the limit of {MAX_STEPS} steps of work to read; use fewer layers of \
             walls, or fewer or simpler shapes and templates"
        ))
    }

    pub(super) fn keep(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes <= MAX_KEPT_MIB << 20 {
            return Ok(());
        }
        Err(format!(
            "the objects are past the limit of {MAX_KEPT_MIB} MiB, in which the properties of a \
             template or a tile count once for each use"
        ))
    }
}
