//! Saved reports.

use async_graphql::{Context, ID, InputObject, Object};
use stepwell_engine::Result;
use stepwell_engine::service::reports::views;

use super::caller;
use super::paging::{Connection, page_request};
use super::reports::Report;
use super::users::User;

struct ReportView(views::View);

/// A report that someone has saved. It shows each person only what they may read themselves.
#[Object]
impl ReportView {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Who first saved it.
    async fn owner(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(self.0.owner)).await
    }

    /// Whether all who may view its process have it too.
    async fn shared(&self) -> bool {
        self.0.is_shared
    }

    /// Whether the caller may change and delete it, as its owner or an administrator.
    async fn editable(&self) -> bool {
        self.0.is_editable
    }

    /// What it asks for.
    async fn report(&self) -> Report {
        self.0.report.clone().into()
    }
}

/// A report to save.
#[derive(InputObject)]
struct SaveReportViewInput {
    /// The view to replace. Leave it out for a new one.
    id: Option<ID>,
    /// Its name.
    name: String,
    /// Share it with all who may view its process, as the caller must.
    #[graphql(default)]
    shared: bool,
    /// What it asks for.
    report: Report,
}

#[derive(Default)]
pub(super) struct ReportViewQueries;

#[Object]
impl ReportViewQueries {
    /// The caller's own views, and those that are shared with them, oldest first.
    async fn report_views(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<ReportView>> {
        let page = views::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |view| view.id, ReportView))
    }
}

#[derive(Default)]
pub(super) struct ReportViewMutations;

#[Object]
impl ReportViewMutations {
    /// Saves a report as a view. Audited, if it is or was shared.
    async fn save_report_view(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The view.")] input: SaveReportViewInput,
    ) -> Result<ReportView> {
        let SaveReportViewInput { id, name, shared, report } = input;
        let id = id.map(|id| id.0);
        views::save(caller(context), id.as_deref(), &name, shared, report.into()).await.map(ReportView)
    }

    /// Deletes a view, and answers with it. Audited, if it was shared.
    async fn delete_report_view(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The view's id.")] id: ID,
    ) -> Result<ReportView> {
        views::delete(caller(context), &id).await.map(ReportView)
    }
}
