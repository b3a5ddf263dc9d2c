//! Many fights of one scenario, and what they show.

mod html;
mod intervals;
mod series;
mod spreadsheet;
mod study;
mod summary;
mod text;
mod variation;
mod vary;

pub(crate) use html::page;
pub(crate) use series::Plan;
pub(crate) use spreadsheet::csv;
pub(crate) use study::Question;
pub(crate) use vary::Vary;
