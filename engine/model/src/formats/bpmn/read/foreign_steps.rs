//! Other engines' HTTP and mail tasks. One that a step could not stand in for stays a job.

use std::collections::BTreeMap;

use stepwell_scripting::{Name, Script, Source, Template};

use super::element::{Element, template};
use super::jobs;
use super::variables::{declare_locals, parameters};
use crate::formats::bpmn::dialect::has_expression;
use crate::process::*;

/// What a connector's output parameters can read, each with its place in the response.
const CONNECTOR_RESULTS: [(&str, &str); 3] =
    [("response", "${response.body}"), ("statusCode", "${response.status}"), ("headers", "${response.headers}")];
/// Neither engine minds a status unless the model says so.
const UNMINDED_STATUSES: [&str; 3] = ["3xx", "4xx", "5xx"];
const HARMLESS_FIELDS: [&str; 5] =
    ["charset", "requestBodyEncoding", "disallowRedirects", "saveResponseParametersTransient", "exceptionVariableName"];

pub(super) fn read(element: Element, node: &mut Node) -> Option<Kind> {
    let connector = element.extension("connector");
    let connector = connector.filter(|it| it.child_text("connectorId").as_deref() == Some("http-connector"));
    let mut task = match (element.setting("type"), connector) {
        (Some("mail"), _) => return mail(Settings::of_fields(element)?).map(|task| Kind::MailTask(Box::new(task))),
        (Some("http"), _) => flowable_http(Settings::of_fields(element)?, node)?,
        (None, Some(connector)) => camunda_http(connector, node)?,
        _ => return None,
    };
    task.retries = jobs::retries(element);
    for class in UNMINDED_STATUSES {
        if !task.statuses.iter().any(|rule| rule.status.eq_ignore_ascii_case(class)) {
            task.statuses.push(StatusRule { status: class.into(), then: Reaction::Complete, code: None });
        }
    }
    if task.fixed_origin().is_none() {
        let help = format!("create the connection `{}`, with the base URL that all its calls lie under", node.id);
        element.not_imported("computes its URL's host, so it calls through a connection", help);
        task.connection = Some(node.id.clone());
    }
    Some(Kind::HttpTask(Box::new(task)))
}

/// The named settings of a task that have not been used yet.
struct Settings<'a> {
    element: Element<'a>,
    values: BTreeMap<Name, Script>,
}

impl<'a> Settings<'a> {
    fn new(element: Element<'a>, mappings: impl Iterator<Item = Mapping>) -> Self {
        let is_set = |mapping: &Mapping| mapping.value != Script::text("");
        Settings { element, values: mappings.filter(is_set).map(|it| (it.name, it.value)).collect() }
    }

    fn of_fields(element: Element<'a>) -> Option<Self> {
        let fields = || element.extensions("field");
        (!fields().any(jobs::calls_java)).then(|| Settings::new(element, fields().map(jobs::field)))
    }

    fn take(&mut self, name: &str) -> Option<Template> {
        self.values.remove(name).map(Template)
    }

    /// The setting as it is written, `${…}` and all.
    fn written(&mut self, name: &str) -> Option<String> {
        let Source::Text(text) = self.values.get(name)?.source().clone() else { return None };
        self.values.remove(name).map(|_| text)
    }

    /// One that is computed is left over, and so reported.
    fn fixed(&mut self, name: &str) -> Option<String> {
        let value = self.values.get(name)?.constant()?;
        self.values.remove(name).map(|_| value.to_string())
    }

