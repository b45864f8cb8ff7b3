//! From the bytes of a reply to the response that a step sees.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use jiff::Timestamp;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderName, RETRY_AFTER};
use stepwell_kernel::HttpResponse;
use stepwell_scripting::{Fields, Value};

use super::redaction::Redaction;
use crate::outbound::{Failure, Reply};

/// Both as it comes, and once it is unpacked.
pub(super) const MAX_RESPONSE_BYTES: usize = 4 << 20;
/// These are not text, even if their bytes could be read as some.
const FILE_TYPES: [&str; 5] = ["image/", "audio/", "video/", "application/pdf", "application/zip"];

pub(super) fn response(
    reply: &Reply,
    as_text: bool,
    redaction: &Redaction,
    now: Timestamp,
) -> Result<HttpResponse, Failure> {
    let (status, bytes) = (reply.status.as_u16(), unpack(reply));
    if reply.is_cut || bytes.as_ref().is_ok_and(|bytes| bytes.len() > MAX_RESPONSE_BYTES) {
        return Err(Failure::Invalid(format!(
            "the server answered {status} with more than {} MB; ask for less, or use a worker",
            MAX_RESPONSE_BYTES >> 20
        )));
    }
    let content_type = header(reply, CONTENT_TYPE);
    let (body, unreadable) = match bytes.and_then(|bytes| decode(&bytes, &content_type)) {
        Ok(text) => (value(&text, &content_type, as_text, redaction), None),
        Err(why) => (Value::Null, Some(why.to_owned())),
    };
    Ok(HttpResponse { status: status.into(), headers: headers(reply, redaction, now), body, unreadable })
}

fn header(reply: &Reply, name: HeaderName) -> String {
    reply.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim().to_lowercase()
}

/// Stops one byte past the limit.
fn unpack(reply: &Reply) -> Result<Cow<'_, [u8]>, &'static str> {
    let (packed, coding) = (&reply.body[..], header(reply, CONTENT_ENCODING));
    let (mut bytes, room) = (Vec::new(), MAX_RESPONSE_BYTES as u64 + 1);
    let unpacked = match coding.as_str() {
        _ if packed.is_empty() => return Ok(Cow::Borrowed(packed)),
        "gzip" | "x-gzip" => MultiGzDecoder::new(packed).take(room).read_to_end(&mut bytes),
        "deflate" => ZlibDecoder::new(packed).take(room).read_to_end(&mut bytes),
        "br" | "zstd" | "compress" => return Err("is packed in a way that is not read; send `Accept-Encoding: gzip`"),
        // Some servers put a charset here.
        _ => return Ok(Cow::Borrowed(packed)),
    };
    unpacked.map(|_| Cow::Owned(bytes)).map_err(|_| "cannot be unpacked as its `Content-Encoding` says")
}

fn decode(bytes: &[u8], content_type: &str) -> Result<String, &'static str> {
    let charset = content_type.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes())).unwrap_or(UTF_8);
    let (text, _, is_malformed) = encoding.decode(bytes);
    let is_file = FILE_TYPES.iter().any(|kind| content_type.starts_with(kind)) && !content_type.contains("+xml");
    if is_file || is_malformed || text.contains('\0') {
        return Err("is not text in UTF-8 or in the charset that it names; a file needs a worker");
    }
    Ok(text.into_owned())
}

fn value(text: &str, content_type: &str, as_text: bool, redaction: &Redaction) -> Value {
    let (text, json) = redaction.body(text);
    let json = json.filter(|json| !as_text && (content_type.contains("json") || json.is_object() || json.is_array()));
    match json.and_then(|json| Value::from_json(&json).ok()) {
        Some(value) => value,
        None if text.is_empty() && !as_text => Value::Null,
        None => text.into(),
    }
}

fn headers(reply: &Reply, redaction: &Redaction, now: Timestamp) -> Fields {
    let mut headers = Fields::new();
    for name in reply.headers.keys() {
        let values = reply.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        headers.insert(redaction.text(name.as_str()).into(), redaction.text(&Vec::from_iter(values).join(", ")).into());
    }
    // The kernel reads only the form in seconds.
    if let Some(pause) = reply.retry_after(now) {
        headers.insert(RETRY_AFTER.as_str().into(), pause.as_secs().to_string().into());
    }
    headers
}
