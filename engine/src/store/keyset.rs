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
