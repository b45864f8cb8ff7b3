//! The files of scenarios that were last deployed with each process.

use stepwell_model::Resource;

use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{scenario_files, scenario_files as files};

impl TenantDb {
    pub(crate) async fn scenario_files(&self, key: &str) -> Result<Vec<Resource>> {
        let rows = look_up!(self, [parts![key]] => (String, String), SELECT (files::name, files::content),
            FROM scenario_files WHERE "process = $1" ORDER BY "position")?;
        Ok(rows.into_iter().map(|(name, content)| Resource::new(name, content)).collect())
    }

    pub(crate) async fn replace_scenario_files(&self, key: &str, new: &[Resource]) -> Result<()> {
        let old = files::table.filter(files::tenant.eq(self.tenant)).filter(files::process.eq(key));
        query!(self, |connection| delete(old).execute(connection))?;
        for (position, file) in (0_i32..).zip(new) {
            let row = (
                files::tenant.eq(self.tenant),
                files::process.eq(key),
                files::position.eq(position),
                files::name.eq(&file.name),
                files::content.eq(&file.content),
            );
            query!(self, |connection| insert_into(files::table).values(row).execute(connection))?;
        }
        Ok(())
    }
}
