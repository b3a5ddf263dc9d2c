//! Turns a file's bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::limits::MAX_GUESSED_BYTES;
use crate::problem::{Problem, Problems};

/// The text of a file, with no byte-order mark, and with every line ended by `\n`. A warning names
/// any encoding that is not Unicode, since that is a guess.
pub(crate) fn decode(file: &str, bytes: &[u8], problems: &mut Problems) -> Result<String, Problem> {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + MAX_GUESSED_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);

    let name = encoding.name();
    if let Some(at) = text.find(|c| c == '\0' || is_damaged && c == char::REPLACEMENT_CHARACTER) {
        let message = match text[at..].starts_with('\0') {
            true => "has a NUL byte, as UTF-32 does, or UTF-16 with no byte-order mark".into(),
            false => format!("has bytes that are not {name} text"),
        };
        let line = text[..at].matches('\n').count() as u32 + 1;
        return Err(Problem::new(file, message + "; save it as UTF-8").in_row(line));
    }
    if encoding.output_encoding() != UTF_8 {
        let message =
            format!("is not Unicode, and was read as {name}; save it as UTF-8 to be sure");
        problems.push(Problem::new(file, message).into_warning());
    }
    Ok(text.trim_matches(['\u{feff}', '\u{1a}']).replace("\r\n", "\n").replace('\r', "\n"))
}
