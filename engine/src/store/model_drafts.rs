//! Designers' drafts: the unchecked files of a process's next version.

use stepwell_model::Resource;

use super::codec::{decode, encode};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{model_drafts, model_drafts as drafts};

/// A draft without its files.
#[derive(Clone, Queryable)]
pub struct ModelDraft {
    pub key: String,
    /// Counts its saves.
    pub revision: i32,
    pub name: Option<String>,
    /// The version that it was made from.
    pub base_version: Option<i32>,
    pub saved_at: i64,
    pub saved_by: i64,
}

macro_rules! columns {
    () => {
        (drafts::process, drafts::revision, drafts::name, drafts::base_version, drafts::saved_at, drafts::saved_by)
    };
}

impl TenantDb {
    pub(crate) async fn model_draft(&self, key: &str) -> Result<Option<(ModelDraft, Vec<Resource>)>> {
        let mut rows = look_up!(self, [parts![key]] => (ModelDraft, Vec<u8>), SELECT (columns!(), drafts::files),
            FROM model_drafts WHERE "process = $1")?;
        let Some((draft, files)) = rows.pop() else { return Ok(None) };
        let files: Vec<(String, String)> = decode(&files)?;
        Ok(Some((draft, files.into_iter().map(|(name, content)| Resource::new(name, content)).collect())))
    }

    /// By key. A tenant's drafts are limited in number.
    pub(crate) async fn model_drafts(&self) -> Result<Vec<ModelDraft>> {
        let rows = drafts::table.filter(drafts::tenant.eq(self.tenant)).order(drafts::process).select(columns!());
        Ok(query!(self, |connection| rows.load(connection))?)
    }

    /// Stores it if the revision before it is the stored one, and says whether that was so.
    pub(crate) async fn swap_model_draft(&self, draft: &ModelDraft, files: &[Resource]) -> Result<bool> {
        let files: Vec<_> = files.iter().map(|file| (&file.name, &file.content)).collect();
        let content = (
            drafts::revision.eq(draft.revision),
            drafts::name.eq(&draft.name),
            drafts::base_version.eq(draft.base_version),
            drafts::saved_at.eq(draft.saved_at),
            drafts::saved_by.eq(draft.saved_by),
            drafts::files.eq(encode(&files)),
        );
        let written = if draft.revision == 1 {
            let row = (drafts::tenant.eq(self.tenant), drafts::process.eq(&draft.key), content);
            query!(self, |connection| insert_into(drafts::table)
                .values(row)
                .on_conflict_do_nothing()
                .execute(connection))
        } else {
            let row = drafts::table.find((self.tenant, &draft.key)).filter(drafts::revision.eq(draft.revision - 1));
            query!(self, |connection| update(row).set(content).execute(connection))
        };
        Ok(written? == 1)
    }

    /// Says whether it was there, at this revision.
    pub(crate) async fn drop_model_draft(&self, key: &str, revision: i32) -> Result<bool> {
        let row = drafts::table.find((self.tenant, key)).filter(drafts::revision.eq(revision));
        Ok(query!(self, |connection| delete(row).execute(connection))? == 1)
    }
}
