//! What a tenant has set up: webhooks in both directions, and feeds. Each tenant's handle carries all of them.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use url::Url;

use super::{Interest, Secrets};

/// Sends events to a URL.
#[derive(Clone, Serialize, Deserialize)]
pub struct Webhook {
    pub id: i64,
    pub description: Option<String>,
    pub interest: Interest,
    pub url: String,
    pub secrets: Secrets,
    /// Why it takes and sends nothing.
    pub disabled: Option<String>,
}

/// Keeps events until they are fetched.
#[derive(Clone, Serialize, Deserialize)]
pub struct Feed {
    pub id: i64,
    pub description: Option<String>,
    pub interest: Interest,
}

/// A URL at which signed requests start a process or publish a message.
#[derive(Clone, Serialize, Deserialize)]
pub struct InboundWebhook {
    pub id: i64,
    /// The last part of its URL.
    pub name: String,
    pub action: InboundAction,
    /// The process's key, or the message's name.
    pub target: String,
    pub mapping: Option<String>,
    pub scheme: Scheme,
    pub secrets: Secrets,
    pub is_enabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InboundAction {
    StartProcess,
    PublishMessage,
}

/// How a sender signs.
#[derive(Clone, Serialize, Deserialize)]
pub enum Scheme {
    /// Standard Webhooks.
    Standard,
    /// An HMAC-SHA256 of the body alone. The headers' names are in lower case.
    Body { signature_header: String, id_header: String },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Integration {
    Webhook(Webhook),
    Feed(Feed),
    Inbound(InboundWebhook),
}

impl Integration {
    pub fn id(&self) -> i64 {
        let (Self::Webhook(Webhook { id, .. })
        | Self::Feed(Feed { id, .. })
        | Self::Inbound(InboundWebhook { id, .. })) = self;
        *id
    }

    /// For the audit log. A URL's path may be a secret, so only its host is given.
    pub fn summary(&self) -> Json {
        match self {
            Self::Webhook(Webhook { url, interest, disabled, .. }) => {
                let host = Url::parse(url).ok().and_then(|url| url.host_str().map(String::from));
                json!({ "host": host, "interest": interest, "disabled": disabled })
            }
            Self::Feed(Feed { interest, .. }) => json!({ "interest": interest }),
            Self::Inbound(InboundWebhook { name, action, target, is_enabled, .. }) => {
                json!({ "name": name, "action": action, "target": target, "enabled": is_enabled })
            }
        }
    }
}

/// Each list is in the order of creation.
#[derive(Default)]
pub(crate) struct Integrations {
    pub webhooks: Vec<Webhook>,
    pub feeds: Vec<Feed>,
    pub inbound: Vec<InboundWebhook>,
}

impl FromIterator<Integration> for Integrations {
    fn from_iter<All: IntoIterator<Item = Integration>>(all: All) -> Self {
        let mut integrations = Self::default();
        for integration in all {
            match integration {
                Integration::Webhook(webhook) => integrations.webhooks.push(webhook),
                Integration::Feed(feed) => integrations.feeds.push(feed),
                Integration::Inbound(inbound) => integrations.inbound.push(inbound),
            }
        }
        integrations
    }
}

/// Who gets an event.
#[derive(Clone, Copy)]
pub(super) enum Recipient {
    Webhook(i64),
    Feed(i64),
}

impl Integrations {
    pub(super) fn subscribers(&self) -> impl Iterator<Item = (Recipient, &Interest)> {
        let enabled = self.webhooks.iter().filter(|webhook| webhook.disabled.is_none());
        let feeds = self.feeds.iter().map(|feed| (Recipient::Feed(feed.id), &feed.interest));
        enabled.map(|webhook| (Recipient::Webhook(webhook.id), &webhook.interest)).chain(feeds)
    }
}
