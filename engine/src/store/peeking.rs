//! Lets the simulation read a tenant's rows as they lie, past the queries that it is to judge.

use serde::de::DeserializeOwned;

use super::codec::decode;
use super::{Datum, TenantDb};

impl TenantDb {
    pub(crate) async fn peek(&self, table: &str, columns: &str) -> Vec<Vec<Datum>> {
        self.select_cells(format!("SELECT {columns} FROM {table} WHERE {}", self.own()), Vec::new()).await.unwrap()
    }
}

impl Datum {
    pub(crate) fn as_number(&self) -> i64 {
        self.number().expect("a number")
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        self.text()
    }

    pub(crate) fn as_record<Record: DeserializeOwned>(&self) -> Record {
        decode(self.bytes().expect("a record")).unwrap()
    }
}
