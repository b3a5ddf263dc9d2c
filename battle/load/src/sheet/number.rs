//! Numbers as people write them, with no guess where two readings are possible.

use crate::problem::quoted;

/// The decimal mark of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Point,
    Comma,
    /// Both are in use, or it is unknown which, so `1.250` and `1,250` could each mean two things.
    Mixed,
}

/// Rounds to the 15 digits that a spreadsheet shows and writes to CSV, so that a workbook's
/// `0.30000000000000004` is the same number as the `0.3` exported from it.
pub(super) fn as_displayed(number: f64) -> f64 {
    // Adding zero turns -0 into 0, which would otherwise change a digest.
    format!("{number:.14e}").parse().unwrap_or(number) + 0.0
}

/// What some cells show of how numbers are written on their sheet.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    point: bool,
    comma: bool,
    /// Some cell is like `2.000`.
    round_thousands: bool,
}

impl Evidence {
    /// Adds what a cell shows, if it is a number.
    pub(crate) fn with(mut self, text: &str) -> Self {
        let Some(at) = text.rfind(['.', ',']).filter(|_| text.len() < 32) else { return self };
        let mark = &text[at..=at];
        if Notation::Mixed.real(text).is_err() {
            self.round_thousands |= is_round_thousands(text);
        } else if text.matches(mark).count() == 1 {
            *if mark == "." { &mut self.point } else { &mut self.comma } = true;
        }
        self
    }

    /// The notation shown by the cells that can be read in one way only, or else the one that is
    /// usual with this separator.
    pub(crate) fn notation(self, separator: Option<u8>) -> Notation {
        match (self.point, self.comma) {
            (true, true) => Notation::Mixed,
            (true, false) => Notation::Point,
            (false, true) => Notation::Comma,
            // Custom alone is too weak a reason to read `2.000` as 2, or as 2000.
            (false, false) if self.round_thousands && separator != Some(b',') => Notation::Mixed,
            (false, false) if separator == Some(b';') => Notation::Comma,
            (false, false) => Notation::Point,
        }
    }
}

/// Whether a text is like `2,000` or `2.000`.
fn is_round_thousands(text: &str) -> bool {
    let ascii: String = text.chars().map(to_ascii).collect();
    ascii.ends_with("000") && is_grouped(ascii.trim_start_matches(['-', '+']))
}

impl Notation {
    /// A finite number. A percent sign divides by 100.
    pub(crate) fn real(self, text: &str) -> Result<f64, String> {
        self.parse(text, false)
    }

    /// A number with no fraction, which may be written with thousands separators.
    pub(crate) fn whole(self, text: &str) -> Result<f64, String> {
        match self.parse(text, true)? {
            number if number.fract() == 0.0 && !text.ends_with(['%', '％']) => Ok(number),
            _ => Err(format!("{} is not a whole number", quoted(text))),
        }
    }

    fn parse(self, text: &str, whole: bool) -> Result<f64, String> {
        let not_a_number = || format!("{} is not a number", quoted(text));
        let ascii: String = text.chars().map(to_ascii).collect();
        let (rest, shift) = ascii.strip_suffix('%').map_or((&*ascii, 0), |r| (r.trim_end(), -2));
        let (rest, exponent) = match rest.split_once(['e', 'E']) {
            Some((rest, exponent)) => (rest, exponent.parse::<i16>().map_err(|_| not_a_number())?),
            None => (rest, 0),
        };
        let (sign, digits) = match rest.strip_prefix('-') {
            Some(digits) => ("-", digits),
            None => ("", rest.strip_prefix('+').unwrap_or(rest)),
        };

        let (before, after) = match digits.rfind(['.', ',']) {
            None => (digits, ""),
            Some(at) => {
                let (before, mark, after) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
                let own = matches!((self, mark), (Self::Point, ".") | (Self::Comma, ","));
                let may_group = is_grouped(digits);
                if before.contains(mark) || may_group && whole && !own && self != Self::Mixed {
                    (digits, "")
                } else if may_group && (!own || whole && exponent == 0 && shift == 0) {
                    // Whatever a sheet's mark, whoever types `2.000` for a whole number may mean 2000.
                    let decimal = match digits.strip_suffix('0') {
                        Some(_) => digits.trim_end_matches('0').trim_end_matches(mark).to_owned(),
                        None => format!("{digits}0"),
                    };
                    return Err(format!(
                        "{} can be read in two ways; write {before}{after} or {decimal}",
                        quoted(text)
                    ));
                } else {
                    (before, after)
                }
            }
        };
        let all_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        if !(all_digits(before) || is_grouped(before)) || !all_digits(after) {
            return Err(not_a_number());
        }
        let before: String = before.chars().filter(char::is_ascii_digit).collect();
        let exponent = i32::from(exponent) + shift;
        let number = format!("{sign}{before}.{after}e{exponent}").parse().map(as_displayed);
        number.ok().filter(|number| number.is_finite()).ok_or_else(not_a_number)
    }
}

/// Whether digits are in threes with one kind of separator, as in `12,345,678`.
fn is_grouped(digits: &str) -> bool {
    let Some(mark) = digits.chars().find(|c| matches!(c, '.' | ',' | ' ' | '\'')) else {
        return false;
    };
    !digits.starts_with('0')
        && digits.split(mark).enumerate().all(|(index, group)| {
            let fits = if index == 0 { (1..=3).contains(&group.len()) } else { group.len() == 3 };
            fits && group.bytes().all(|byte| byte.is_ascii_digit())
        })
}

/// The ASCII twin of a character from a Chinese keyboard or a word processor.
pub(crate) fn to_ascii(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '\u{2212}' | '\u{2013}' => '-',
        '\u{2019}' => '\'',
        c if c.is_whitespace() => ' ',
        c => c,
    }
}
