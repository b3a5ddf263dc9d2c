//! Showing text that came from somebody else, such as a player's name.

/// Whether a character does more than print: it steers a terminal, breaks a line, or reverses the
/// text after it.
pub(crate) fn is_disruptive(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with a space for each character that would steer a terminal, break the line, or reverse
/// what follows.
pub fn printable(text: &str) -> String {
    text.replace(is_disruptive, " ")
}

/// The same JSON, with those characters as escapes. It must have no line breaks between its values.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_disruptive(character) {
            true => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_json_has_the_same_value_and_nothing_for_a_terminal() {
        let value = serde_json::json!({ "a\u{7f}": "\\\u{9b}2J\u{202e}\u{2028}\n池" });
        let json = printable_json(&value.to_string());
        assert_eq!(json, r#"{"a\u007f":"\\\u009b2J\u202e\u2028\n池"}"#);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), value);
    }
}
