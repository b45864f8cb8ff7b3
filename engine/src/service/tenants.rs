//! The operator's account, and tenants.

use std::path::Path;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use serde_json::json;
use stepwell_kernel::ADMIN_ROLE;

use super::names;
use super::policy::{Action, permit};
use crate::clock::Clock;
use crate::identity::{Passwords, random_bytes};
use crate::store::{Act, NewUser, Revised, Store, TenantFields, TenantRow, TenantStatus};
use crate::{Caller, Engine, Error, Page, PageRequest, Result, StartError, Tenant, TenantId};

/// The username of the platform's operator.
pub const OPERATOR: &str = "operator";

/// A tenant with its first administrator.
pub struct CreateTenant {
    pub slug: String,
    pub name: String,
    /// UTC, if left out.
    pub time_zone: Option<String>,
    pub admin_username: String,
    pub admin_password: String,
}

/// A password of 120 random bits.
pub fn generate_password() -> Result<String> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<15>()?))
}

/// Creates the operator at the first start. Returns their password if it had to be made up.
pub(crate) async fn ensure_operator(engine: &Engine, given: Option<String>) -> Result<Option<String>> {
    let platform = engine.tenant(TenantId::PLATFORM).await?;
    if platform.read().await?.user_id(OPERATOR).await?.is_some() {
        return Ok(None);
    }
    let is_generated = given.is_none();
    let password = given.map_or_else(generate_password, Ok)?;
    let hash = engine.0.identity.passwords.hash("STEPWELL_OPERATOR_PASSWORD", password.clone()).await?;
    let now = engine.now();
    let creating = platform.revise(Revised::People, async move |db| {
        // Another node may have started at the same time.
        let is_first = db.user_id(OPERATOR).await?.is_none();
        if is_first {
            db.insert_user(first_user(OPERATOR.into(), hash, Vec::new()), now).await?;
        }
        Ok(is_first)
    });
    Ok((creating.await? && is_generated).then_some(password))
}

/// Gives the operator a new password, and ends their sessions. Whoever can open the database may, so there is no caller.
pub async fn reset_operator_password(
    data: &Path,
    database_url: Option<&str>,
    password: String,
) -> Result<(), StartError> {
    let hash = Passwords::new().hash("STEPWELL_OPERATOR_PASSWORD", password).await?;
    let store = Store::open(data, database_url).await?;
    let resetting = store.write(async move |db| {
        let platform = db.tenant(TenantId::PLATFORM);
        platform.revise(Revised::People).await?;
        let unused = || Error::NotFound("no server has run on this database; check --data or --database-url".into());
        let operator = platform.user_id(OPERATOR).await?.ok_or_else(unused)?;
        platform.set_password_hash(operator, &hash).await?;
        platform.delete_sessions(operator, None).await?;
        platform.record(Act::new(None, "user.password_set", operator.0), Clock::default().now()).await
    });
    let outcome = resetting.await;
    store.close().await;
    Ok(outcome?)
}

pub async fn create(caller: &Caller, input: CreateTenant) -> Result<TenantRow> {
    let account = permit(caller, Action::ManageTenants)?;
    let (engine, operator) = (account.tenant.engine(), account.person().id);
    let slug = names::slug("slug", &input.slug)?;
    let fields = TenantFields {
        name: names::display_name("name", &input.name)?,
        time_zone: names::time_zone("timeZone", input.time_zone.as_deref().unwrap_or("UTC"))?,
    };
    let username = names::username("adminUsername", &input.admin_username)?;
    let hash = engine.0.identity.passwords.hash("adminPassword", input.admin_password).await?;
    let now = engine.now();
    let creating = engine.store().write(async move |db| {
        let platform = db.tenant(TenantId::PLATFORM);
        // Only for its lock: the platform has no processes, so this makes no cache stale.
        platform.revise(Revised::Processes).await?;
        if db.tenant_by_slug(&slug).await?.is_some() {
            return Err(Error::Conflict(format!("The slug `{slug}` is taken. Choose another.")));
        }
        let row = db.insert_tenant(slug, fields, TenantStatus::Active, now).await?;
        let tenant = db.tenant(TenantId(row.id));
        let admin = tenant.insert_user(first_user(username, hash, vec![ADMIN_ROLE.into()]), now).await?;
        tenant.record(Act::new(None, "user.created", admin.0).with(json!({ "roles": [ADMIN_ROLE] })), now).await?;
        platform.record(Act::new(operator, "tenant.created", &row.slug), now).await?;
        Ok(row)
    });
    creating.await
}

fn first_user(username: String, hash: String, roles: Vec<String>) -> NewUser {
    NewUser { username, password_hash: Some(hash), roles, ..NewUser::default() }
}

/// In the order of their slugs.
pub async fn list(caller: &Caller, request: &PageRequest<String>) -> Result<Page<TenantRow>> {
    permit(caller, Action::ManageTenants)?.tenant.engine().store().read().await?.tenants(request).await
}

pub async fn find(caller: &Caller, slug: &str) -> Result<Option<TenantRow>> {
    let engine = permit(caller, Action::ManageTenants)?.tenant.engine();
    Ok(with_slug(engine, slug).await?.map(|tenant| tenant.row().clone()))
}

/// For someone who has not signed in, and may have typed anything.
pub(super) async fn with_slug(engine: &Engine, slug: &str) -> Result<Option<Tenant>> {
    let Ok(slug) = names::slug("tenant", slug) else { return Ok(None) };
    match engine.store().read().await?.tenant_by_slug(&slug).await? {
        Some(id) => engine.tenant(id).await.map(Some),
        None => Ok(None),
    }
}

/// The caller's own tenant.
pub fn own(caller: &Caller) -> Result<&TenantRow> {
    Ok(permit(caller, Action::UseProcesses)?.tenant.row())
}

/// Changes those fields of the caller's tenant that are given.
pub async fn update(caller: &Caller, name: Option<String>, time_zone: Option<String>) -> Result<TenantRow> {
    let account = permit(caller, Action::ConfigureTenant)?;
    let name = name.map(|name| names::display_name("name", &name)).transpose()?;
    let time_zone = time_zone.map(|zone| names::time_zone("timeZone", &zone)).transpose()?;
    let (admin, now) = (account.person().id, account.tenant.engine().now());
    let updating = account.tenant.revise(Revised::People, async move |db| {
        let old = db.tenant_row().await?;
        let fields = TenantFields { name: name.unwrap_or(old.name), time_zone: time_zone.unwrap_or(old.time_zone) };
        db.update_tenant(&fields).await?;
        let detail = json!({ "name": fields.name, "timeZone": fields.time_zone });
        db.record(Act::new(admin, "tenant.updated", old.slug).with(detail), now).await?;
        db.tenant_row().await
    });
    updating.await
}
