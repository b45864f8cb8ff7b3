//! The tenant tables and their columns, as the database's catalogue lists them.

use diesel::sql_types::{Bool, Integer, Text};
use diesel::{QueryableByName, sql_query};

use crate::store::{Db, Link, query};
use crate::{Error, Result};

const TENANT_COLUMN: &str = "tenant";

const POSTGRES_COLUMNS: &str = "
    SELECT t.relname::text AS table_name, c.attname::text AS column_name, format_type(c.atttypid, NULL) AS kind,
        NOT c.attnotnull AS is_nullable, c.atthasdef AS has_default,
        coalesce(array_position(k.conkey, c.attnum), 0) AS key_position
    FROM pg_class t
    JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
    JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    WHERE t.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'tenants'::regclass)
    ORDER BY t.relname, c.attnum";

const SQLITE_COLUMNS: &str = "
    SELECT t.name AS table_name, c.name AS column_name, lower(c.type) AS kind,
        NOT c.\"notnull\" AS is_nullable, c.dflt_value IS NOT NULL AS has_default, c.pk AS key_position
    FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table'
    ORDER BY t.name, c.cid";

/// The schema, as far as it holds tenants' rows.
pub(crate) struct Layout {
    /// The number of the latest migration.
    pub version: String,
    pub tables: Vec<Table>,
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(super) name: String,
    /// Without `tenant`.
    pub(super) columns: Vec<TableColumn>,
}

#[derive(Clone)]
pub(crate) struct TableColumn {
    pub(super) name: String,
    pub kind: Kind,
    pub is_nullable: bool,
    pub has_default: bool,
    /// 0, outside the primary key.
    key_position: i32,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// SQLite would take any size, but its rows must also fit in PostgreSQL.
    Integer {
        bits: u32,
    },
    Boolean,
    Text,
    Bytes,
}

#[derive(QueryableByName)]
struct Listed {
    #[diesel(sql_type = Text)]
    table_name: String,
    #[diesel(sql_type = Text)]
    column_name: String,
    #[diesel(sql_type = Text)]
    kind: String,
    #[diesel(sql_type = Bool)]
    is_nullable: bool,
    #[diesel(sql_type = Bool)]
    has_default: bool,
    #[diesel(sql_type = Integer)]
    key_position: i32,
}

impl Listed {
    fn column(&self) -> Result<TableColumn> {
        let Self { table_name, column_name, is_nullable, has_default, key_position, .. } = self;
        let kind = match self.kind.as_str() {
            "smallint" => Kind::Integer { bits: 16 },
            "integer" => Kind::Integer { bits: 32 },
            "bigint" => Kind::Integer { bits: 64 },
            "boolean" => Kind::Boolean,
            "text" => Kind::Text,
            "bytea" | "blob" => Kind::Bytes,
            other => return Err(Error::internal(format!("{table_name}.{column_name} has the unknown type {other}"))),
        };
        let (is_nullable, has_default, key_position) = (*is_nullable, *has_default, *key_position);
        Ok(TableColumn { name: column_name.clone(), kind, is_nullable, has_default, key_position })
    }
}

impl Table {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn columns(&self) -> &[TableColumn] {
        &self.columns
    }

    /// The same table with only the columns at these positions.
    pub fn narrowed(&self, positions: &[usize]) -> Self {
        let columns = positions.iter().filter_map(|position| self.columns.get(*position)).cloned().collect();
        Self { name: self.name.clone(), columns }
    }

    /// What follows the tenant in the primary key.
    pub(super) fn key(&self) -> Vec<&TableColumn> {
        let mut key: Vec<_> = self.columns.iter().filter(|column| column.key_position > 0).collect();
        key.sort_by_key(|column| column.key_position);
        key
    }
}

impl TableColumn {
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Db {
    pub(crate) async fn layout(&self) -> Result<Layout> {
        let statement = sql_query(match self.link() {
            Link::Postgres { .. } => POSTGRES_COLUMNS,
            Link::Sqlite(_) => SQLITE_COLUMNS,
        });
        let listed = query!(self, |connection| statement.load::<Listed>(connection))?;
        let mut tables = Vec::new();
        for all in listed.chunk_by(|one, next| one.table_name == next.table_name) {
            if let Some(tenant) = all.iter().find(|listed| listed.column_name == TENANT_COLUMN) {
                let others = all.iter().filter(|listed| listed.column_name != TENANT_COLUMN);
                let columns = others.map(Listed::column).collect::<Result<_>>()?;
                tables.push(Table { name: tenant.table_name.clone(), columns });
            }
        }
        Ok(Layout { version: self.schema_version().await?, tables })
    }

    pub(in crate::store) async fn schema_version(&self) -> diesel::QueryResult<String> {
        let latest = diesel::select(diesel::dsl::sql::<Text>("(SELECT max(version) FROM __diesel_schema_migrations)"));
        query!(self, |connection| latest.get_result::<String>(connection))
    }
}
