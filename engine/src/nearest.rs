//! Suggestions for misspelt names, as the engine's errors hold them.

/// The candidate that is the fewest edits from `name`, ignoring case.
pub(crate) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    crate::text::nearest(name, candidates).map(str::to_owned)
}

/// The end of an error message that offers `nearest`.
pub(crate) fn hint(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; the nearest is `{name}`"))
}
