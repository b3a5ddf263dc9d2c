//! Small random damage, of the kinds that reach deep into a parser.

use std::ops::Range;

use retick::Rng;

/// The edges of numbers' ranges, as they are spelt in text, and the marks that give text structure.
const WORDS: &[&str] = &[
    "",
    "0",
    "-0",
    "1",
    "-1",
    "2",
    "0.5",
    "0.001",
    "1e-30",
    "1e-45",
    "100",
    "255",
    "256",
    "1000",
    "4096",
    "65535",
    "65536",
    "1000000",
    "2147483647",
    "-2147483648",
    "4294967295",
    "4294967296",
    "18446744073709551615",
    "1e9",
    "3e38",
    "1e999",
    "nan",
    "inf",
    "100%",
    "true",
    "null",
    "é",
    "\0",
    "\u{feff}",
    "\"",
    ",",
    ";",
    "|",
    "\n",
    "\r",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "&#0;",
    "=",
    ":",
];

pub(crate) fn index(dice: &mut Rng, len: usize) -> usize {
    dice.below(len.max(1) as u32) as usize
}

pub(crate) fn pick<'a, T>(dice: &mut Rng, items: &'a [T]) -> &'a T {
    &items[index(dice, items.len())]
}

fn span(dice: &mut Rng, bytes: &[u8], longest: usize) -> Range<usize> {
    let start = index(dice, bytes.len());
    start..bytes.len().min(start + 1 + index(dice, longest))
}

/// The run of bytes that `belongs` accepts around a random one of those that `starts` accepts.
fn run(
    dice: &mut Rng,
    bytes: &[u8],
    starts: fn(&u8) -> bool,
    belongs: fn(&u8) -> bool,
) -> Range<usize> {
    let from = index(dice, bytes.len());
    let at = from + bytes[from..].iter().position(starts).unwrap_or(0);
    let before = bytes[..at].iter().rev().take_while(|byte| belongs(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
}

fn repeatedly(dice: &mut Rng, seed: &[u8], edit: fn(&mut Rng, &[u8]) -> Edit) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..*pick(dice, &[1, 1, 1, 2, 3, 6]) {
        let (range, new) = edit(dice, &bytes);
        bytes.splice(range, new);
    }
    bytes
}

/// A range, and what takes its place.
type Edit = (Range<usize>, Vec<u8>);

fn binary_edit(dice: &mut Rng, bytes: &[u8]) -> Edit {
    let range = span(dice, bytes, 8);
    let mut new = bytes[range.clone()].to_vec();
    match (dice.below(10), new.first_mut()) {
        (0, Some(byte)) => *byte ^= 1 << dice.below(8),
        (1, Some(byte)) => *byte = byte.wrapping_add(*pick(dice, &[1, 255])),
        (2, Some(byte)) => *byte = dice.below(40) as u8,
        (3, _) => new.fill(*pick(dice, &[0, 0x7f, 0x80, 0xff])),
        (4, _) => new.fill_with(|| dice.next_u32() as u8),
        (5, _) => new.clear(),
        (6, _) => new.extend(&bytes[span(dice, bytes, 64)]),
        // The largest varint of some length.
        (7, _) => new = [vec![0xff; 1 + index(dice, 9)], vec![1]].concat(),
        (8, _) if dice.chance(0.2) => return (range.start..bytes.len(), Vec::new()),
        _ => {
            let from = index(dice, bytes.len() - new.len());
            new = bytes[from..from + new.len()].to_vec();
        }
    }
    (range, new)
}

fn text_edit(dice: &mut Rng, bytes: &[u8]) -> Edit {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-%".contains(byte);
    let word = |dice: &mut Rng| run(dice, bytes, in_word, in_word);
    let line = |dice: &mut Rng| run(dice, bytes, |_| true, |&byte| byte != b'\n');
    let odd = pick(dice, WORDS).as_bytes().to_vec();
    match dice.below(10) {
        0..=3 => (run(dice, bytes, u8::is_ascii_digit, in_word), odd),
        4 => (word(dice), odd),
        5 => (word(dice), bytes[word(dice)].to_vec()),
        6 => (line(dice), Vec::new()),
        7 => (line(dice), [&bytes[line(dice)], b"\n", &bytes[line(dice)]].concat()),
        8 => (span(dice, bytes, 1), odd.repeat(*pick(dice, &[1, 1, 2, 3000]))),
        _ => binary_edit(dice, bytes),
    }
}

pub(crate) fn binary(dice: &mut Rng, seed: &[u8]) -> Vec<u8> {
    repeatedly(dice, seed, binary_edit)
}

pub(crate) fn text(dice: &mut Rng, seed: &[u8]) -> Vec<u8> {
    repeatedly(dice, seed, text_edit)
}
