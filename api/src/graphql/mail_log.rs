//! What became of a tenant's mail.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::mail::{self, Body, Content};
use stepwell_engine::service::mail::log;

use super::caller;
use super::paging::{Connection, page_request};
use super::preferences::MailKind;
use super::scalars::DateTime;

/// How far a mail has come.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "mail::MailStatus")]
enum MailStatus {
    /// It waits for its first attempt, or its next.
    Queued,
    /// The SMTP server has taken it.
    Sent,
    /// It was refused for good, or its attempts ran out.
    Failed,
    /// No SMTP server is set, so it is only here.
    Logged,
    /// It was obsolete before it could leave.
    Dropped,
}

/// One mail to one recipient. It is kept for 30 days.
#[derive(SimpleObject)]
struct Mail {
    /// The mail's id.
    id: ID,
    /// Its `Message-ID` header, which is the same at every attempt.
    message_id: String,
    /// What it is about.
    kind: MailKind,
    /// How far it has come.
    status: MailStatus,
    /// Its recipient.
    to: Vec<String>,
    /// Its subject.
    subject: String,
    /// Its plain text. That of an invitation or a password reset is never shown.
    text: Option<String>,
    /// Its HTML, likewise. Show it only in a sandbox.
    html: Option<String>,
    /// The request that it is about.
    instance_id: Option<ID>,
    /// When it was written.
    created_at: DateTime,
    /// How often it has been tried.
    attempts: i64,
    /// When it is next due, while it is queued.
    next_attempt_at: Option<DateTime>,
    /// Why its last attempt failed, or why it was dropped.
    error: Option<String>,
}

impl From<mail::Mail> for Mail {
    fn from(mail::Mail { id, status, created_at, due_at, attempts, error, letter }: mail::Mail) -> Self {
        let Content { text, html } = match letter.body {
            Body::Open(content) => content,
            Body::Sealed(_) | Body::Erased => Content::default(),
        };
        Self {
            id: id.into(),
            message_id: letter.message_id,
            kind: letter.kind.into(),
            status: status.into(),
            to: vec![letter.recipient],
            subject: letter.subject,
            text,
            html,
            instance_id: letter.instance.map(Into::into),
            created_at: DateTime(created_at),
            attempts,
            next_attempt_at: due_at.map(DateTime),
            error,
        }
    }
}

/// Where to send a test mail.
#[derive(InputObject)]
struct SendTestMailInput {
    /// An email address.
    to: String,
}

/// A mail that has not been sent.
#[derive(InputObject)]
struct RetryMailInput {
    /// The mail's id.
    id: ID,
}

#[derive(Default)]
pub(super) struct MailLogQueries;

#[Object]
impl MailLogQueries {
    /// The tenant's mail, newest first. Administrators only.
    async fn mail_log(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only mail with this status.")] status: Option<MailStatus>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Mail>> {
        let page = log::list(caller(context), status.map(Into::into), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |mail| mail.id, Mail::from))
    }
}

#[derive(Default)]
pub(super) struct MailLogMutations;

#[Object]
impl MailLogMutations {
    /// Tries once to send a test mail, and answers with how it fared. Administrators only.
    async fn send_test_mail(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Where to send it.")] input: SendTestMailInput,
    ) -> Result<Mail> {
        Ok(log::send_test(caller(context), &input.to).await?.into())
    }

    /// Queues a mail for another attempt now. Administrators only.
    async fn retry_mail(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The mail.")] input: RetryMailInput,
    ) -> Result<Mail> {
        Ok(log::retry(caller(context), &input.id).await?.into())
    }
}
