//! The workloads that are held against plain `Vec`s.

use rayon::prelude::*;

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

/// Never inlined, so that both sides run the same machine code.
#[inline(never)]
pub(super) fn advance_flat(positions: &mut [Position], velocities: &[Velocity]) {
    let velocities: &[f32] = bytemuck::cast_slice(velocities);
    let positions: &mut [f32] = bytemuck::cast_slice_mut(positions);
    positions.iter_mut().zip(velocities).for_each(|(position, velocity)| *position += velocity);
}

pub(super) fn side(workload: Workload) -> Option<Side<'static>> {
    let (transforms, mut positions, _, velocities): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        bodies().collect();
    let sum = |positions: &[Position]| summary(positions.iter().map(|position| position.0[0]));
    Some(match workload {
        Workload::Slices => Side::new("Vec", move || {
            (timed(|| advance_flat(&mut positions, &velocities)), sum(&positions))
        }),
        Workload::HeavyLoop => Side::new("Vec", move || {
            let rows = transforms.par_iter().zip(&mut positions);
            let took = timed(|| POOL.install(|| rows.for_each(|(t, position)| toil(t, position))));
            (took, sum(&positions))
        }),
        _ => return None,
    })
}
