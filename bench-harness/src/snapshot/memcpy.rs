//! The floor: one block of as many bytes as a frame, copied into a ring.

use super::{FRAMES, Ring, Scene};

pub(super) struct Memcpy {
    live: Vec<u32>,
    ring: Vec<u32>,
    tick: u32,
    entities: usize,
}

impl Memcpy {
    pub(super) fn new(scene: Scene, bytes: usize) -> Self {
        let live = vec![0; bytes / size_of::<u32>()];
        Self { ring: live.repeat(FRAMES), live, tick: 0, entities: scene.entities }
    }

    fn place(&self) -> std::ops::Range<usize> {
        let start = self.tick as usize % FRAMES * self.live.len();
        start..start + self.live.len()
    }
}

impl Ring for Memcpy {
    fn advance(&mut self, tick: u32) {
        self.tick = tick;
        self.live.fill(tick);
    }

    fn save(&mut self) {
        let place = self.place();
        self.ring[place].copy_from_slice(&self.live);
    }

    fn load(&mut self, tick: u32) {
        self.tick = tick;
        let place = self.place();
        self.live.copy_from_slice(&self.ring[place]);
    }

    fn summary(&mut self) -> u64 {
        self.live.iter().rev().take(self.entities).copied().map(u64::from).sum()
    }
}
