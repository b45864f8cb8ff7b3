//! Takes the secrets of a call out of whatever comes back, before anything is stored or logged.

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value as Json;
use stepwell_kernel::Escape;

const MASK: &str = "[secret]";

/// Every spelling in which a server is likely to echo the secrets, in lower case.
#[derive(Default)]
pub(super) struct Redaction(Vec<String>);

impl Redaction {
    pub fn add(&mut self, secret: &str) {
        let others = [
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            Escape::Json.apply(secret).replace('/', "\\/"),
            BASE64_STANDARD_NO_PAD.encode(secret),
            BASE64_URL_SAFE_NO_PAD.encode(secret),
            // A header's bytes, as servers read them.
            secret.bytes().map(char::from).collect(),
        ];
        let spellings = Escape::ALL.map(|escape| escape.apply(secret)).into_iter().chain(others);
        self.0.extend(spellings.filter(|spelling| !spelling.is_empty()).map(|it| it.to_ascii_lowercase()));
        self.0.sort();
        self.0.dedup();
    }

    pub fn text(&self, text: &str) -> String {
        let folded = text.to_ascii_lowercase();
        let found = self.0.iter().flat_map(|spelling| folded.match_indices(spelling.as_str()));
        let mut stretches: Vec<_> = found.map(|(start, spelling)| (start, start + spelling.len())).collect();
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
