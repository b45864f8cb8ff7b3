//! Reports that people have saved.

use stepwell_kernel::UserId;

use super::prelude::*;
use super::schema::report_views as views;

#[derive(Clone, Queryable, Selectable, Insertable)]
#[diesel(table_name = views)]
pub(crate) struct ViewRow {
    pub id: i64,
    pub owner: i64,
    pub is_shared: bool,
    pub name: String,
    /// Its definition, as JSON.
    pub report: String,
}

impl TenantDb {
    pub(crate) async fn report_view(&self, id: i64) -> Result<Option<ViewRow>> {
        let row = views::table.find((self.tenant, id));
        Ok(query!(self, |connection| row.select(ViewRow::as_select()).first(connection)).optional()?)
    }

    /// They are limited in number.
    pub(crate) async fn report_views_of(&self, owner: UserId) -> Result<Vec<ViewRow>> {
        let rows = views::table.filter(views::tenant.eq(self.tenant)).filter(views::owner.eq(owner.0));
        Ok(query!(self, |connection| rows.select(ViewRow::as_select()).load(connection))?)
    }

    /// So are these.
    pub(crate) async fn shared_report_views(&self) -> Result<Vec<ViewRow>> {
        let rows = views::table.filter(views::tenant.eq(self.tenant)).filter(views::is_shared.eq(true));
        Ok(query!(self, |connection| rows.select(ViewRow::as_select()).load(connection))?)
    }

    pub(crate) async fn put_report_view(&self, view: &ViewRow) -> Result<()> {
        self.delete_report_view(view.id).await?;
        let row = (views::tenant.eq(self.tenant), view);
        query!(self, |connection| insert_into(views::table).values(row).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn delete_report_view(&self, id: i64) -> Result<()> {
        query!(self, |connection| delete(views::table.find((self.tenant, id))).execute(connection))?;
        Ok(())
    }
}
