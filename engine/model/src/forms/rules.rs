//! Rhai rules across fields. They run once every field is valid by itself, and can change nothing.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::Value as Json;
use stepwell_scripting::{Fields, Host, MAX_OPERATIONS, Script, ScriptError, Unavailable, Value};

use super::desk::{ACTOR, INITIATOR};
use super::item::Item;
use super::{Desk, Errors, Parsed};

const MAX_RULES: usize = 50;

#[derive(Debug)]
pub(super) struct Rule {
    pub script: Script,
    message: Option<String>,
    /// Where the message is shown.
    field: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    check: String,
    message: Option<String>,
    field: Option<String>,
}

pub(super) fn read(json: &Json, names: &BTreeSet<String>, problems: &mut Vec<String>) -> Vec<Rule> {
    let written = Option::<Vec<Written>>::deserialize(json).unwrap_or_else(|error| {
        problems.push(format!("expected \"rules\" to be a list of {{\"check\", \"message\", \"field\"}}: {error}"));
        None
    });
    let (written, mut rules) = (written.unwrap_or_default(), Vec::new());
    if written.len() > MAX_RULES {
        problems.push(format!("a form may have {MAX_RULES} rules, and this one has {}", written.len()));
    }
    for Written { check, message, field } in written.into_iter().take(MAX_RULES) {
        let script = Script::code(check.as_str());
        let problem = match (script.syntax_error(), script.writes().first(), &field) {
            (Some(error), ..) => Some(format!("cannot run: {error}")),
            (_, Some(name), _) => Some(format!("sets `{name}`, but a rule only checks; write `==`, or `let {name}`")),
            (.., Some(field)) if !names.contains(field) => {
                Some(format!("names the field \"{field}\", which the form lacks"))
            }
            _ => None,
        };
        problems.extend(problem.map(|problem| format!("the rule `{check:.200}` {problem}")));
        rules.push(Rule { script, message, field });
    }
    rules
}

pub(super) fn check(form: &Parsed, writes: &Fields, current: &Fields, desk: &mut dyn Desk, errors: &mut Errors) {
    let mut operations = 0;
    for (number, rule) in (1..).zip(&form.rules) {
        // Whoever can change none of the fields that a rule reads cannot be asked to satisfy it.
        let read: Vec<_> =
            form.items.iter().filter(|item| rule.script.reads().contains(item.path.variable())).collect();
        if !read.is_empty() && !read.iter().any(|item| item.is_writable()) {
            continue;
        }
        let mut view = View { items: &form.items, writes, current, desk };
        let result = rule.script.run(&mut view);
        operations += result.as_ref().map_or(0, |finished| finished.cost);
        let message = match result.and_then(|it| if it.value == Value::Null { Ok(true) } else { it.truth() }) {
            _ if operations > MAX_OPERATIONS => {
                return errors.add("", "the form's rules take too long; send less".into());
            }
            Ok(true) => continue,
            Ok(false) => rule.message.clone().unwrap_or_else(|| "breaks a rule of the form".into()),
            Err(ScriptError::Failed(message)) => message,
            // `to >= from` has no answer while an optional `to` is empty.
            Err(ScriptError::Fault(cause)) if cause.contains("null") && read.iter().any(|item| view.is_null(item)) => {
                continue;
            }
            // The cause may quote a value that the form does not show.
            Err(_) => {
                return errors.add("", format!("the form's rule number {number} could not run; tell an administrator"));
            }
        };
        errors.add(rule.field.as_deref().unwrap_or_default(), message);
    }
}

/// The variables as they would be. A field that has no value is null.
struct View<'a> {
    items: &'a [Item],
    writes: &'a Fields,
    current: &'a Fields,
    desk: &'a mut dyn Desk,
}

impl View<'_> {
    fn is_null(&self, item: &Item) -> bool {
        item.path.get(self.writes).or(item.path.get(self.current)).is_none_or(|value| *value == Value::Null)
    }
}

impl Host for View<'_> {
    fn variable(&mut self, name: &str) -> Result<Option<Value>, Unavailable> {
        Ok(match (name, self.writes.get(name).or(self.current.get(name))) {
            (ACTOR, _) => Some(self.desk.actor()),
            (_, Some(value)) => Some(value.clone()),
            (INITIATOR, None) => Some(self.desk.initiator()),
            _ => self.items.iter().any(|item| item.path.variable() == name).then_some(Value::Null),
        })
    }

    fn now(&self) -> Timestamp {
        self.desk.now()
    }

    fn zone(&self) -> TimeZone {
        self.desk.zone()
    }
}
