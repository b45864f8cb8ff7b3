//! HTTP steps and mail steps, as Stepwell writes them.

use stepwell_scripting::{Name, Template};

use super::element::{Element, template};
use super::variables::{parameters, value};
use super::{foreign_steps, jobs};
use crate::process::*;

/// Nothing, if the task is neither, and so is a job.
pub(super) fn read(element: Element, node: &mut Node) -> Option<Kind> {
    match element.own_setting("type") {
        Some("http") => Some(Kind::HttpTask(Box::new(http(element)))),
        Some("mail") => Some(Kind::MailTask(Box::new(mail(element)))),
        _ => foreign_steps::read(element, node),
    }
}

fn http(element: Element) -> HttpTask {
    let header = |Mapping { name, value }: Mapping| Header { name, value: value.into() };
    HttpTask {
        connection: element.name_setting("connection"),
        method: element.template_setting("method"),
        url: element.template_setting("url").unwrap_or_else(|| template("")),
        headers: parameters(element.extensions("header")).map(header).collect(),
        body: element.extension("body").map(|body| value(body).into()),
        timeout: element.template_setting("timeout"),
        retries: element.template_setting("retries").or_else(|| jobs::retries(element)),
        as_text: element.is("asText"),
        result_variable: element.name_setting("resultVariable"),
        response: parameters(element.extensions("response")).collect(),
        statuses: element.extensions("status").map(status_rule).collect(),
    }
}

fn status_rule(element: Element) -> StatusRule {
    let then = element.attribute("then").map_or(Reaction::Error, |written| {
        Reaction::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(written)).unwrap_or_else(|| {
            element.invalid(format!("has `then=\"{written}\"`"), "write `error`, `complete`, `retry` or `incident`");
            Reaction::Error
        })
    });
    let status = element.attribute("status").unwrap_or_default().to_owned();
    StatusRule { status, then, code: element.attribute("code").map(Name::from) }
}

fn mail(element: Element) -> MailTask {
    let each = |tag: &str| -> Vec<Template> {
        element.extensions(tag).filter_map(Element::text).map(|text| template(&text)).collect()
    };
    MailTask {
        to: each("to"),
        cc: each("cc"),
        bcc: each("bcc"),
        reply_to: element.template_setting("replyTo"),
        subject: element.template_setting("subject"),
        text: each("text").pop(),
        html: each("html").pop(),
    }
}
