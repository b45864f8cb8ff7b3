//! Writes HTTP steps and mail steps.

use stepwell_scripting::Template;

use super::scripts::{holding, parameter};
use super::tag::Tag;
use crate::formats::bpmn::dialect::Dialect;
use crate::process::*;

pub(super) fn http(task: &HttpTask) -> Tag {
    let header = |it: &Header| holding(Tag::new("stepwell:header").set("name", &it.name), it.value.source());
    let status = |rule: &StatusRule| {
        let tag = Tag::new("stepwell:status").set("status", &rule.status).set("then", rule.then.name());
        tag.optional("code", rule.code.as_ref())
    };
    Tag::new("bpmn:serviceTask")
        .set("stepwell:type", "http")
        .optional("stepwell:connection", task.connection.as_ref())
        .template("stepwell:method", &task.method)
        .set("stepwell:url", Dialect::Text.encode(&task.url))
        .template("stepwell:timeout", &task.timeout)
        .template("stepwell:retries", &task.retries)
        .flag("stepwell:asText", task.as_text)
        .optional("stepwell:resultVariable", task.result_variable.as_ref())
        .extensions(task.headers.iter().map(header))
        .extensions(task.body.iter().map(|body| holding(Tag::new("stepwell:body"), body.source())))
        .extensions(task.response.iter().map(|mapping| parameter("stepwell:response", mapping)))
        .extensions(task.statuses.iter().map(status))
}

pub(super) fn mail(task: &MailTask) -> Tag {
    Tag::new("bpmn:sendTask")
        .set("stepwell:type", "mail")
        .template("stepwell:subject", &task.subject)
        .template("stepwell:replyTo", &task.reply_to)
        .extensions(each("stepwell:to", &task.to))
        .extensions(each("stepwell:cc", &task.cc))
        .extensions(each("stepwell:bcc", &task.bcc))
        .extensions(each("stepwell:text", &task.text))
        .extensions(each("stepwell:html", &task.html))
}

fn each<'a>(tag: &'static str, templates: impl IntoIterator<Item = &'a Template>) -> Vec<Tag> {
    templates.into_iter().map(|template| Tag::new(tag).text(Dialect::Text.encode(template))).collect()
}
