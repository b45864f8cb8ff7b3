//! Streams a tenant's archive out of one snapshot.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::sync::mpsc;

use super::{OPERATOR_TURNS, TENANT_TURNS, find, take_turn};
use crate::archive::{Manifest, Passwords, Writer};
use crate::service::policy::{Action, permit};
use crate::sheets::Download;
use crate::store::whole::Snapshot;
use crate::store::{Act, Revised, TenantStatus};
use crate::{Caller, Error, Result, Tenant};

const MIN_PASSPHRASE_CHARS: usize = 12;
const MAX_PASSPHRASE_CHARS: usize = 1000;
/// For every node to hear of a suspension, and for the commands that it had begun to be stored.
const SETTLING_TIME: Duration = Duration::from_secs(1);
/// A snapshot keeps the database from reusing room, so a download that crawls or stalls is broken off.
const MIN_BYTES_PER_SECOND: f64 = 50_000.0;
const MAX_STALL: Duration = Duration::from_secs(60);

pub struct Export {
    /// A slug.
    pub tenant: String,
    pub passphrase: String,
    /// The operator's export suspends the tenant unless this is true. An administrator's never does.
    pub keep_running: Option<bool>,
}

/// A name for the archive's file, and its bytes.
///
/// No administrator can read a secret or a colleague's password hash, so theirs has neither.
pub async fn export(caller: &Caller, input: Export) -> Result<(String, Download)> {
    let is_operator = matches!(caller, Caller::Operator(_));
    let account = permit(caller, if is_operator { Action::ManageTenants } else { Action::ExportTenant })?;
    let (engine, actor) = (account.tenant.engine(), account.person().id);
    let suspends = !input.keep_running.unwrap_or(!is_operator);
    let (tenant, passwords, turns) = if is_operator {
        (find(engine, &input.tenant).await?, Passwords::All, &OPERATOR_TURNS)
    } else if suspends || !input.tenant.trim().eq_ignore_ascii_case(&account.tenant.row().slug) {
        return Err(Error::Forbidden("Only the platform's operator may suspend a tenant, or export another.".into()));
    } else {
        (account.tenant.clone(), Passwords::Only(actor), &TENANT_TURNS)
    };
    check_passphrase(&input.passphrase)?;
    let (turn, now) = (take_turn(turns)?, engine.now());

    let recording = tenant.revise(Revised::People, async move |db| {
        let row = db.tenant_row().await?;
        let (is_active, slug) = (row.status() == TenantStatus::Active, row.slug.as_str());
        if !is_active && row.status() != TenantStatus::Suspended {
            return Err(Error::Conflict(format!("`{slug}` is being imported or deleted, so it is not whole.")));
        }
        let mut acts = vec![Act::new(actor, "tenant.exported", slug).with(json!({ "withSecrets": is_operator }))];
        if suspends && is_active {
            db.set_status(TenantStatus::Suspended).await?;
            acts.insert(0, Act::new(actor, "tenant.suspended", slug).with(json!({ "reason": "to be moved" })));
        }
        for act in acts {
            if is_operator {
                db.record_for_platform(act.clone(), now).await?;
            }
            db.record(Act { actor: act.actor.filter(|_| !is_operator), ..act }, now).await?;
        }
        Ok(())
    });
    recording.await?;
    if suspends {
        tokio::time::sleep(SETTLING_TIME).await;
    }

    let name = format!("{}-{}.tar.gz", tenant.row().slug, now.strftime("%Y-%m-%d"));
    let (sending, mut chunks) = mpsc::channel::<Vec<u8>>(2);
    let writing = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        write(&tenant, &input.passphrase, passwords, &sending)
    });
    // The last bytes come with the thread's result, so that no failure can pass for the end.
    let last = stream::once(async move { writing.await.map_err(Error::internal)? });
    let mut bytes = stream::poll_fn(move |context| chunks.poll_recv(context)).map(Ok).chain(last).boxed_local();
    let first = bytes.next().await.transpose()?;
    Ok((name, stream::iter(first.map(Ok)).chain(bytes).boxed_local()))
}

fn check_passphrase(passphrase: &str) -> Result<()> {
    let length = passphrase.trim().chars().count();
    if (MIN_PASSPHRASE_CHARS..=MAX_PASSPHRASE_CHARS).contains(&length) {
        return Ok(());
    }
    let expected = format!("expected {MIN_PASSPHRASE_CHARS} to {MAX_PASSPHRASE_CHARS} characters, found {length}");
    Err(Error::invalid("passphrase", expected))
}

fn write(tenant: &Tenant, passphrase: &str, passwords: Passwords, sending: &mpsc::Sender<Vec<u8>>) -> Result<Vec<u8>> {
    let engine = tenant.engine();
    let snapshot = Snapshot::open(engine.store(), tenant.id())?;
    let keys = matches!(passwords, Passwords::All).then(|| tenant.keys_to_carry());
    let (manifest, lock, shapes) = Manifest::of(&snapshot, passphrase, keys.as_deref(), || engine.now())?;
    let mut patience = MAX_STALL;
    let mut send = |bytes: Vec<u8>| {
        let (began, earned) = (Instant::now(), Duration::from_secs_f64(bytes.len() as f64 / MIN_BYTES_PER_SECOND));
        patience = patience.min(MAX_STALL) + earned;
        let sent = snapshot.wait_for(sending.send_timeout(bytes, patience));
        patience = patience.saturating_sub(began.elapsed());
        sent.map_err(|_| Error::Unavailable("The download was too slow, or was broken off.".into()))
    };
    let mut writer = Writer::begin(&manifest, lock, &mut send)?;
    shapes.iter().try_for_each(|shape| writer.add_table(&snapshot, shape, passwords))?;
    writer.finish()
}
