//! Whether a request comes from one who knows the secret.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use ring::hmac::{Key, verify};

use crate::events::{Scheme, signature};
use crate::{Error, Result};

const MAX_CLOCK_DIFFERENCE_SECONDS: u64 = 5 * 60;
const MAX_ID_BYTES: usize = 400;
const MAX_SIGNATURES: usize = 8;
const DIGEST_BYTES: usize = 32;

/// By their names in lower case.
pub type Headers = BTreeMap<String, String>;

/// The id that the sender gives, whether or not it is signed.
pub(super) fn delivery_id<'a>(scheme: &Scheme, headers: &'a Headers) -> Result<&'a str> {
    let id = match scheme {
        Scheme::Standard => standard_header(headers, "id")?,
        Scheme::Body { id_header, .. } => header(headers, id_header)?,
    };
    if id.len() > MAX_ID_BYTES {
        return Err(refused(format!("A delivery's id has at most {MAX_ID_BYTES} bytes.")));
    }
    Ok(id)
}

pub(super) fn check(scheme: &Scheme, keys: &[Key], headers: &Headers, body: &[u8], now: Timestamp) -> Result<()> {
    let id = delivery_id(scheme, headers)?;
    let (signed, signatures): (Vec<u8>, Vec<Vec<u8>>) = match scheme {
        Scheme::Standard => {
            let timestamp = standard_header(headers, "timestamp")?;
            check_age(timestamp, now)?;
            let signatures = signature::signatures_in(standard_header(headers, "signature")?).take(MAX_SIGNATURES);
            (signature::signed_parts(id, timestamp, body).concat(), signatures.collect())
        }
        Scheme::Body { signature_header, .. } => {
            (body.into(), Vec::from_iter(digest(header(headers, signature_header)?)))
        }
    };
    if keys.iter().any(|key| signatures.iter().any(|signature| verify(key, &signed, signature).is_ok())) {
        return Ok(());
    }
    Err(refused("The signature does not match. Check the secret, and sign the body exactly as it is sent.".into()))
}

fn check_age(timestamp: &str, now: Timestamp) -> Result<()> {
    match timestamp.parse::<i64>() {
        Ok(sent) if sent.abs_diff(now.as_second()) <= MAX_CLOCK_DIFFERENCE_SECONDS => Ok(()),
        _ => Err(refused(format!(
            "`webhook-timestamp` must be within {MAX_CLOCK_DIFFERENCE_SECONDS} seconds of now, which is {} seconds \
             since 1970. Sign each attempt anew.",
            now.as_second()
        ))),
    }
}

/// In hex or Base64, with or without `sha256=` before it.
fn digest(text: &str) -> Option<Vec<u8>> {
    let text = text.strip_prefix("sha256=").unwrap_or(text);
    if text.len() != 2 * DIGEST_BYTES {
        return BASE64_STANDARD.decode(text).ok();
    }
    (0..DIGEST_BYTES).map(|at| u8::from_str_radix(text.get(2 * at..2 * at + 2)?, 16).ok()).collect()
}

/// Senders that use Svix give the same headers under its name.
fn standard_header<'a>(headers: &'a Headers, name: &str) -> Result<&'a str> {
    header(headers, &format!("svix-{name}")).or_else(|_| header(headers, &format!("webhook-{name}")))
}

fn header<'a>(headers: &'a Headers, name: &str) -> Result<&'a str> {
    let value = headers.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
    value.ok_or_else(|| refused(format!("The header `{name}` is missing.")))
}

fn refused(reason: String) -> Error {
    Error::Unauthenticated(reason)
}
