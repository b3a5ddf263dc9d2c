//! Showing text that came from somebody else, such as a player's name.

use retick::is_unprintable;

/// The same JSON, with an escape for each character that is [unprintable](is_unprintable).
/// It must have no line breaks between its values.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_unprintable(character) {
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
