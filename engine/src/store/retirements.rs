//! The versions that no longer start.

use std::collections::BTreeMap;

use stepwell_kernel::DefinitionId;

use super::prelude::*;
use super::schema::retirements;

/// Whether a version is still in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Active,
    /// Only a call starts it.
    Retired,
    /// It is also hidden, and no instance can be moved to it.
    Deleted,
}

impl TenantDb {
    /// Of every version that is not active.
    pub(crate) async fn standings(&self) -> Result<BTreeMap<DefinitionId, Standing>> {
        let rows = (retirements::table.filter(retirements::tenant.eq(self.tenant)))
            .select((retirements::definition, retirements::is_deleted));
        let standing = |is_deleted| if is_deleted { Standing::Deleted } else { Standing::Retired };
        let rows = query!(self, |connection| rows.load::<(i64, bool)>(connection))?;
        Ok(rows.into_iter().map(|(id, is_deleted)| (DefinitionId(id), standing(is_deleted))).collect())
    }

    pub(crate) async fn set_standing(&self, id: DefinitionId, standing: Standing) -> Result<()> {
        query!(self, |connection| delete(retirements::table.find((self.tenant, id.0))).execute(connection))?;
        if standing != Standing::Active {
            let is_deleted = retirements::is_deleted.eq(standing == Standing::Deleted);
            let row = (retirements::tenant.eq(self.tenant), retirements::definition.eq(id.0), is_deleted);
            query!(self, |connection| insert_into(retirements::table).values(row).execute(connection))?;
        }
        Ok(())
    }
}
