//! Messages and signals that come from outside, and the named events that scripts have emitted.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value as Json;
use stepwell_kernel::Address;
use stepwell_scripting::Name;

use super::access::{Target, not_found};
use super::policy::{Action, Extent, permit};
use super::{input, instances};
use crate::runtime::Lineage;
use crate::runtime::messages::DEFAULT_MESSAGE_LIFE;
use crate::store::{Act, Chore, EmittedEvent, Message, Rows, Signal};
use crate::workers::CLAIM;
use crate::{Caller, Error, Page, PageRequest, Result};

const MAX_MESSAGE_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);

pub struct NewMessage<'a> {
    pub name: &'a str,
    pub instance: Option<&'a str>,
    pub business_key: Option<&'a str>,
    pub correlation_key: Option<&'a str>,
    pub variables: Option<&'a Json>,
    pub idempotency_key: Option<&'a str>,
    /// How long it waits for a taker.
    pub expires_in_seconds: Option<i32>,
}

/// What has become of a message.
pub struct Published {
    pub id: i64,
    pub name: Name,
    /// The instance that consumed it.
    pub taker: Option<Address>,
    pub expires_at: Timestamp,
}

impl From<Message> for Published {
    fn from(Message { id, name, taker, expires_at, .. }: Message) -> Self {
        Published { id, name, taker: taker.map(|(root, key)| Address { root, key }), expires_at }
    }
}

/// Answers once the message has been delivered, or has been stored to wait for a taker.
pub async fn publish(caller: &Caller, new: NewMessage<'_>) -> Result<Published> {
    // A message that names no instance may reach any process.
    let extent = if new.instance.is_some() { Extent::SomeProcess } else { Extent::EveryProcess };
    let account = permit(caller, Action::Operate(extent))?;
    let (tenant, engine) = (&account.tenant, account.tenant.engine());
    let life = new.expires_in_seconds.map_or(DEFAULT_MESSAGE_LIFE, |seconds| SignedDuration::from_secs(seconds.into()));
    if life.is_negative() || life > MAX_MESSAGE_LIFE {
        return Err(Error::invalid("expiresInSeconds", format!("expected 0 to {}", MAX_MESSAGE_LIFE.as_secs())));
    }
    let address = new.instance.map(Target::instance).transpose()?.map(|target| target.address);
    let (name, variables) = (input::key("name", new.name)?, input::variables(new.variables)?);
    let message = Message {
        instance: address.map(|address| (address.root, address.key)),
        business_key: input::optional_key("businessKey", new.business_key)?,
        correlation_key: input::optional_key("correlationKey", new.correlation_key)?,
        idempotency_key: input::optional_key("idempotencyKey", new.idempotency_key)?.map(|key| key.to_string()),
        sender: Some(account.person().id),
        ..Message::new(engine.next_id(), name, variables, engine.now() + life)
    };
    if let Some(address) = address
        && addressee(caller, address).await?.view().ending.is_some()
    {
        // The first sending may be what ended it.
        let first = tenant.repeated(&message).await?.map(Published::from);
        return first.ok_or_else(|| Error::Conflict("The instance has ended, and takes no more messages.".into()));
    }
    Ok(Box::pin(tenant.publish(message)).await?.into())
}

async fn addressee(caller: &Caller, address: Address) -> Result<instances::Instance> {
    let instance = instances::get(caller, &address.to_string()).await?.ok_or_else(|| not_found(None))?;
    permit(caller, Action::Operate(Extent::Process(&instance.root().view().process)))?;
    Ok(instance)
}

/// Answers with the signal's id once it is stored and its first page is delivered. The workers deliver the rest.
pub async fn broadcast(caller: &Caller, name: &str, variables: Option<&Json>) -> Result<i64> {
    let account = permit(caller, Action::Operate(Extent::EveryProcess))?;
    let (tenant, engine) = (&account.tenant, account.tenant.engine());
    let signal = Signal {
        id: engine.next_id(),
        name: input::key("name", name)?,
        variables: input::variables(variables)?,
        thrown_at: engine.now(),
        thrower: None,
        sender: Some(account.person().id),
        lineage: Lineage::default(),
        reached: None,
        has_held_start: false,
    };
    // Stored as if a worker had claimed it, so that one takes over if this request is cut short.
    let (mut claimed, mut rest) = (Rows::new(tenant.id()), Rows::new(tenant.id()));
    claimed.schedule(&Chore::DeliverSignal(Box::new(signal.clone())), signal.thrown_at + CLAIM);
    claimed.record(Act::new(signal.sender, "signal.broadcast", &signal.name), signal.thrown_at);
    tenant.store(claimed).await?;
    let first_page = async {
        tenant.deliver_page(&signal, &mut rest).await?;
        tenant.store(rest).await
    };
    // The signal will be delivered now, so an error would only make its sender broadcast it a second time.
    if let Err(error) = Box::pin(first_page).await {
        tracing::warn!(%error, "a signal's first page is left to the workers");
    }
    Ok(signal.id)
}

/// Newest first.
pub async fn emitted(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<EmittedEvent>> {
    permit(caller, Action::Operate(Extent::EveryProcess))?.tenant.read().await?.emitted_events(request).await
}
