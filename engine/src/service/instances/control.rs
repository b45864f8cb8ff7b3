//! Starting, cancelling, suspending and mending instances.

use serde_json::{Value as Json, json};
use stepwell_kernel::{Address, CalledVersion, Callee, Command, Key, State};

use super::{Instance, load_one};
use crate::runtime::{Done, Failure, Lineage};
use crate::service::access::{Target, member};
use crate::service::input;
use crate::{Account, Caller, Error, Result};

pub struct NewInstance<'a> {
    pub process: &'a str,
    /// The latest, unless given.
    pub version: Option<i32>,
    pub business_key: Option<&'a str>,
    pub variables: Option<&'a Json>,
    pub idempotency_key: Option<&'a str>,
}

/// The command that starts what was asked for, if the caller may.
pub(in crate::service) async fn start_command(account: &Account, new: &NewInstance<'_>) -> Result<Command> {
    let (tenant, process) = (&account.tenant, new.process);
    let exactly = |version: i32| CalledVersion::Exactly(version.try_into().unwrap_or_default());
    let callee = Callee { key: process.into(), version: new.version.map_or(CalledVersion::Latest, exactly) };
    let definition = tenant.callee(&callee).await?.ok_or_else(|| {
        let version = new.version.map(|version| format!(" in version {version}")).unwrap_or_default();
        Error::NotFound(format!("No process `{process}` is deployed{version}."))
    })?;
    if !account.may_start(tenant.definition(definition).await?.definition.process()) {
        return Err(Error::Forbidden(match account.powers() {
            Some(_) => format!("This API key lacks the scope START for `{process}`."),
            None => format!("Only certain people may start `{process}`, and you are not among them."),
        }));
    }
    let business_key = input::optional_key("businessKey", new.business_key)?;
    Ok(Command::Start { definition, start_event: None, business_key, variables: input::variables(new.variables)? })
}

pub async fn start(caller: &Caller, new: NewInstance<'_>) -> Result<Instance> {
    let account = member(caller)?;
    let (tenant, process, command) = (&account.tenant, new.process, start_command(account, &new).await?);
    let key = input::optional_key("idempotencyKey", new.idempotency_key)?.map(|key| format!("start {process:?} {key}"));
    let instance =
        Instance::of_root(tenant.start(Some(account.person()), &command, key.as_deref(), &Lineage::default()).await?);
    if instance.view().initiator != Some(account.person().id) && !account.may_read(instance.address().root).await? {
        return Err(Error::Conflict(
            "Someone else has used this idempotency key for this process. Choose another.".into(),
        ));
    }
    let definition = &tenant.definition(instance.view().definition).await?.definition;
    if definition.contents(None).start_events.iter().any(|&start| definition.form(start).is_some()) {
        Box::pin(crate::service::drafts::forget_start(account, process)).await;
    }
    Ok(instance)
}

/// An initiator may cancel what they started. Only one who operates the process can pick out an instance that it called.
pub async fn cancel(caller: &Caller, id: &str, reason: Option<&str>) -> Result<Instance> {
    let (account, target, reason) = (member(caller)?, Target::instance(id)?, input::words("reason", reason)?);
    let instance = target.address.key;
    let decide = |state: &State| {
        let initiator = state.instance(instance)?.ok_or(Failure::NotOpen)?.initiator;
        let command = Command::Cancel { instance, reason: reason.clone() };
        if instance == Key::ROOT && initiator == Some(account.person().id) {
            Ok(command.into())
        } else if account.operates(state) {
            Ok(account.audited(command, "instance.cancelled", id, json!({ "reason": reason })))
        } else {
            Err(Failure::NotPermitted.into())
        }
    };
    let done = target
        .command(account, "Only its initiator, or someone who operates its process, may cancel an instance.", &decide)
        .await?;
    after(account, done, instance).await
}

pub async fn suspend(caller: &Caller, id: &str) -> Result<Instance> {
    command_root(caller, id, "suspend an instance", "instance.suspended", Command::Suspend).await
}

/// Also lifts a quarantine.
pub async fn resume(caller: &Caller, id: &str) -> Result<Instance> {
    command_root(caller, id, "resume an instance", "instance.resumed", Command::Resume).await
}

async fn command_root(caller: &Caller, id: &str, deed: &str, action: &str, command: Command) -> Result<Instance> {
    let (account, target) = (member(caller)?, Target::instance(id)?);
    let decide = |state: &State| match state.instance(target.address.key)?.ok_or(Failure::NotOpen)?.key {
        Key::ROOT => Ok(account.audited(command.clone(), action, id, json!({}))),
        _ => {
            let root = Address { key: Key::ROOT, ..target.address };
            let advice = format!("A called instance is suspended and resumed together with its root, which is {root}.");
            Err(Error::Conflict(advice).into())
        }
    };
    Ok(Instance::of_root(target.operate(account, deed, &decide).await?.root))
}

pub async fn set_variables(caller: &Caller, id: &str, variables: &Json) -> Result<Instance> {
    let (account, target, variables) = (member(caller)?, Target::instance(id)?, input::variables(Some(variables))?);
    let at = target.address.key;
    let decide = |state: &State| {
        state.instance(at)?.ok_or(Failure::NotOpen)?;
        let command = Command::SetVariables { at, variables: variables.clone() };
        Ok(account.audited(command, "instance.variables_set", id, json!({ "names": Vec::from_iter(variables.keys()) })))
    };
    after(account, target.operate(account, "set an instance's variables", &decide).await?, at).await
}

/// An instance as a command has left it.
async fn after(account: &Account, done: Done, key: Key) -> Result<Instance> {
    match key {
        Key::ROOT => Ok(Instance::of_root(done.root)),
        _ => load_one(&account.tenant, Address { root: done.root.id, key }).await,
    }
}
