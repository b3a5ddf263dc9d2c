//! Suggestions for misspelt names.

/// The candidate that is the fewest edits from `name`, ignoring case.
pub(crate) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let name: String = name.to_lowercase().chars().take(256).collect();
    candidates
        .min_by_key(|candidate| strsim::osa_distance(&name, &candidate.to_lowercase()))
        .map(str::to_owned)
}

/// The end of an error message that offers `nearest`.
pub(crate) fn hint(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; the nearest is `{name}`"))
}
