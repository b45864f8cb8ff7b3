//! Reading shared rules. Any model can call any of them, so any designer may.

use super::policy::{Action, Extent, permit};
use crate::catalog::could_be_key;
use crate::store::{RuleVersion, TenantDb};
use crate::{Caller, Page, PageRequest, Result};

async fn read(caller: &Caller) -> Result<TenantDb> {
    permit(caller, Action::Design(Extent::SomeProcess))?.tenant.read().await
}

/// The latest version of each, by name.
pub async fn list(caller: &Caller, request: &PageRequest<String>) -> Result<Page<RuleVersion>> {
    let mut all = read(caller).await?.latest_rules().await?;
    all.retain(|rule| Some(&rule.name) > request.after.as_ref());
    Ok(request.page(all))
}

/// One version, or else the latest.
pub async fn find(caller: &Caller, name: &str, version: Option<i32>) -> Result<Option<RuleVersion>> {
    let request = PageRequest { first: 1, after: version.map(|version| version.saturating_add(1)) };
    let found = versions(caller, name, &request).await?.items.pop();
    Ok(found.filter(|found| version.is_none_or(|version| found.version == version)))
}

/// Newest first.
pub async fn versions(caller: &Caller, name: &str, request: &PageRequest<i32>) -> Result<Page<RuleVersion>> {
    let db = read(caller).await?;
    if could_be_key(name) { db.rule_versions(name, request).await } else { Ok(request.page(Vec::new())) }
}
