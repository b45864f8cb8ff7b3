//! Tenants' tables and shared rules.

diesel::table! {
    table_definitions (tenant, table_key) {
        tenant -> Integer,
        table_key -> Text,
        id -> BigInt,
        version -> Integer,
        definition -> Text,
    }
}

diesel::table! {
    table_revisions (tenant, table_id) {
        tenant -> Integer,
        table_id -> BigInt,
        revision -> BigInt,
        row_count -> BigInt,
    }
}

diesel::table! {
    table_rows (tenant, table_id, row_key) {
        tenant -> Integer,
        table_id -> BigInt,
        row_key -> Text,
        revision -> BigInt,
        data -> Nullable<Binary>,
    }
}

diesel::table! {
    table_terms (tenant, table_id, term, column_name, row_key) {
        tenant -> Integer,
        table_id -> BigInt,
        term -> Text,
        column_name -> Text,
        row_key -> Text,
    }
}

diesel::table! {
    table_claims (tenant, table_id, column_name, claim) {
        tenant -> Integer,
        table_id -> BigInt,
        column_name -> Text,
        claim -> Text,
    }
}

diesel::table! {
    shared_rules (tenant, name, version) {
        tenant -> Integer,
        name -> Text,
        version -> Integer,
        is_latest -> Bool,
        code -> Text,
        deployed_at -> BigInt,
        deployed_by -> BigInt,
    }
}

diesel::allow_tables_to_appear_in_same_query!(table_definitions, table_revisions);
