//! The settings of the components that take input.

use serde_json::Value as Json;
use stepwell_scripting::{Decimal, Value, parse_number};

use super::usage::Purpose;
use super::{Reader, Site, expression_text};
use crate::forms::field::{Field, Kind};
use crate::forms::files::FileRules;
use crate::forms::item::{Limit, Setting};
use crate::forms::scalars::{Format, NumberRules, TextRules};

const DISPLAY_ONLY: [&str; 9] =
    ["text", "html", "image", "iframe", "table", "documentPreview", "spacer", "separator", "button"];
/// With one of these as an expression, a value that was fine when it was stored may no longer be.
const CONSTRAINTS: [&str; 5] =
    ["/validate/min", "/validate/max", "/validate/minLength", "/validate/maxLength", "/valuesExpression"];

impl Reader {
    /// Nothing, for a component that takes no input.
    pub(super) fn input(&mut self, site: Site, kind: &str) -> Option<Field> {
        let picks_users = site.text("/properties/picker").is_some_and(|what| what.trim().eq_ignore_ascii_case("user"));
        let kind = match kind {
            _ if let Some(picker) = self.picker(site) => match kind {
                "textfield" | "select" => Kind::Row(picker),
                "taglist" => Kind::Rows(picker),
                _ => return self.no_input(site, "a table, but is no textfield, select or taglist"),
            },
            "textfield" | "select" if picks_users => Kind::User,
            "taglist" if picks_users => Kind::Users,
            _ if picks_users => return self.no_input(site, "a user picker that is no textfield, select or taglist"),
            "textfield" | "textarea" => Kind::Text(self.text_rules(site)),
            "number" => Kind::Number(self.number_rules(site)),
            "checkbox" => Kind::Checkbox,
            "radio" | "select" => Kind::OneOf(self.options(site)),
            "checklist" | "taglist" => Kind::SomeOf(self.options(site)),
            "datetime" => self.time_kind(site),
            "filepicker" => {
                Kind::Files(FileRules { multiple: self.value(site, "/multiple"), accept: self.value(site, "/accept") })
            }
            _ if DISPLAY_ONLY.contains(&kind) => return None,
            _ => return self.no_input(site, &format!("the type \"{kind:.255}\"")),
        };
        Some(Field {
            kind,
            fill: None,
            required: self.flag(site, "/validate/required"),
            default: Some(self.value(site, "/defaultValue")).filter(|it| !matches!(it, Setting::Fixed(Value::Null))),
            refuses_past: self.flag(site, "/disallowPassedDates"),
            has_moving_rules: CONSTRAINTS.iter().any(|pointer| site.get(pointer).and_then(expression_text).is_some()),
        })
    }

    fn no_input(&mut self, site: Site, what: &str) -> Option<Field> {
        self.unsupported(site, what);
        None
    }

    fn value(&mut self, site: Site, pointer: &str) -> Setting<Value> {
        self.setting(site, pointer, "a value", |json| Value::from_json(json).ok())
            .unwrap_or(Setting::Fixed(Value::Null))
    }

    fn limit(&mut self, site: Site, pointer: &str) -> Limit {
        self.setting(site, pointer, "a number", |json| number(json).map(Some)).unwrap_or(Setting::Fixed(None))
    }

    fn text_rules(&mut self, site: Site) -> TextRules {
        let format = match site.text("/validate/validationType") {
            Some("email") => Some(Format::Email),
            Some("phone") => Some(Format::Phone),
            None | Some("custom") => None,
            Some(other) => {
                self.unsupported(site, &format!("the validation type \"{other}\""));
                None
            }
        };
        let pattern = site.text("/validate/pattern").and_then(|pattern| {
            let compiled = self.patterns.compile(pattern).inspect_err(|what| self.unsupported(site, what)).ok()?;
            let message = site.text("/validate/patternErrorMessage").map(String::from);
            Some((compiled, message.unwrap_or_else(|| format!("must match {pattern}"))))
        });
        TextRules {
            min_length: self.limit(site, "/validate/minLength"),
            max_length: self.limit(site, "/validate/maxLength"),
            pattern,
            format,
        }
    }

    fn number_rules(&mut self, site: Site) -> NumberRules {
        NumberRules {
            min: self.limit(site, "/validate/min"),
            max: self.limit(site, "/validate/max"),
            decimals: self.fixed(site, "/decimalDigits", "a number", number),
            step: self.fixed(site, "/increment", "a number", number),
            sent_as_text: self.flag(site, "/serializeToString"),
        }
    }

    /// The viewer takes `valuesKey` for one name, dots and all.
    fn options(&mut self, site: Site) -> Setting<Value> {
        match site.text("/valuesKey") {
            Some(key) => {
                if key.contains('.') {
                    let advice = format!("the viewer finds no options there; write \"valuesExpression\": \"={key}\"");
                    self.problems.push(format!("{} has a dot in its \"valuesKey\": {advice}", site.title()));
                }
                self.expression(site, &format!("`{key}`"), Purpose::Check)
                    .map_or(Setting::Fixed(Value::Null), Setting::Computed)
            }
            None if site.get("/values").is_some() => self.value(site, "/values"),
            None => self.value(site, "/valuesExpression"),
        }
    }

    fn time_kind(&mut self, site: Site) -> Kind {
        match (site.text("/subtype"), site.text("/timeSerializingFormat")) {
            (Some("datetime"), Some("no_timezone")) => Kind::WallClock,
            (Some("datetime"), _) => Kind::Instant,
            (Some("time"), _) => Kind::TimeOfDay,
            (None | Some("date"), _) => Kind::Date,
            (Some(other), _) => {
                self.unsupported(site, &format!("the subtype \"{other}\""));
                Kind::Date
            }
        }
    }
}

fn number(json: &Json) -> Option<Decimal> {
    parse_number(json.to_string().trim_matches('"')).ok()
}
