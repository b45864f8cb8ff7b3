//! Checks of the short texts that name things. Each returns the text as it will be stored.

use jiff::tz::TimeZone;
use stepwell_kernel::ADMIN_ROLE;

use crate::directory::{ERASED_USERNAME_PREFIX, KEY_USERNAME_PREFIX, MAX_USERNAME_CHARS, fold_username};
use crate::{Error, Result};

const MAX_NAME_CHARS: usize = 200;
const MAX_FILE_NAME_CHARS: usize = 1000;
const MAX_EMAIL_CHARS: usize = 254;
const MAX_SLUG_CHARS: usize = 63;
const MAX_ROLES_PER_USER: usize = 500;

pub(super) fn line(path: &str, text: &str, max_chars: usize) -> Result<String> {
    let text = text.trim();
    let length = text.chars().count();
    if !(1..=max_chars).contains(&length) {
        return Err(Error::invalid(path, format!("expected 1 to {max_chars} characters, found {length}")));
    }
    match text.chars().find(|character| character.is_control()) {
        Some(control) => Err(Error::invalid(path, format!("remove the control character U+{:04X}", control as u32))),
        None => Ok(text.into()),
    }
}

/// Models list users and roles with commas between them, so a name with one could never be assigned.
fn listable(path: &str, text: String) -> Result<String> {
    if text.contains(',') { Err(Error::invalid(path, format!("remove the comma from `{text}`"))) } else { Ok(text) }
}

pub(super) fn display_name(path: &str, text: &str) -> Result<String> {
    line(path, text, MAX_NAME_CHARS)
}

pub(super) fn file_name(path: &str, text: &str) -> Result<String> {
    line(path, text, MAX_FILE_NAME_CHARS)
}

pub(super) fn username(path: &str, text: &str) -> Result<String> {
    let username = listable(path, line(path, text, MAX_USERNAME_CHARS)?)?;
    for (prefix, whose) in [(KEY_USERNAME_PREFIX, "API keys"), (ERASED_USERNAME_PREFIX, "erased users")] {
        if fold_username(&username).starts_with(prefix) {
            let advice = format!("names that begin with `{prefix}` are those of {whose}; choose another");
            return Err(Error::invalid(path, advice));
        }
    }
    Ok(username)
}

pub(super) fn role(path: &str, text: &str) -> Result<String> {
    let role = listable(path, line(path, text, MAX_NAME_CHARS)?)?;
    if role != ADMIN_ROLE && role.eq_ignore_ascii_case(ADMIN_ROLE) {
        let advice = format!("`{role}` would not be the built-in role; write `{ADMIN_ROLE}`, or choose another name");
        return Err(Error::invalid(path, advice));
    }
    Ok(role)
}

pub(super) fn department(path: &str, text: &str) -> Result<String> {
    let name = line(path, text, MAX_NAME_CHARS)?;
    if name.contains('/') {
        return Err(Error::invalid(path, format!("remove the `/` from `{name}`: it separates the levels of a path")));
    }
    Ok(name)
}

/// The words of a search.
pub(super) fn words(path: &str, text: Option<String>) -> Result<Vec<String>> {
    let text = optional(path, text, display_name)?.unwrap_or_default();
    Ok(text.split_whitespace().map(String::from).collect())
}

/// Sorted, and each only once.
pub(super) fn roles(texts: &[String]) -> Result<Vec<String>> {
    if texts.len() > MAX_ROLES_PER_USER {
        return Err(Error::LimitExceeded(format!("A user holds at most {MAX_ROLES_PER_USER} roles.")));
    }
    let checked = texts.iter().enumerate().map(|(index, text)| role(&format!("roles.{index}"), text));
    let mut roles = checked.collect::<Result<Vec<_>>>()?;
    roles.sort();
    roles.dedup();
    Ok(roles)
}

pub(super) fn email(path: &str, text: &str) -> Result<String> {
    let email = line(path, text, MAX_EMAIL_CHARS)?;
    let is_plain = |part: &str| !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || "@,;<>".contains(c));
    match email.split_once('@') {
        Some((mailbox, domain)) if is_plain(mailbox) && is_plain(domain) => Ok(email),
        _ => Err(Error::invalid(path, format!("expected one address such as ann@example.com, found `{email}`"))),
    }
}

/// A blank optional field, as forms send it, is no value.
pub(super) fn optional(
    path: &str,
    text: Option<String>,
    check: fn(&str, &str) -> Result<String>,
) -> Result<Option<String>> {
    text.filter(|text| !text.trim().is_empty()).map(|text| check(path, &text)).transpose()
}

pub(super) fn slug(path: &str, text: &str) -> Result<String> {
    let slug = line(path, text, MAX_SLUG_CHARS)?.to_ascii_lowercase();
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    if slug.chars().all(is_allowed) && slug.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        return Ok(slug);
    }
    Err(Error::invalid(path, format!("expected a letter or digit, then letters, digits, - or _; found `{slug}`")))
}

/// The name as the time zone database spells it.
pub(super) fn time_zone(path: &str, text: &str) -> Result<String> {
    let name = line(path, text, MAX_NAME_CHARS)?;
    (TimeZone::get(&name).ok().and_then(|zone| zone.iana_name().map(String::from)))
        .ok_or_else(|| Error::invalid(path, format!("expected an IANA time zone such as Europe/Paris, found `{name}`")))
}
