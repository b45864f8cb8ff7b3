//! Batches, and the versions that have been retired.

use super::{definitions, starts};

diesel::table! {
    batches (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        kind -> SmallInt,
        process -> Nullable<Text>,
        started_at -> BigInt,
        started_by -> BigInt,
        api_key -> Nullable<BigInt>,
        total -> BigInt,
        plan -> Text,
        choice -> Nullable<Binary>,
    }
}

diesel::table! {
    batch_progress (tenant, batch) {
        tenant -> Integer,
        batch -> BigInt,
        revision -> BigInt,
        status -> SmallInt,
        ended_at -> Nullable<BigInt>,
        results -> Binary,
    }
}

diesel::table! {
    batch_results (tenant, batch, result_group, root) {
        tenant -> Integer,
        batch -> BigInt,
        result_group -> BigInt,
        root -> BigInt,
        message -> Nullable<Binary>,
    }
}

diesel::table! {
    retirements (tenant, definition) {
        tenant -> Integer,
        definition -> BigInt,
        is_deleted -> Bool,
    }
}

diesel::allow_tables_to_appear_in_same_query!(batches, batch_progress);
diesel::allow_tables_to_appear_in_same_query!(retirements, starts);
diesel::allow_tables_to_appear_in_same_query!(retirements, definitions);
