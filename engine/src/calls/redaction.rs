//! Takes the secrets of a call out of whatever comes back, before anything is stored or logged.

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value as Json;

use super::unescaping::Reading;

const MASK: &str = "[secret]";
/// A shorter stretch of Base64 turns up by chance.
const MIN_BASE64_CHARS: usize = 4;

/// The secrets, folded. Their escapes are not listed: a text is searched again with its own undone.
#[derive(Default)]
pub(super) struct Redaction(Vec<String>);

/// Letter case, and a form's `+` for a space, make no difference. Every character keeps its place.
fn fold(text: &str) -> String {
    text.to_ascii_lowercase().replace('+', " ")
}

/// The secret's own Base64, and the characters that it alone decides at each of its three places in a longer one.
fn in_base64(secret: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for alphabet in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
        spellings.push(alphabet.encode(secret));
        for lead in 0..3_usize {
            let encoded = alphabet.encode(" ".repeat(lead) + secret);
            let own = encoded.get((lead * 8).div_ceil(6)..(lead + secret.len()) * 8 / 6);
            spellings.extend(own.filter(|own| own.len() >= MIN_BASE64_CHARS).map(String::from));
        }
    }
    spellings
}

impl Redaction {
    pub fn add(&mut self, secret: &str) {
        // A header's bytes, as servers read them.
        let in_latin1: String = secret.bytes().map(char::from).collect();
        // What only looks like an escape in the secret is undone in its echo too.
        let readings = Reading::all_of(secret).chain(Reading::all_of(&in_latin1)).map(|reading| reading.text);
        let spellings = readings.chain(in_base64(secret)).filter(|spelling| !spelling.is_empty());
        self.0.extend(spellings.map(|spelling| fold(&spelling)));
        self.0.sort();
        self.0.dedup();
    }

    pub fn text(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let mut stretches = Vec::new();
        for reading in Reading::all_of(text) {
            let folded = fold(&reading.text);
            let found = self.0.iter().flat_map(|spelling| folded.match_indices(spelling.as_str()));
            stretches.extend(found.map(|(at, spelling)| (reading.origin(at), reading.origin(at + spelling.len()))));
        }
        stretches.sort_unstable();
        let (mut clean, mut done) = (String::new(), 0);
        for (start, end) in stretches {
            if start >= done {
                clean.extend([&text[done..start], MASK]);
            }
            done = done.max(end);
        }
        clean + &text[done..]
    }

    /// JSON can spell any letter as an escape, so it is searched once it has been read. The reader bounds its depth.
    pub fn json(&self, json: &Json) -> Json {
        match json {
            Json::String(text) => self.text(text).into(),
            Json::Number(number) if self.text(number.as_str()) != number.as_str() => MASK.into(),
            Json::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Json::Object(fields) => fields.iter().map(|(name, item)| (self.text(name), self.json(item))).collect(),
            plain => plain.clone(),
        }
    }

    /// The body as text, and as JSON if it is that.
    pub fn body(&self, text: &str) -> (String, Option<Json>) {
        let Ok(json) = serde_json::from_str::<Json>(text) else { return (self.text(text), None) };
        let clean = self.json(&json);
        (if clean == json { self.text(text) } else { clean.to_string() }, Some(clean))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_spelt() {
        let mut redaction = Redaction::default();
        ["a b/\"é", "4711"].into_iter().for_each(|secret| redaction.add(secret));
        for spelling in ["a b/\"é", "a%20b%2f%22%c3%a9", "a+b%2F%22%C3%A9", "a b/&quot;é", "YSBiLyLDqQ"] {
            assert_eq!(redaction.body(&format!("<{spelling}>")), ("<[secret]>".to_owned(), None), "{spelling}");
        }
        let (text, _) = redaction.body(r#"{"\u0061 b\/\"\u00e9": [4711, 47]}"#);
        assert_eq!(text, r#"{"[secret]":["[secret]",47]}"#);
    }
}
