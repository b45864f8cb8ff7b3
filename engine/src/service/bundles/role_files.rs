//! `NAME.role.json`: a role with its permissions, and without its holders.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use stepwell_kernel::{ADMIN_ROLE, UserId};
use stepwell_model::Resource;

use super::folder::Folder;
use super::{parse, pretty};
use crate::catalog::could_be_key;
use crate::service::deploy::{Change, Subject};
use crate::service::names;
use crate::service::roles::check_grant_count;
use crate::store::{Act, TenantDb};
use crate::{Error, Grant, Permission, Result};

pub(super) const ENDING: &str = ".role.json";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RoleFile {
    role: String,
    #[serde(default)]
    permissions: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    permission: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    process: Option<String>,
}

pub(super) async fn export(db: &TenantDb, folder: &mut Folder) -> Result<()> {
    let (mut roles, grants) = (db.all_roles().await?, db.grants().await?);
    roles.sort();
    for role in roles.iter().filter(|role| *role != ADMIN_ROLE) {
        let entry =
            |grant: &Grant| Entry { permission: grant.permission.name().into(), process: grant.process.clone() };
        let file = RoleFile { role: role.clone(), permissions: grants.of(role).map(entry).collect() };
        folder.add("roles", role, ENDING, pretty(&file)?);
    }
    Ok(())
}

/// Each role is to hold exactly these permissions.
#[derive(Clone)]
pub(super) struct Roles(BTreeMap<String, BTreeSet<Grant>>);

impl Roles {
    pub fn read(files: &[Resource]) -> Result<Roles> {
        let mut roles = BTreeMap::new();
        for file in files {
            let RoleFile { role, permissions } = parse(file)?;
            let grants = permissions.into_iter().map(|entry| entry.into_grant(&file.name)).collect::<Result<_>>()?;
            if roles.insert(names::role(&file.name, &role)?, grants).is_some() {
                return Err(Error::invalid(&file.name, format!("another file has the role `{role}` too")));
            }
        }
        Ok(Roles(roles))
    }

    pub async fn changes(&self, db: &TenantDb) -> Result<Vec<Change>> {
        let (known, grants, mut changes) = (db.all_roles().await?, db.grants().await?, Vec::new());
        for (role, wanted) in &self.0 {
            let held: BTreeSet<Grant> = grants.of(role).cloned().collect();
            let line = |sign: char, grant: &Grant| {
                format!("{sign} {} {}", grant.permission.name(), grant.process.as_deref().unwrap_or("*"))
            };
            let mut change = Change::new(Subject::Role, role, !known.contains(role));
            change.details.extend(wanted.difference(&held).map(|grant| line('+', grant)));
            change.details.extend(held.difference(wanted).map(|grant| line('-', grant)));
            if change.is_new || !change.details.is_empty() {
                changes.push(change);
            }
        }
        Ok(changes)
    }

    pub async fn store(&self, db: &TenantDb, by: UserId, at: Timestamp) -> Result<()> {
        let grants = db.grants().await?;
        let replaced: usize = self.0.keys().map(|role| grants.of(role).count()).sum();
        check_grant_count(grants.count() - replaced + self.0.values().map(BTreeSet::len).sum::<usize>())?;
        for (role, wanted) in &self.0 {
            if db.insert_role(role).await? {
                db.record(Act::new(by, "role.created", role), at).await?;
            }
            let held: BTreeSet<Grant> = grants.of(role).cloned().collect();
            for grant in wanted.symmetric_difference(&held) {
                let action = if wanted.contains(grant) {
                    db.insert_grant(role, grant).await?;
                    "role.permission_granted"
                } else {
                    db.delete_grant(role, grant).await?;
                    "role.permission_revoked"
                };
                let detail = json!({ "permission": grant.permission.name(), "process": grant.process });
                db.record(Act::new(by, action, role).with(detail), at).await?;
            }
        }
        Ok(())
    }
}

impl Entry {
    fn into_grant(self, file: &str) -> Result<Grant> {
        let is_named = |permission: &Permission| permission.name().eq_ignore_ascii_case(self.permission.trim());
        let Some(permission) = Permission::ALL.into_iter().find(is_named) else {
            let known = Permission::ALL.map(Permission::name).join(", ");
            return Err(Error::invalid(file, format!("expected one of {known}, found `{:.60}`", self.permission)));
        };
        match self.process.as_deref().map(str::trim) {
            Some(key) if !could_be_key(key) => {
                Err(Error::invalid(file, "expected a process's key; leave `process` out to mean every process"))
            }
            key => Ok(Grant { permission, process: key.map(Into::into) }),
        }
    }
}
