//! Turns a file's bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::limits::MAX_GUESSED_BYTES;
use crate::problem::{Problem, Problems};

fn is_unicode(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok()
}

/// One guess for all the files that are not Unicode, since a small table says too little alone.
pub(super) fn guess<'a>(files: impl Iterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for bytes in files.filter(|bytes| !is_unicode(bytes)) {
        let sample = bytes.get(..Encoding::ascii_valid_up_to(bytes) + MAX_GUESSED_BYTES);
        // No encoding has a byte below `0` inside a character.
        let end = sample.map(|it| it.iter().rposition(|&byte| byte < b'0').unwrap_or(0));
        detector.feed(&bytes[..end.unwrap_or(bytes.len())], false);
        detector.feed(b"\n", false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

/// The text of a file, with no byte-order mark, and with every line ended by `\n`. A file that is
/// not Unicode is read as `guessed`, with a warning.
pub(crate) fn decode(
    file: &str,
    bytes: &[u8],
    guessed: &'static Encoding,
    problems: &mut Problems,
) -> Result<String, Problem> {
    let (text, encoding, is_damaged) =
        if is_unicode(bytes) { UTF_8 } else { guessed }.decode(bytes);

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
