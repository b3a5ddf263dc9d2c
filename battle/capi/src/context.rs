//! What a callback's calls reach while its system runs.

use retick::dynamic::View;
use retick::prelude::*;
use retick_battle::crowd::SpatialIndex;
use retick_battle::map::Footprint;
use retick_battle::{BattleEvent, Effects, Inputs, Rulebook, Sites};

use crate::catalog::Catalog;
use crate::status::{Failure, RETICK_ERROR_ACCESS};

/// What one run of a system has at hand.
pub(crate) struct SystemContext<'w> {
    pub(crate) view: View<'w>,
    pub(crate) catalog: &'w Catalog,
    pub(crate) commands: Commands<'w>,
    pub(crate) tick: Tick,
    pub(crate) time: Res<'w, Time>,
    pub(crate) random: Random,
    pub(crate) sites: Sites<'w>,
    pub(crate) book: Const<'w, Rulebook>,
    pub(crate) footprints: Query<'w, &'static Footprint>,
    /// With how many have been looked at.
    pub(crate) inputs: (Cache<'w, Inputs>, usize),
    /// With how many have been taken.
    pub(crate) events: Option<(EventReader<'w, BattleEvent>, usize)>,
    pub(crate) effects: Option<ResMut<'w, Effects>>,
    pub(crate) index: Option<&'w SpatialIndex>,
}

pub(crate) fn undeclared(flag: &str) -> Failure {
    Failure::new(RETICK_ERROR_ACCESS, format!("the system did not declare `{flag}`"))
}
