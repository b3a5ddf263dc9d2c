//! Finds a text file's encoding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

use crate::problem::{Problem, Problems};

/// The text of a file, with every line ended by `\n`. No byte is ever replaced.
pub(crate) fn decode(file: &str, bytes: &[u8], problems: &mut Problems) -> Result<String, Problem> {
    if bytes.starts_with(b"\xFF\xFE\0\0") || bytes.starts_with(b"\0\0\xFE\xFF") {
        return Err(Problem::new(file, "is UTF-32 text; save it as UTF-8"));
    }
    let (encoding, body) = match Encoding::for_bom(bytes) {
        Some((encoding, mark)) => (encoding, &bytes[mark..]),
        None => (guess(bytes), bytes),
    };
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(body.len());
    let mut text = String::with_capacity(room.unwrap_or(0));
    let (result, _) = decoder.decode_to_string_without_replacement(body, &mut text, true);
    let line_at = |end: usize| text[..end].matches('\n').count() as u32 + 1;
    if result != DecoderResult::InputEmpty {
        let message =
            format!("has bytes that are not {} text; save it again as UTF-8", encoding.name());
        return Err(Problem::new(file, message).in_row(line_at(text.len())));
    }
    if let Some(at) = text.find('\0') {
        return Err(Problem::new(file, "has a NUL byte, so it is not text").in_row(line_at(at)));
    }
    if ![UTF_8, UTF_16LE, UTF_16BE, GBK, GB18030].contains(&encoding) {
        let message = format!(
            "is not UTF-8, UTF-16 or GBK, and was read as {}; save it as UTF-8 to be sure",
            encoding.name()
        );
        problems.push(Problem::new(file, message).into_warning());
    }
    // Some tools add a second byte-order mark, and DOS ended files with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    if let Some(encoding) = bare_utf16(bytes) {
        return encoding;
    }
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A name or two is too little for the detector to go on, so common Chinese gets a hint.
    let hint = is_gb2312(bytes).then_some(&b"cn"[..]);
    detector.guess(hint, Utf8Detection::Deny)
}

/// UTF-16 with no byte-order mark shows itself by the zero half of each ASCII character.
fn bare_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |half: usize| bytes.chunks_exact(2).filter(|pair| pair[half] == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.max(odd) * 8 <= bytes.len() || even.min(odd) * 4 > even.max(odd) {
        return None;
    }
    Some(if odd > even { UTF_16LE } else { UTF_16BE })
}

/// Damaged UTF-8 must be refused as such, not read as nonsense in another encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut sound, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        // Pairs of GBK bytes often pass for two-byte UTF-8, but seldom for longer sequences.
        sound += chunk.valid().chars().map(|c| [0, 1, 6, 6][c.len_utf8() - 1]).sum::<usize>();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    broken == 0 || sound > broken * 5
}

fn is_gb2312(bytes: &[u8]) -> bool {
    bytes.split(u8::is_ascii).all(|run| run.len() % 2 == 0 && run.iter().all(|&byte| byte >= 0xA1))
}
