//! A tenant's deployed decisions, cached.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use stepwell_kernel::{CalledVersion, Callee, DeployedDecision};
use stepwell_model::decisions::{self, Decision};

use super::{
    CalleeKey, EXPECTED_MODELS, MAX_CACHED_CALLEES, MAX_CACHED_MODEL_BYTES, MAX_MODEL_WEIGHT_BYTES, could_be_key,
};
use crate::store::DecisionVersion;
use crate::{Error, Result, Tenant, TenantId};

/// The decisions of one file, and its size.
type File = Arc<(Vec<Decision>, usize)>;

pub(super) struct Decisions {
    /// A file never changes, so its key needs no revision.
    files: Cache<(TenantId, i64), File, FileBytes>,
    chosen: Cache<CalleeKey, Option<Arc<DecisionVersion>>>,
}

#[derive(Clone)]
struct FileBytes;

impl<Key> Weighter<Key, File> for FileBytes {
    fn weight(&self, _: &Key, file: &File) -> u64 {
        file.1.min(MAX_MODEL_WEIGHT_BYTES) as u64
    }
}

impl Decisions {
    pub fn new() -> Self {
        let files = Cache::with_weighter(EXPECTED_MODELS, MAX_CACHED_MODEL_BYTES, FileBytes);
        Self { files, chosen: Cache::new(MAX_CACHED_CALLEES) }
    }

    pub fn forget(&self, tenant: TenantId) {
        self.files.retain(|key, _| key.0 != tenant);
        self.chosen.retain(|key, _| key.0 != tenant);
    }
}

fn pick(file: &File, header: &DecisionVersion) -> Option<DeployedDecision> {
    let decision = file.0.iter().find(|decision| *decision.key() == header.key)?.clone();
    Some(DeployedDecision { decision, version: header.version.unsigned_abs().into() })
}

impl Tenant {
    pub(crate) fn cached_decision(&self, wanted: &Callee) -> Option<Option<DeployedDecision>> {
        let Decisions { files, chosen } = &self.catalog().decisions;
        let Some(header) = chosen.get(&self.callee_key(wanted))? else { return Some(None) };
        pick(&files.get(&(self.id(), header.file))?, &header).map(Some)
    }

    /// The version that a step or a script asks for, if it is deployed.
    pub(crate) async fn decision(&self, wanted: &Callee) -> Result<Option<DeployedDecision>> {
        if !could_be_key(&wanted.key) {
            return Ok(None);
        }
        let (key, db) = (self.callee_key(wanted), self.read().await?);
        let version = match wanted.version {
            CalledVersion::Latest => None,
            CalledVersion::Exactly(number) => Some(i32::try_from(number).unwrap_or_default()),
            CalledVersion::DeployedWith(process) => {
                db.decision_companions(process).await?.into_iter().find(|(key, _)| wanted.key == *key).map(|it| it.1)
            }
        };
        let header = db.decision_version(&wanted.key, version).await?.map(Arc::new);
        self.catalog().decisions.chosen.insert(key, header.clone());
        match header {
            Some(header) => self.decision_at(&header).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn decision_at(&self, header: &DecisionVersion) -> Result<DeployedDecision> {
        let load = async {
            let file = self.read().await?.decision_file(header.file).await?;
            let reading = tokio::task::spawn_blocking(move || Arc::new((decisions::read(&file), file.content.len())));
            reading.await.map_err(Error::internal)
        };
        let file = self.catalog().decisions.files.get_or_insert_async(&(self.id(), header.file), load).await?;
        pick(&file, header).ok_or_else(|| Error::internal(format!("the decision `{}` cannot be read", header.key)))
    }
}
