//! Which marks of a map's file stand for terrain.

use super::TerrainKind;

/// The kind of terrain that each *mark* stands for. In a map of text a mark is a symbol, and in a
/// Tiled map it is the name of a layer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Legend(Vec<(String, String)>);

impl Legend {
    /// The legend of these marks, each with the name of its kind.
    pub fn new<'a>(marks: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self(marks.into_iter().map(|(mark, kind)| (mark.to_owned(), kind.to_owned())).collect())
    }

    /// Each mark with its kind, or else why there are too many.
    pub(super) fn marks(&self) -> Result<&[(String, String)], String> {
        match (self.0.len(), TerrainKind::MOST) {
            (count, most) if count <= most => Ok(&self.0),
            (count, most) => {
                Err(format!("terrain is named for {count} symbols or layers; the limit is {most}"))
            }
        }
    }
}
