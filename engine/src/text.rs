//! Names and other people's text in messages.

use std::fmt::{self, Write};

/// How many candidates are compared in full, so that a file of nothing but mistakes is still
/// reported at once.
const MOST_CANDIDATES: usize = 256;

/// The candidate that is the fewest edits from `name`, ignoring case; the first of those that tie.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_of(name, &mut candidates.into_iter())
}

/// It is not generic, so that it is not compiled again for each caller.
fn nearest_of<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let folded =
        |text: &str| text.chars().take(64).flat_map(char::to_lowercase).collect::<String>();
    let name = folded(name);
    let ranked = candidates.enumerate().map(|(at, other)| {
        let same = |pair: &(u8, u8)| pair.0 == pair.1;
        let shared = name.bytes().zip(other.bytes()).take_while(same).count()
            + name.bytes().rev().zip(other.bytes().rev()).take_while(same).count();
        (std::cmp::Reverse(shared), at, other)
    });
    let mut likely: Vec<_> = ranked.collect();
    if likely.len() > MOST_CANDIDATES {
        likely.select_nth_unstable(MOST_CANDIDATES);
        likely.truncate(MOST_CANDIDATES);
    }
    let edits = |other: &str| strsim::osa_distance(&name, &folded(other));
    likely.into_iter().min_by_key(|&(_, at, other)| (edits(other), at)).map(|(.., other)| other)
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

/// Shows text with an escape, such as `\n`, for each character that [is unprintable](is_unprintable).
/// It suits a name whose exact spelling matters.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match is_unprintable(letter) {
            true => letter.escape_default().fmt(f),
            false => f.write_char(letter),
        })
    }
}
