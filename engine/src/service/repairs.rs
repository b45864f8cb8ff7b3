//! Repairing one instance at once, or many in a batch.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};
use stepwell_kernel::migration::{self, Repair};
use stepwell_kernel::{Address, Key, State};
use stepwell_model::schedule::Calendar;

use super::access::{Target, member};
use super::batches::{self, Selection};
use super::input;
use super::instances::{self, Instance};
use super::policy::{Action, Extent, permit};
use crate::batches::{Batch, Preview, Remedy};
use crate::store::Act;
use crate::{Account, Caller, Error, Result};

pub async fn preview(caller: &Caller, repair: Repair, selection: Selection) -> Result<Preview> {
    let account = permit(caller, Action::Operate(Extent::SomeProcess))?;
    let repair = aimed(account, repair, selection.ids.as_deref().unwrap_or_default())?;
    batches::preview(account, Remedy::Repair(repair.into()), selection).await
}

pub async fn start(caller: &Caller, repair: Repair, selection: Selection) -> Result<Batch> {
    let account = permit(caller, Action::Operate(Extent::SomeProcess))?;
    let repair = aimed(account, repair, selection.ids.as_deref().unwrap_or_default())?;
    let act = Act { forced: repair.force, ..Act::new(account.person().id, "repair.started", "").with(detail(&repair)) };
    batches::start(account, Remedy::Repair(repair.into()), selection, act).await
}

/// Fails with a conflict if the repair is blocked.
pub async fn repair(caller: &Caller, id: &str, repair: Repair) -> Result<Instance> {
    let (account, target) = (member(caller)?, Target::instance(id)?);
    let repair = aimed(account, repair, &[id.into()])?;
    let (is_forced, detail) = (repair.force, detail(&repair));
    let prepared = Remedy::Repair(repair.into()).prepare(&account.tenant).await?;
    let decide = |_: &State| match is_forced {
        true => Ok(account.overriding(prepared.command(), "instance.repaired", id, detail.clone())),
        false => Ok(account.audited(prepared.command(), "instance.repaired", id, detail.clone())),
    };
    target.operate(account, "repair an instance", &decide).await?;
    instances::load_one(&account.tenant, target.address).await
}

/// A repair goes to a root. One that was asked for a called instance must not be carried out on its caller.
fn aimed(account: &Account, repair: Repair, ids: &[String]) -> Result<Repair> {
    check_times(&repair, account.tenant.engine().now())?;
    let repair = Repair { reason: input::words("reason", repair.reason.as_deref())?, ..repair };
    let is_called = |id: &String| id.trim().parse::<Address>().is_ok_and(|address| address.key != Key::ROOT);
    match ids {
        _ if repair.only.is_some() || !ids.iter().any(is_called) => Ok(repair),
        [called] => Ok(Repair { only: Some(called.trim().into()), ..repair }),
        _ => Err(Error::invalid("instanceIds", "expected one called instance, or else roots and `calledProcess`")),
    }
}

/// Whether a time can be read depends on neither the tenant's calendar nor its zone.
fn check_times(repair: &Repair, now: Timestamp) -> Result<()> {
    for (at, action) in repair.actions.iter().enumerate() {
        if let migration::Action::RescheduleTimer { due, .. } = action
            && let Err(error) = Calendar::default().schedule(&due.as_str().into(), now, &TimeZone::UTC)
        {
            let problem = format!("{error}; a time from now is written as `PT2H`, `P1D` or `3 working days`");
            return Err(Error::invalid(format!("actions.{at}.due"), problem));
        }
    }
    Ok(())
}

/// The audit log holds no values of variables, which both `set` and a script may have.
fn detail(repair: &Repair) -> Json {
    let mut actions = json!(repair.actions);
    for action in actions.as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut) {
        action.remove("script");
        if let Some(Json::Object(set)) = action.remove("set") {
            action.insert("set".into(), set.into_iter().map(|(name, _)| name).collect());
        }
    }
    json!({ "actions": actions, "reason": repair.reason })
}
