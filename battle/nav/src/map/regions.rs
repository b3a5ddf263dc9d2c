//! Which open cells can reach which.
//!
//! A diagonal step needs both side cells open, so two cells are connected exactly when straight
//! steps connect them. Whole runs of open cells are labelled at once, which makes labelling a map
//! cheap enough to repeat whenever a building rises or falls.

use super::Bits;

#[derive(Clone, Copy, Debug)]
struct Run {
    start: u16,
    end: u16,
    /// The first run of the same region.
    region: u32,
}

/// The connected regions of a grid.
#[derive(Clone, Debug, Default)]
pub struct Regions {
    runs: Vec<Run>,
    /// Where each row's runs begin, and where the last row's end.
    rows: Vec<u32>,
}

impl Regions {
    /// The regions of open cells that these walls leave.
    pub fn of(walls: &super::Walls) -> Self {
        let mut regions = Self::default();
        regions.label(walls.bits());
        regions
    }

    pub(crate) fn label(&mut self, bits: &Bits) {
        self.runs.clear();
        self.rows.clear();
        let mut above = 0;
        for y in 0..bits.height() {
            let first = self.runs.len();
            self.rows.push(first as u32);
            bits.for_each_run(y, |start, end| {
                let (start, end, region) = (start as u16, end as u16, self.runs.len() as u32);
                self.runs.push(Run { start, end, region });
                while above < first && self.runs[above].start < end {
                    if self.runs[above].end > start {
                        self.join(above as u32, region);
                    }
                    if self.runs[above].end > end {
                        break;
                    }
                    above += 1;
                }
            });
            above = first;
        }
        self.rows.push(self.runs.len() as u32);
        for run in 0..self.runs.len() {
            self.runs[run].region = self.runs[self.runs[run].region as usize].region;
        }
    }

    fn root(&mut self, mut run: u32) -> u32 {
        loop {
            let parent = self.runs[run as usize].region;
            if parent == run {
                return run;
            }
            self.runs[run as usize].region = self.runs[parent as usize].region;
            run = parent;
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.runs[a.max(b) as usize].region = a.min(b);
    }

    fn row(&self, y: i32) -> &[Run] {
        match usize::try_from(y).ok().and_then(|y| self.rows.get(y..y + 2)) {
            Some(ends) => &self.runs[ends[0] as usize..ends[1] as usize],
            None => &[],
        }
    }

    /// The region of a cell, or `None` for a blocked one.
    pub fn at(&self, x: i32, y: i32) -> Option<u32> {
        let row = self.row(y);
        let run = row.get(row.partition_point(|run| i32::from(run.end) <= x))?;
        (i32::from(run.start) <= x).then_some(run.region)
    }

    /// The cell of `region` nearest to `(x, y)`, which is on the grid, and the runs looked at.
    pub(crate) fn nearest(&self, region: u32, x: i32, y: i32) -> ((i32, i32), u32) {
        let (mut best, mut least, mut work) = ((x, y), i32::MAX, 0);
        for rise in 0..self.rows.len() as i32 {
            if rise * rise >= least {
                break;
            }
            for row_y in [y - rise, y + rise] {
                let row = self.row(row_y);
                let (left, right) = row.split_at(row.partition_point(|r| i32::from(r.end) <= x));
                // Returns whether to look further along the row.
                let mut consider = |run: &Run| {
                    work += 1;
                    let column = x.clamp(i32::from(run.start), i32::from(run.end) - 1);
                    let squared = (column - x).pow(2) + rise * rise;
                    if squared < least && run.region == region {
                        (best, least) = ((column, row_y), squared);
                    }
                    squared < least
                };
                left.iter().rev().all(&mut consider);
                right.iter().all(&mut consider);
            }
        }
        (best, work)
    }

    /// `bits`, which these regions label, with all but its largest region blocked.
    pub(crate) fn keep_largest(&self, bits: &Bits) -> Bits {
        let mut cells = vec![0; self.runs.len()];
        for run in &self.runs {
            cells[run.region as usize] += u32::from(run.end - run.start);
        }
        let largest = (0..cells.len()).rev().max_by_key(|&region| cells[region]);
        let mut kept = Bits::blocked(bits.width(), bits.height());
        for y in 0..bits.height() {
            for run in self.row(y).iter().filter(|run| Some(run.region as usize) == largest) {
                kept.fill(run.start.into(), y, (run.end - run.start).into(), 1, false);
            }
        }
        kept
    }
}
