//! A tenant's administrators manage its roles, and the permissions that they hold.

use serde_json::json;
use stepwell_kernel::ADMIN_ROLE;

use super::names;
use super::policy::{Action, permit};
use crate::catalog::{MAX_KEY_BYTES, could_be_key};
use crate::store::{Act, Revised};
use crate::{Caller, Error, Grant, Page, PageRequest, Permission, Result, Tenant};

const MAX_GRANTS: usize = 5000;

/// A role, which models name as a candidate group.
pub struct Role {
    pub name: String,
    /// Whether an enabled user holds it.
    pub is_held: bool,
    pub grants: Vec<Grant>,
}

/// In the order of their names.
pub async fn list(caller: &Caller, request: &PageRequest<String>) -> Result<Page<Role>> {
    let tenant = &permit(caller, Action::ManagePeople)?.tenant;
    let describe = describer(tenant).await?;
    Ok(tenant.read().await?.roles(request).await?.map(describe))
}

async fn describer(tenant: &Tenant) -> Result<impl Fn(String) -> Role + use<>> {
    let (held, grants) = (tenant.held_roles().await?, tenant.grants().await?);
    Ok(move |name: String| Role { is_held: held.contains(&name), grants: grants.of(&name).cloned().collect(), name })
}

pub async fn create(caller: &Caller, name: &str) -> Result<Role> {
    let account = permit(caller, Action::ManagePeople)?;
    let (name, admin, now) = (names::role("name", name)?, account.person().id, account.tenant.engine().now());
    let creating = account.tenant.write(async move |db| {
        if !db.insert_role(&name).await? {
            return Err(Error::Conflict(format!("The role `{name}` already exists.")));
        }
        db.record(Act::new(admin, "role.created", &name), now).await?;
        Ok(Role { name, is_held: false, grants: Vec::new() })
    });
    creating.await
}

/// Takes the role from everyone who holds it, and revokes its permissions.
pub async fn delete(caller: &Caller, name: &str) -> Result<Role> {
    let account = permit(caller, Action::ManagePeople)?;
    let (name, admin, now) = (names::role("name", name)?, account.person().id, account.tenant.engine().now());
    if name == ADMIN_ROLE {
        return Err(Error::Conflict(format!("The role `{ADMIN_ROLE}` is built in, and cannot be deleted.")));
    }
    let deleting = account.tenant.revise(Revised::People, async move |db| {
        if !db.delete_role(&name).await? {
            return Err(Error::NotFound(format!("There is no role `{name}`.")));
        }
        let grants = db.grants().await?;
        for grant in grants.of(&name) {
            if grant.permission == Permission::Start {
                return Err(Error::Conflict(format!(
                    "`{name}` has permission to start processes, which might be open to everyone without it. Revoke that first."
                )));
            }
            db.delete_grant(&name, grant).await?;
        }
        db.record(Act::new(admin, "role.deleted", &name), now).await?;
        Ok(Role { name, is_held: false, grants: Vec::new() })
    });
    deleting.await
}

/// What the caller's roles allow, added up. An administrator's is every permission for every process.
pub fn own_grants(caller: &Caller) -> Result<Vec<Grant>> {
    let account = permit(caller, Action::UseProcesses)?;
    let mut grants = Vec::new();
    for permission in Permission::ALL {
        match account.processes(permission) {
            None => grants.push(Grant { permission, process: None }),
            Some(keys) => grants.extend(keys.into_iter().map(|key| Grant { permission, process: Some(key.into()) })),
        }
    }
    grants.sort();
    grants.dedup();
    Ok(grants)
}

/// Gives a role a permission, or takes it away. The process need not be deployed yet, nor the role exist.
pub async fn set_grant(caller: &Caller, role: &str, grant: Grant, is_granted: bool) -> Result<Role> {
    let account = permit(caller, Action::ManagePeople)?;
    let (role, admin, now) = (names::role("role", role)?, account.person().id, account.tenant.engine().now());
    let grant = Grant { process: grant.process.map(|key| key.trim().into()), ..grant };
    if grant.process.as_deref().is_some_and(|key| !could_be_key(key)) {
        let expected = format!("expected a key of 1 to {MAX_KEY_BYTES} bytes; leave it out to mean every process");
        return Err(Error::invalid("process", expected));
    }
    let setting = account.tenant.revise(Revised::People, async move |db| {
        let detail = json!({ "permission": grant.permission.name(), "process": grant.process });
        if !is_granted {
            if !db.delete_grant(&role, &grant).await? {
                return Err(Error::NotFound(format!("The role `{role}` has not been given exactly this permission.")));
            }
            db.record(Act::new(admin, "role.permission_revoked", &role).with(detail), now).await?;
        } else if db.insert_grant(&role, &grant).await? {
            check_grant_count(db.grants().await?.count())?;
            db.insert_role(&role).await?;
            db.record(Act::new(admin, "role.permission_granted", &role).with(detail), now).await?;
        }
        Ok(role)
    });
    let role = setting.await?;
    Ok(describer(&account.tenant).await?(role))
}

pub(super) fn check_grant_count(count: usize) -> Result<()> {
    if count > MAX_GRANTS {
        return Err(Error::LimitExceeded(format!("A tenant's roles hold at most {MAX_GRANTS} permissions in all.")));
    }
    Ok(())
}
