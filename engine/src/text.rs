//! Names and other people's text in messages.

/// How many candidates are compared in full, so that a file of nothing but mistakes is still
/// reported at once.
const MOST_CANDIDATES: usize = 256;

/// The candidate that is the fewest edits from `name`, ignoring case; the first of those that tie.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let mut likely: Vec<&str> = candidates.into_iter().collect();
    if likely.len() > MOST_CANDIDATES {
        let shared = |other: &str| {
            let same = |pair: &(u8, u8)| pair.0 == pair.1;
            name.bytes().zip(other.bytes()).take_while(same).count()
                + name.bytes().rev().zip(other.bytes().rev()).take_while(same).count()
        };
        likely.sort_by_cached_key(|other| std::cmp::Reverse(shared(other)));
        likely.truncate(MOST_CANDIDATES);
    }
    likely.into_iter().min_by_key(|other| strsim::osa_distance(&name, &other.to_lowercase()))
}

/// Whether a character does more than print: a control character, a line or paragraph separator, or
/// a mark that changes the direction of the text around it.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from a file or another machine, fit for a terminal: each character that
/// [is unprintable](is_unprintable) becomes a space.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}
