//! Svix sends a payload without white space or needless escapes, and a receiver that verifies what
//! it has parsed and written again rests on that.

use reknock_api::types::Json;

/// Numbers and the order of keys stay as they are.
pub fn minified(json: Json) -> Json {
    let mut minified = String::with_capacity(json.text().len());
    let mut rest = json.text();
    while !rest.is_empty() {
        let (between, from_quote) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        minified.extend(between.split_ascii_whitespace());
        let (string, after) = from_quote.split_at(length_of_string(from_quote));
        match without_needless_escapes(string) {
            Some(plain) => minified.push_str(&plain),
            None => minified.push_str(string),
        }
        rest = after;
    }
    Json::from_text(minified).expect("JSON needs no white space between its tokens")
}

/// Of the string that `text` begins with, quotes included.
fn length_of_string(text: &str) -> usize {
    let mut is_escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return index + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

/// `None` if it has no escapes, or one for half a character, which nothing else can stand for.
fn without_needless_escapes(string: &str) -> Option<String> {
    if !string.contains('\\') {
        return None;
    }
    serde_json::to_string(&serde_json::from_str::<String>(string).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, odd_text};
    use serde_json::json;

    use super::*;

    fn minify(text: &str) -> String {
        minified(Json::from_text(text).unwrap()).into_text()
    }

    #[test]
    fn only_the_white_space_between_tokens_goes() {
        for mut rng in cases() {
            let value = json!({ odd_text(&mut rng): [odd_text(&mut rng), "\\", " \" ", 1.5] });
            let pretty = serde_json::to_string_pretty(&value).unwrap();
            assert_eq!(minify(&pretty), value.to_string());
        }
    }

    #[test]
    fn escapes_go_and_numbers_and_order_stay() {
        assert_eq!(
            minify(r#"{ "z\u003c" : "a\/b \u00eb \"\\", "a": [ 1.0, "\ud800" ] }"#),
            r#"{"z<":"a/b ë \"\\","a":[1.0,"\ud800"]}"#
        );
    }
}
