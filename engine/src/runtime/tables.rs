//! Loads what a step lacks of a table, and queues the commands of one node that write the same rows.
//!
//! Rows are never cached. The queue only saves work: what keeps a row right is the swap of its revision.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use stepwell_kernel::tables::{MAX_ROWS_PER_LOOK_UP, Shelf, TableNeed, TablePart, Written};
use stepwell_model::tables::Index;
use tokio::sync::Mutex;

use crate::{Result, Tenant};

const ROW_QUEUES: usize = 256;

pub(super) struct RowQueues(Vec<Arc<Mutex<()>>>);

impl RowQueues {
    pub fn new() -> Self {
        RowQueues((0..ROW_QUEUES).map(|_| Arc::default()).collect())
    }
}

impl Tenant {
    /// Nothing, if no row is written. Whoever adds or deletes one contends for its whole table.
    pub(super) fn row_queue(&self, written: &Written) -> Option<Arc<Mutex<()>>> {
        let changed = written.iter().find(|(_, write)| write.before.row.is_some() && write.after.is_some());
        let contended = match changed {
            Some(((table, key), _)) => (table, Some(key)),
            None => (&written.keys().next()?.0, None),
        };
        let mut hasher = DefaultHasher::new();
        (self.id(), contended).hash(&mut hasher);
        Some(self.engine().runtime().row_queues.0[hasher.finish() as usize % ROW_QUEUES].clone())
    }

    pub(crate) async fn load_table_part(&self, shelf: &mut Shelf, need: &TableNeed) -> Result<()> {
        let db = self.read().await?;
        let known = shelf.table(&need.table).ok().flatten().cloned();
        let limit = MAX_ROWS_PER_LOOK_UP + 1;
        let rows = match (&known, &need.part) {
            (None, _) | (_, TablePart::Definition) => Vec::new(),
            (Some(table), TablePart::Row(key)) => db.table_rows_at(table.id, vec![key.clone()]).await?,
            (Some(table), TablePart::Rows(Index::KeysFrom(prefix))) => {
                db.table_rows(table.id, (prefix.as_str(), None), limit).await?
            }
            (Some(table), TablePart::Rows(Index::Term { column, term })) => {
                let keys = db.keys_under_term(table.id, (term.as_str(), column.as_str()), limit).await?;
                db.table_rows_at(table.id, keys).await?
            }
        };
        // Read after the rows, so that none is taken under a definition that is not its own.
        let present = db.table(&need.table).await?;
        match (known, present) {
            (Some(known), Some(present)) if (known.id, known.version) == (present.id, present.version) => {
                shelf.add_rows(need, rows);
            }
            (_, present) => shelf.add_table(need.table.clone(), present),
        }
        Ok(())
    }
}
