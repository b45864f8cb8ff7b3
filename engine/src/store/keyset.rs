//! Conditions on keys that an index serves on both databases.

/// `key!("(root, serial) >", root, serial)`. Both databases turn such a row comparison into one index range, and
/// Diesel has no words for it.
macro_rules! key {
    ($comparison:literal, $first:expr $(, $next:expr)*) => {
        diesel::dsl::sql::<diesel::sql_types::Bool>(concat!($comparison, " ("))
            .bind::<diesel::sql_types::BigInt, _>($first)
            $(.sql(", ").bind::<diesel::sql_types::BigInt, _>($next))*
            .sql(")")
    };
}
pub(super) use key;

/// `among!(instances::root, ids)`. The bounds keep it to a range of the index even on a plan that PostgreSQL made while
/// the table was nearly empty, which tests the list row by row.
macro_rules! among {
    ($column:expr, $ids:expr) => {{
        let ids: Vec<i64> = $ids.into_iter().collect();
        let (least, greatest) = (ids.iter().min().copied().unwrap_or(0), ids.iter().max().copied().unwrap_or(0));
        $column.between(least, greatest).and($column.eq_any(ids))
    }};
}
pub(super) use among;
