//! The variables that a model marks as personal, and whose each is.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use stepwell_scripting::Name;

use super::Process;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PersonalVariable {
    pub name: Name,
    pub whose: Whose,
}

/// The person with whose erasure a variable goes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whose {
    /// Whoever started the request.
    Initiator,
    /// Each value is the person's who entered it.
    Actor,
    /// Whoever this variable names.
    NamedBy(Name),
}

impl PersonalVariable {
    /// Reads `iban` or `salary:employee`.
    pub(crate) fn parse(mark: &str) -> Option<Self> {
        let (name, whose) = mark.split_once(':').unwrap_or((mark, "initiator"));
        Some(Self { name: variable(name)?, whose: Whose::parse(whose)? })
    }
}

impl Whose {
    fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "initiator" | "true" | "yes" | "" => Some(Self::Initiator),
            "actor" => Some(Self::Actor),
            _ => variable(text).map(Self::NamedBy),
        }
    }
}

fn variable(text: &str) -> Option<Name> {
    let is_one_name = |name: &&str| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || ".:".contains(c));
    Some(text.trim()).filter(is_one_name).map(Name::from)
}

impl Process {
    pub fn personal_variables(&self) -> BTreeSet<PersonalVariable> {
        self.personal_marks().iter().filter_map(|mark| PersonalVariable::parse(mark)).collect()
    }

    /// Its own, and those of its forms' fields, all written alike.
    pub(crate) fn personal_marks(&self) -> Vec<String> {
        let mut marks = self.personal.clone();
        let mut pending: Vec<(&Json, Option<&str>, Option<&str>)> =
            self.forms.values().map(|form| (form.source(), None, None)).collect();
        while let Some((component, within, inherited)) = pending.pop() {
            let own = ["key", "path"].into_iter().find_map(|it| component[it].as_str().filter(|key| !key.is_empty()));
            // A field inside a group or list marks the whole variable that holds it.
            let variable = within.or(own.and_then(|key| key.split('.').next()));
            let whose = match &component["properties"]["personal"] {
                Json::Bool(true) => Some("initiator"),
                Json::String(whose) if !["false", "no"].contains(&whose.trim().to_lowercase().as_str()) => {
                    Some(whose.as_str())
                }
                _ => inherited,
            };
            marks.extend(variable.zip(whose).map(|(variable, whose)| format!("{variable}:{whose}")));
            pending.extend(component["components"].as_array().into_iter().flatten().map(|it| (it, variable, whose)));
        }
        marks
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::forms::Form;

    #[test]
    fn a_process_and_the_fields_of_its_forms_mark_whole_variables() {
        let field = |key, whose| json!({"type": "textfield", "key": key, "properties": {"personal": whose}});
        let form = json!({"components": [
            field("home.street", "true"), field("phone", "Actor"), field("colour", "false"),
            {"type": "dynamiclist", "path": "children", "components": [field("name", "employee")]},
            {"type": "group", "properties": {"personal": true}, "components": [{"type": "number", "key": "age"}]},
        ]});
        let process = Process {
            personal: vec!["iban".into(), "salary: employee".into()],
            forms: [("form".to_owned(), Form::parse(&form).unwrap())].into(),
            ..Process::default()
        };
        let employee = || Whose::NamedBy("employee".into());
        let expected = [
            ("age", Whose::Initiator),
            ("children", employee()),
            ("home", Whose::Initiator),
            ("iban", Whose::Initiator),
            ("phone", Whose::Actor),
            ("salary", employee()),
        ];
        let expected = expected.map(|(name, whose)| PersonalVariable { name: name.into(), whose });
        assert_eq!(process.personal_variables(), expected.into());
    }
}
