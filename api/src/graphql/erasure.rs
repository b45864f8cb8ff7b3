//! Erasure.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::lifecycle::{self, Subject};
use stepwell_engine::service::erasure::{self, Preview, Request};
use stepwell_engine::store::Footprint;
use stepwell_kernel::{Address, Key};

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::users::{User, user_id};

/// How far an erasure has come.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lifecycle::ErasureStage")]
enum ErasureStage {
    /// It is going through the instances.
    Instances,
    /// It is going through the logs, queues and tables.
    Logs,
    /// No row holds the data any more. On SQLite, the files are being rewritten.
    Compacting,
    /// It is over.
    Finished,
}

struct Erasure(lifecycle::Erasure);

/// The erasure of a person, or of an instance's data.
#[Object]
impl Erasure {
    /// The erasure's id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The person, under their pseudonym. Null for an instance.
    async fn user(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.0.subject.person()).await
    }

    /// The instance. Null for a person.
    async fn instance_id(&self) -> Option<ID> {
        match self.0.subject {
            Subject::Root(root) => Some(Address { root, key: Key::ROOT }.into()),
            Subject::Person(_) => None,
        }
    }

    /// How far it has come.
    async fn stage(&self) -> ErasureStage {
        self.0.stage().into()
    }

    /// How many root instances it must look through. For a person, that is all of the tenant's.
    async fn total(&self) -> u64 {
        self.0.total
    }

    /// How many of them it has looked through.
    async fn examined(&self) -> u64 {
        self.0.examined
    }

    /// How many of them it has changed.
    async fn changed(&self) -> u64 {
        self.0.changed
    }

    /// How many of them are damaged, and may have kept their data.
    async fn unreadable(&self) -> u64 {
        self.0.unreadable
    }

    /// When it was asked for.
    async fn started_at(&self) -> DateTime {
        DateTime(self.0.started_at)
    }

    /// Who asked for it.
    async fn started_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(self.0.started_by)).await
    }

    /// When it was over.
    async fn finished_at(&self) -> Option<DateTime> {
        self.0.finished_at().map(DateTime)
    }
}

/// What an erasure would touch.
#[derive(SimpleObject)]
struct ErasurePreview {
    /// What `erase` must be given: the username, or the instance's id.
    confirmation: String,
    /// The person's username afterwards.
    pseudonym: Option<String>,
    /// The texts that it replaces.
    names: Vec<String>,
    /// The root instances that the person started. For an instance, 1.
    requests: i64,
    /// Those that have not ended. An instance that is erased is cancelled, and a person's only with `cancelRequests`.
    running_requests: i64,
    /// The open tasks. A person's go to their other candidates, or else to the administrators.
    open_tasks: i64,
    /// The decisions that stay on record.
    decisions: i64,
    /// The files that the person uploaded, or that the instance has.
    files: i64,
    /// The variables that are marked as personal, each as `process.variable`.
    personal_variables: Vec<String>,
    /// The processes whose latest models name the person. Models are not rewritten.
    models_naming_them: Vec<String>,
}

impl From<Preview> for ErasurePreview {
    fn from(Preview { confirmation, identity, footprint, personal_variables, models_naming_them }: Preview) -> Self {
        let Footprint { requests, running_requests, open_tasks, decisions, files } = footprint;
        Self {
            confirmation,
            pseudonym: identity.as_ref().map(|identity| identity.pseudonym.to_string()),
            names: identity.map(|identity| [identity.names, identity.shared_names].concat()).unwrap_or_default(),
            requests,
            running_requests,
            open_tasks,
            decisions,
            files,
            personal_variables: personal_variables.into_iter().collect(),
            models_naming_them,
        }
    }
}

/// What to erase: either a user or an instance.
#[derive(InputObject)]
struct ErasureInput {
    /// A user other than oneself. One who has been erased can be erased again, with further names.
    user_id: Option<ID>,
    /// A root instance.
    instance_id: Option<ID>,
    /// Cancels the running instances that the user started. Otherwise they go on without the personal variables.
    #[graphql(default)]
    cancel_requests: bool,
    /// Up to 20 further texts to replace, such as the user's former names and addresses.
    #[graphql(default)]
    other_names: Vec<String>,
}

impl From<ErasureInput> for Request {
    fn from(input: ErasureInput) -> Self {
        let (user, instance) = (input.user_id.as_ref().map(user_id), input.instance_id.map(|id| id.0));
        Self { user, instance, cancels_requests: input.cancel_requests, other_names: input.other_names }
    }
}

#[derive(Default)]
pub(super) struct ErasureQueries;

#[Object]
impl ErasureQueries {
    /// What an erasure would touch. It changes nothing. Administrators only.
    async fn erasure_preview(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "What to erase.")] input: ErasureInput,
    ) -> Result<ErasurePreview> {
        erasure::preview(caller(context), input.into()).await.map(ErasurePreview::from)
    }

    /// One erasure. Administrators only.
    async fn erasure(&self, context: &Context<'_>, #[graphql(desc = "Its id.")] id: ID) -> Result<Option<Erasure>> {
        Ok(erasure::get(caller(context), &id).await?.map(Erasure))
    }

    /// The tenant's erasures, newest first. Administrators only.
    async fn erasures(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Erasure>> {
        let page = erasure::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |erasure| erasure.id, Erasure))
    }
}

#[derive(Default)]
pub(super) struct ErasureMutations;

#[Object]
impl ErasureMutations {
    /// Erases a person, or an instance's data, for good. It goes on in the background. Administrators only.
    async fn erase(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "What to erase.")] input: ErasureInput,
        #[graphql(desc = "The username, or the instance's id.")] confirmation: String,
    ) -> Result<Erasure> {
        erasure::start(caller(context), input.into(), confirmation).await.map(Erasure)
    }
}
