//! Damage and healing as numbers over the map.
//!
//! The screen is cut into patches that are each large enough for two numbers. All that lands on a
//! patch within one beat of game time is added up, so a crowd never piles numbers on each other.

use std::collections::BTreeMap;

use retick_battle::math::Vec2;

/// The size of a patch, and of the widest number, in points.
const PATCH: Vec2 = Vec2::new(72.0, 44.0);
const TEXT: Vec2 = Vec2::new(46.0, 17.0);
/// How far above its unit a number starts, in cells.
const LIFT: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Damage,
    Healing,
    /// Damage to the player's hero, which is never added to that of others.
    Wound,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub(super) sort: Sort,
    /// Where it landed. After merging, the middle of the foot of its text.
    pub(super) at: Vec2,
    pub(super) amount: i64,
    pub(super) is_critical: bool,
    pub(super) beat: u64,
    /// The share of its life that it has had.
    pub(super) age: f32,
}

impl Number {
    pub(super) fn text(&self) -> String {
        let amount = match self.amount {
            ..10_000 => self.amount.to_string(),
            10_000..1_000_000 => format!("{}k", self.amount / 1000),
            1_000_000..1_000_000_000 => format!("{}M", self.amount / 1_000_000),
            _ => format!("{}G", self.amount / 1_000_000_000),
        };
        let (sign, mark) = (
            if self.sort == Sort::Healing { "+" } else { "" },
            if self.is_critical { "!" } else { "" },
        );
        format!("{sign}{amount}{mark}")
    }
}

/// Takes single hits, newest first. Of each patch it keeps the sums of the latest beat.
pub(super) fn merge(hits: impl Iterator<Item = Number>, zoom: f32) -> impl Iterator<Item = Number> {
    let mut patches = BTreeMap::<_, Number>::new();
    for hit in hits {
        let at = (hit.at - Vec2::Y * LIFT) * zoom;
        let patch = [at.x / PATCH.x, at.y / PATCH.y].map(|along| along.floor() as i32);
        let key = (hit.sort, Some(patch).filter(|_| hit.sort != Sort::Wound));
        let sum = patches.entry(key).or_insert(Number { amount: 0, ..hit });
        if sum.beat == hit.beat {
            // It stays where the beat's first hit landed, so that it does not hop about as it grows.
            (sum.at, sum.amount) = (at, sum.amount + hit.amount);
            sum.is_critical |= hit.is_critical;
        }
    }
    patches.into_iter().map(move |((sort, patch), sum)| {
        let at = patch.map_or(sum.at, |[column, row]| {
            let corner = Vec2::new(column as f32 * PATCH.x, row as f32 * PATCH.y);
            let foot = if sort == Sort::Healing { PATCH.y } else { 0.5 * PATCH.y };
            let x = (sum.at.x - corner.x).clamp(0.5 * TEXT.x, PATCH.x - 0.5 * TEXT.x);
            corner + Vec2::new(x, foot)
        });
        Number { at: (at - Vec2::Y * (sum.age * (0.5 * PATCH.y - TEXT.y))) / zoom, ..sum }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_of_a_crowd_lose_no_damage_and_never_overlap() {
        let hits = (0..4000_u16).map(|hit| Number {
            sort: if hit % 7 == 0 { Sort::Healing } else { Sort::Damage },
            at: Vec2::new(f32::from(hit % 61), f32::from(hit % 59)) * 0.3,
            amount: 3,
            is_critical: false,
            beat: 5,
            age: f32::from(hit % 10) / 10.0,
        });
        let (zoom, older) = (20.0, hits.clone().map(|hit| Number { beat: 4, ..hit }));
        let numbers: Vec<Number> = merge(hits.chain(older), zoom).collect();
        assert_eq!(numbers.iter().map(|number| number.amount).sum::<i64>(), 12_000);
        for (at, a) in numbers.iter().enumerate() {
            for apart in numbers[..at].iter().map(|b| (a.at - b.at) * zoom) {
                assert!(apart.x.abs() > TEXT.x - 0.1 || apart.y.abs() > TEXT.y - 0.1, "{a:?}");
            }
        }
    }
}
