//! 95% confidence intervals.

use serde::Serialize;

const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Interval {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Interval {
    /// Wilson's score interval for a rate, which unlike the normal one also holds near 0 and 1.
    pub(super) fn of_rate(wins: u32, fights: u32) -> Self {
        let (won, all) = (f64::from(wins), f64::from(fights));
        let spread = if fights == 0 { 0.0 } else { won * (all - won) / all };
        let end = |sign: f64| {
            (won + Z * Z / 2.0 + sign * Z * (spread + Z * Z / 4.0).sqrt()) / (all + Z * Z)
        };
        let low = if wins == 0 { 0.0 } else { end(-1.0) };
        Self { low, high: if wins == fights { 1.0 } else { end(1.0) } }
    }

    /// Agresti and Min's interval for the change in a rate between pairs of fights, from the pairs
    /// in which a win was gained and those in which one was lost.
    pub(super) fn of_change(gained: u32, lost: u32, pairs: u32) -> Self {
        let (gained, lost, all) = (f64::from(gained), f64::from(lost), f64::from(pairs) + 2.0);
        let (net, differing) = (gained - lost, gained + lost + 1.0);
        let end = |sign: f64| (net + sign * Z * (differing - net * net / all).sqrt()) / all;
        // With every pair one way, the adjustment must not leave out what was seen.
        let seen = net / f64::from(pairs);
        Self { low: end(-1.0).clamp(-1.0, seen), high: end(1.0).clamp(seen, 1.0) }
    }

    pub(super) fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(Interval { low, high }: Interval) -> [f64; 2] {
        [low, high].map(|end| (end * 1e3).round() / 1e3)
    }

    #[test]
    fn a_rate_of_none_or_all_still_has_an_interval() {
        assert_eq!(rounded(Interval::of_rate(50, 100)), [0.404, 0.596]);
        assert_eq!(rounded(Interval::of_rate(0, 20)), [0.0, 0.161]);
        assert_eq!(rounded(Interval::of_rate(20, 20)), [0.839, 1.0]);
        assert_eq!(rounded(Interval::of_rate(0, 0)), [0.0, 1.0]);
    }

    #[test]
    fn only_the_pairs_that_differ_make_a_change_uncertain() {
        assert_eq!(rounded(Interval::of_change(0, 0, 98)), [-0.02, 0.02]);
        assert!(Interval::of_change(30, 20, 98).contains(0.0));
        assert!(!Interval::of_change(10, 0, 98).contains(0.0));
    }
}
