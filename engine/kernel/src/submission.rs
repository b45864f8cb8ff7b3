//! What a person hands in at a start or a task, and what of it is accepted.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_model::Definition;
use stepwell_model::forms::{Attachment, Desk, FieldError, Form, Picker};
use stepwell_model::tables::Row;
use stepwell_scripting::{Fields, Name, Value};

use crate::state::Tree;
use crate::step::{Attempt, Run};
use crate::tables::{Clerk, Refusal};
use crate::*;

#[derive(Clone, Copy)]
pub(crate) enum HandedIn<'a> {
    Start(&'a Definition),
    Task(Key),
}

impl Run<'_> {
    /// What a submission may write: what its form accepts, or with no form whatever an administrator or a program gives.
    pub(crate) fn accept(&mut self, form: Option<&Form>, submitted: &Fields, at: HandedIn) -> Attempt<Fields> {
        let accepted = match form {
            Some(form) => self.validate(form, submitted, at)?,
            None if submitted.is_empty() || self.occasion.actor.is_none_or(Person::needs_no_form) => {
                Ok(submitted.clone())
            }
            None => {
                let message = "this step has no form, so only an administrator can give it variables";
                Err(submitted
                    .keys()
                    .map(|name| FieldError { path: name.to_string(), message: message.into() })
                    .collect())
            }
        };
        let within_input = |field: FieldError| {
            let path = if field.path.is_empty() { "variables".into() } else { format!("variables.{}", field.path) };
            FieldError { path, ..field }
        };
        Ok(accepted.map_err(|fields| Rejection::InvalidInput(fields.into_iter().map(within_input).collect()))?)
    }

    fn validate(&mut self, form: &Form, submitted: &Fields, at: HandedIn) -> Attempt<Result<Fields, Vec<FieldError>>> {
        let (current, initiator) = match at {
            HandedIn::Task(task) => {
                let instance = self.tree.token(self.tree.token(task)?.instance)?;
                (self.tree.variables(task, form.needs())?, instance.instance_data().initiator)
            }
            HandedIn::Start(definition) => (definition.constants(), self.tree.header.actor),
        };
        let mut desk = Counter { run: self, initiator, lacking: Vec::new(), files: Vec::new(), unfit: None };
        let verdict = form.validate(submitted, &current, &mut desk);
        let Counter { mut lacking, files, unfit, .. } = desk;
        if let Some(last) = lacking.pop() {
            self.lacking.extend(lacking);
            return Err(last.into());
        }
        if let Some(problem) = unfit {
            return Err(Rejection::Conflict(problem).into());
        }
        if let Some(uploader) = self.tree.header.actor {
            self.effects.extend(files.into_iter().map(|file| Effect::Attached { file, uploader }));
        }
        Ok(verdict)
    }
}

/// Answers a form's questions from the facts, and notes those that are not loaded.
struct Counter<'a, 'run> {
    run: &'a Run<'run>,
    initiator: Option<UserId>,
    lacking: Vec<Need>,
    files: Vec<Name>,
    /// Why nobody could have chosen well.
    unfit: Option<String>,
}

impl Counter<'_, '_> {
    fn known<T>(&mut self, fact: Result<Option<T>, Need>) -> Option<T> {
        fact.map_err(|need| self.lacking.push(need)).ok()?
    }

    fn profile(&mut self, user: Option<UserId>) -> Value {
        self.known(self.run.person(user)).map_or(Value::Null, |person| person.to_value())
    }
}

impl Desk for Counter<'_, '_> {
    fn now(&self) -> Timestamp {
        self.run.occasion.now
    }

    fn zone(&self) -> TimeZone {
        self.run.facts.zone()
    }

    fn initiator(&mut self) -> Value {
        self.profile(self.initiator)
    }

    fn actor(&mut self) -> Value {
        self.profile(self.run.tree.header.actor)
    }

    fn user(&mut self, username: &Name) -> Option<Name> {
        let id = self.known(self.run.facts.user_named(username))?;
        Some(self.known(self.run.facts.person(id))?.username.clone())
    }

    fn option(&mut self, picker: &Picker, chosen: &Value) -> Option<(Value, Row)> {
        let run = self.run;
        match Clerk::new(run.facts.shelf(), &run.rows).option(picker, chosen) {
            Ok(found) => found,
            Err(Refusal::Needs(need)) => self.known(Err(Need::Table(need))),
            Err(Refusal::Misfit(cause)) => {
                let table = &picker.table;
                self.unfit = Some(format!(
                    "the form no longer fits its table `{table}` ({cause}); ask an administrator to migrate the request"
                ));
                None
            }
        }
    }

    fn upload(&mut self, id: &Name) -> Option<Attachment> {
        let file = self.known(self.run.facts.upload(self.run.tree.header.actor?, id))?;
        self.files.push(file.id.clone());
        Some(file)
    }
}
