//! Drafts of models.

use async_graphql::{Context, InputObject, Object};
use stepwell_engine::clock::instant;
use stepwell_engine::service::model_drafts::{self, SaveDraft};
use stepwell_engine::{Result, store};
use stepwell_kernel::UserId;

use super::caller;
use super::deployments::ResourceInput;
use super::paging::{Connection, page_request};
use super::processes::Resource;
use super::scalars::DateTime;
use super::users::User;

struct ModelDraft {
    header: store::ModelDraft,
    /// A list of drafts leaves them unread.
    files: Option<Vec<stepwell_model::Resource>>,
}

impl From<(store::ModelDraft, Vec<stepwell_model::Resource>)> for ModelDraft {
    fn from((header, files): (store::ModelDraft, Vec<stepwell_model::Resource>)) -> Self {
        Self { header, files: Some(files) }
    }
}

/// The files of a process's next version, as a designer last saved them. They need not be valid.
#[Object]
impl ModelDraft {
    /// The key of the process.
    async fn key(&self) -> &str {
        &self.header.key
    }

    /// Its name, for people to read.
    async fn name(&self) -> Option<&str> {
        self.header.name.as_deref()
    }

    /// Counts its saves, from 1.
    async fn revision(&self) -> i32 {
        self.header.revision
    }

    /// The deployed version that it was made from.
    async fn base_version(&self) -> Option<i32> {
        self.header.base_version
    }

    /// When it was last saved.
    async fn saved_at(&self) -> DateTime {
        DateTime(instant(self.header.saved_at))
    }

    /// Who last saved it.
    async fn saved_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(UserId(self.header.saved_by))).await
    }

    /// Its model, forms and scenarios.
    async fn resources(&self, context: &Context<'_>) -> Result<Vec<Resource>> {
        let files = match &self.files {
            Some(files) => files.clone(),
            None => model_drafts::get(caller(context), &self.header.key).await?.map(|it| it.1).unwrap_or_default(),
        };
        Ok(files.into_iter().map(Into::into).collect())
    }
}

/// A draft to save.
#[derive(InputObject)]
struct SaveModelDraftInput {
    /// The key of the process.
    key: String,
    /// Its name, for people to read.
    name: Option<String>,
    /// All of its files.
    resources: Vec<ResourceInput>,
    /// The revision that was edited. Leave it out for a new draft.
    revision: Option<i32>,
    /// The deployed version that it was made from.
    base_version: Option<i32>,
}

/// A draft to discard.
#[derive(InputObject)]
struct DiscardModelDraftInput {
    /// The key of the process.
    key: String,
    /// The revision that the caller last saw.
    revision: i32,
}

#[derive(Default)]
pub(super) struct ModelDraftQueries;

#[Object]
impl ModelDraftQueries {
    /// The draft of a process, if there is one. For those who may design it.
    async fn model_draft(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The process's key.")] key: String,
    ) -> Result<Option<ModelDraft>> {
        Ok(model_drafts::get(caller(context), &key).await?.map(Into::into))
    }

    /// The drafts of the processes that the caller may design, by key.
    async fn model_drafts(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<ModelDraft>> {
        let page = model_drafts::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |draft| draft.key.clone(), |header| ModelDraft { header, files: None }))
    }
}

#[derive(Default)]
pub(super) struct ModelDraftMutations;

#[Object]
impl ModelDraftMutations {
    /// Saves a draft. Fails with CONFLICT unless `revision` is the stored one. For those who may design the process.
    async fn save_model_draft(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The draft.")] input: SaveModelDraftInput,
    ) -> Result<ModelDraft> {
        let SaveModelDraftInput { key, name, resources, revision, base_version } = input;
        let (resources, revision) = (resources.into_iter().map(Into::into).collect(), revision.unwrap_or_default());
        let save = SaveDraft { key, name, resources, revision, base_version };
        model_drafts::save(caller(context), save).await.map(Into::into)
    }

    /// Discards a draft, and answers true. Fails with CONFLICT unless `revision` is the stored one. Audited.
    async fn discard_model_draft(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The draft.")] input: DiscardModelDraftInput,
    ) -> Result<bool> {
        model_drafts::discard(caller(context), &input.key, input.revision).await.map(|()| true)
    }
}
