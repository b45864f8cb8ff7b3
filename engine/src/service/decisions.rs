//! Reading deployed decisions, and trying them out. Any model can make any decision, so any designer may do both.

use serde_json::Value as Json;
use stepwell_model::decisions::{Decision, Evaluation};
use stepwell_model::{Bundle, Resource};

use super::designing::with_files;
use super::input;
use super::policy::{Action, Extent, permit};
use crate::catalog::could_be_key;
use crate::store::DecisionVersion;
use crate::{Caller, Error, Page, PageRequest, Result, Tenant};

fn designer(caller: &Caller) -> Result<&Tenant> {
    Ok(&permit(caller, Action::Design(Extent::SomeProcess))?.tenant)
}

/// The latest version of each, by key.
pub async fn list(caller: &Caller, request: &PageRequest<String>) -> Result<Page<DecisionVersion>> {
    let mut all = designer(caller)?.read().await?.latest_decisions().await?;
    all.retain(|decision| Some(&decision.key) > request.after.as_ref());
    Ok(request.page(all))
}

/// One version, or else the latest.
pub async fn find(caller: &Caller, key: &str, version: Option<i32>) -> Result<Option<DecisionVersion>> {
    let db = designer(caller)?.read().await?;
    if could_be_key(key) { db.decision_version(key, version).await } else { Ok(None) }
}

/// Newest first.
pub async fn versions(caller: &Caller, key: &str, request: &PageRequest<i32>) -> Result<Page<DecisionVersion>> {
    designer(caller)?.read().await?.decision_versions(key, request).await
}

pub async fn source(caller: &Caller, version: &DecisionVersion) -> Result<Resource> {
    designer(caller)?.read().await?.decision_file(version.file).await
}

pub async fn model(caller: &Caller, version: &DecisionVersion) -> Result<Decision> {
    Ok(designer(caller)?.decision_at(version).await?.decision)
}

/// Where a decision is to be taken from.
pub enum Origin {
    Deployed { version: Option<i32> },
    Files(Vec<Resource>),
}

/// Nothing is stored.
pub async fn evaluate(caller: &Caller, key: &str, origin: Origin, variables: Option<&Json>) -> Result<Evaluation> {
    let (tenant, variables) = (designer(caller)?, input::variables(variables)?);
    let decision = match origin {
        Origin::Deployed { version } => match find(caller, key, version).await? {
            Some(version) => Some(model(caller, &version).await?),
            None => None,
        },
        Origin::Files(files) => {
            let (all, findings) = with_files(tenant, files, |bundle: Bundle| bundle.decisions).await?;
            if findings.list.iter().any(|finding| finding.is_error()) {
                return Err(Error::InvalidModel(findings));
            }
            all.into_iter().map(|(_, decision)| decision).find(|decision| decision.key() == key)
        }
    };
    let decision = decision.ok_or_else(|| Error::NotFound("There is no decision with this key and version.".into()))?;
    let now = tenant.engine().now().to_zoned_datetime(tenant.zone().clone());
    let evaluating = tenant.begin_trial(move || decision.evaluate(variables, now)).await?;
    evaluating.await.map_err(Error::internal)?.map_err(|why| Error::invalid("variables", why))
}