    fn is(&mut self, flag: &str) -> bool {
        self.fixed(flag).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    fn report_the_rest(self) {
        let is_off = |value: &Script| value.constant().is_some_and(|value| value.to_string() == "false");
        for (name, value) in &self.values {
            if !HARMLESS_FIELDS.contains(&name.as_str()) && !is_off(value) {
                let help = match name.as_str() {
                    "from" => {
                        "mail comes from the sender that the tenant's mail settings name; set `replyTo` for answers"
                    }
                    _ => "remove it, if the process does not depend on it",
                };
                self.element.not_imported(format!("has the setting `{name}`, which has no effect in Stepwell"), help);
            }
        }
    }
}

fn mail(mut settings: Settings) -> Option<MailTask> {
    let text = settings.take("text");
    let task = MailTask {
        to: Vec::from_iter(settings.take("to")),
        cc: Vec::from_iter(settings.take("cc")),
        bcc: Vec::from_iter(settings.take("bcc")),
        reply_to: settings.take("replyTo"),
        subject: settings.take("subject"),
        text: text.or_else(|| settings.fixed("textVar").map(|name| template(&format!("${{{name}}}")))),
        html: settings.take("html"),
    };
    task.recipients().next()?;
    // Neither markup in a variable nor an attachment can be sent, and the mail would be nothing without them.
    if settings.values.contains_key("htmlVar") || settings.values.contains_key("attachments") {
        return None;
    }
    settings.report_the_rest();
    Some(task)
}

fn flowable_http(mut settings: Settings, node: &Node) -> Option<HttpTask> {
    let mut task = HttpTask::new(settings.take("requestUrl")?);
    for line in settings.written("requestHeaders").unwrap_or_default().lines().filter(|it| !it.trim().is_empty()) {
        let (name, value) = line.split_once(':').filter(|(name, _)| !has_expression(name))?;
        task.headers.push(Header { name: name.trim().into(), value: template(value.trim()) });
    }
    (task.method, task.body) = (settings.take("requestMethod"), settings.take("requestBody"));
    let timeout = settings.written("requestTimeout").filter(|milliseconds| milliseconds != "0");
    task.timeout = timeout.map(|milliseconds| template(&format!("{milliseconds} milliseconds")));
    task.as_text = !settings.is("saveResponseVariableAsJson");
    let prefix = settings.fixed("resultVariablePrefix").unwrap_or_else(|| node.id.to_string());
    let variable = settings.fixed("responseVariableName").unwrap_or_else(|| format!("{prefix}ResponseBody"));
    task.result_variable = Some(variable.into());
    if settings.is("saveResponseParameters") {
        let save = |(name, value): (&str, &str)| Mapping {
            name: format!("{prefix}{name}").into(),
            value: Script::text(value),
        };
        task.response =
            [("ResponseStatusCode", "${response.status}"), ("ResponseHeaders", "${response.headers}")].map(save).into();
    }
    for (field, then) in [("handleStatusCodes", Reaction::Error), ("failStatusCodes", Reaction::Retry)] {
        let listed = settings.fixed(field).unwrap_or_default();
        let statuses = listed.split(',').map(str::trim).filter(|status| status.starts_with(['3', '4', '5']));
        task.statuses.extend(statuses.map(|status| StatusRule { status: status.into(), then, code: None }));
    }
    settings.report_the_rest();
    Some(task)
}

fn camunda_http(connector: Element, node: &mut Node) -> Option<HttpTask> {
    let mappings = connector.child("inputOutput")?;
    let input = |name: &str| mappings.children("inputParameter").find(|it| it.attribute("name") == Some(name));
    input("url")?;
    if input("headers").is_some_and(|headers| headers.child("map").is_none()) {
        return None;
    }
    let mut settings = Settings::new(connector, parameters(mappings.children("inputParameter")));
    let mut task = HttpTask::new(settings.take("url")?);
    (task.method, task.body, task.as_text) = (settings.take("method"), settings.take("payload"), true);
    if let Some(Source::Map(headers)) = settings.take("headers").map(|headers| headers.source().clone()) {
        let header = |(name, value): (String, Source)| Header { name: name.into(), value: Script::new(value).into() };
        task.headers = headers.into_iter().map(header).collect();
    }
    let outputs: Vec<Mapping> = parameters(mappings.children("outputParameter")).collect();
    for (name, place) in CONNECTOR_RESULTS {
        if outputs.iter().any(|output| output.value.reads().contains(name)) {
            declare_locals(node, [Name::from(name)]);
            task.response.push(Mapping { name: name.into(), value: Script::text(place) });
        }
    }
    node.outputs.splice(..0, outputs);
    settings.report_the_rest();
    Some(task)
}
