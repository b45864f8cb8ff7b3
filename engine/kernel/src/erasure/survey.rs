//! Works out from a root's history, which has every value that it ever held, what an erasure must take from it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stepwell_model::forms::Attachment;
use stepwell_model::{PersonalVariable, Whose};
use stepwell_scripting::{Name, Value};

use super::{Eraser, Erasure, is_comment};
use crate::{Event, EventKind, UserId};

/// A shorter word, such as `will` or `1001`, may as well mean something else.
const MIN_TELLING_WORD_CHARS: usize = 8;
/// A shorter comment, such as `Approved`, is nobody's in particular.
const MIN_TELLING_COMMENT_CHARS: usize = 20;

/// What a person is known by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub id: UserId,
    pub pseudonym: Name,
    /// The username first.
    pub names: Vec<String>,
    /// Those that another user has too.
    pub shared_names: Vec<String>,
    /// Other users' usernames and addresses, of which the username is a part.
    #[serde(default)]
    pub spared_names: Vec<String>,
}

impl Identity {
    /// For where the person is known to be meant.
    pub fn eraser(&self) -> Eraser {
        let mut eraser = Eraser::default();
        self.names.iter().chain(&self.shared_names).for_each(|name| eraser.add_name(name, &self.pseudonym));
        self.spared_names.iter().for_each(|name| eraser.spare(name));
        eraser
    }

    /// For anywhere else. It leaves what could be another word, or another person.
    pub fn careful_eraser(&self) -> Eraser {
        let mut eraser = Eraser::default();
        for name in &self.names {
            match name.chars().count() < MIN_TELLING_WORD_CHARS && name.chars().all(char::is_alphanumeric) {
                true => eraser.add_lone_name(name, &self.pseudonym),
                false => eraser.add_name(name, &self.pseudonym),
            }
        }
        self.spared_names.iter().for_each(|name| eraser.spare(name));
        eraser
    }

    /// The pseudonym counts, since an erasure that was cut short may have put it there.
    fn is_among(&self, value: &Value) -> bool {
        let is_theirs = |name: &str| {
            name == self.pseudonym.as_str() || self.names.iter().any(|own| own.to_lowercase() == name.to_lowercase())
        };
        match value {
            Value::List(people) => people.iter().any(|person| self.is_among(person)),
            Value::Text(names) => names.split(',').map(str::trim).any(is_theirs),
            person => is_theirs(&person.to_string()),
        }
    }
}

pub struct Survey<'a> {
    /// Nobody, if all of the root's data is to go.
    identity: Option<&'a Identity>,
    careful: Eraser,
    marks: BTreeSet<PersonalVariable>,
    /// The ways in which a variable can be the person's, as far as they hold here.
    roles: BTreeSet<Whose>,
    is_involved: bool,
    /// Each value that a marked variable has had, and whether the person set it.
    values: Vec<(Name, Value, bool)>,
    comments: BTreeSet<Name>,
}

impl<'a> Survey<'a> {
    /// `marks` are those of all the processes in the root.
    pub fn new(identity: Option<&'a Identity>, initiator: Option<UserId>, marks: BTreeSet<PersonalVariable>) -> Self {
        let is_initiator = identity.is_some_and(|identity| initiator == Some(identity.id));
        Survey {
            identity,
            careful: identity.map(Identity::careful_eraser).unwrap_or_default(),
            marks,
            roles: is_initiator.then_some(Whose::Initiator).into_iter().collect(),
            is_involved: is_initiator,
            values: Vec::new(),
            comments: BTreeSet::new(),
        }
    }

    /// `actor` gave the command that caused it.
    pub fn note(&mut self, actor: Option<UserId>, event: &Event) {
        let is_person = |user: Option<UserId>| self.identity.is_some_and(|identity| user == Some(identity.id));
        let is_theirs = is_person(actor);
        self.is_involved |= is_theirs || is_person(event.user) || is_person(event.on_behalf_of);
        let Some(value) = &event.value else { return };
        self.is_involved = self.is_involved || self.careful.value(value) != *value;
        if let (EventKind::VariableSet, Some(name)) = (event.kind, &event.detail) {
            let owner = Whose::NamedBy(name.clone());
            if self.marks.iter().any(|mark| mark.whose == owner) && self.identity.is_some_and(|it| it.is_among(value)) {
                self.roles.insert(owner);
                self.is_involved = true;
            }
            if *value != Value::Null && self.marks.iter().any(|mark| mark.name == *name) {
                self.values.push((name.clone(), value.clone(), is_theirs));
            }
        } else if is_comment(event) && (is_theirs || self.identity.is_none()) {
            self.comments.extend(value.as_text().map(Name::from));
        }
    }

    /// `files` are the ids and names of those that the person uploaded, or of all.
    pub fn finish(self, files: Vec<(Name, String)>) -> Erasure {
        let Survey { identity, careful, marks, roles, is_involved, values, comments } = self;
        let eraser = identity.filter(|_| is_involved).map_or(careful, Identity::eraser);
        let mut erasure = Erasure { person: identity.map(|it| it.id), eraser, comments, ..Erasure::default() };
        for (name, value, is_theirs) in values {
            let owners = || marks.iter().filter(|mark| mark.name == name).map(|mark| &mark.whose);
            if identity.is_none() || owners().any(|whose| roles.contains(whose)) {
                erasure.note_secrets(&value);
                erasure.variables.insert(name.clone());
            } else if is_theirs && owners().any(|whose| *whose == Whose::Actor) {
                erasure.note_secrets(&value);
                erasure.entered.entry(name.clone()).or_default().push(value);
            }
        }
        for (id, name) in files {
            erasure.files.insert(id);
            erasure.secrets.insert(name);
        }
        let telling = erasure.comments.iter().filter(|comment| comment.chars().count() >= MIN_TELLING_COMMENT_CHARS);
        erasure.secrets.extend(telling.map(Name::to_string));
        erasure.secrets.iter().for_each(|secret| erasure.eraser.add_secret(secret));
        erasure
    }
}

impl Erasure {
    fn note_secrets(&mut self, value: &Value) {
        let files = Attachment::all_in(value);
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::Null | Value::Bool(_) => {}
                Value::List(items) => pending.extend(items.iter()),
                // A file's type and size are no secrets, and other files have them too.
                Value::Map(fields)
                    if fields.get("id").and_then(Value::as_text).is_some_and(|id| files.contains_key(id)) =>
                {
                    pending.extend(fields.get("name"));
                }
                Value::Map(fields) => pending.extend(fields.values()),
                _ => _ = self.secrets.insert(value.to_string()),
            }
        }
        self.files.extend(files.into_keys());
    }
}
