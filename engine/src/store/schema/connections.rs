//! Secrets, connections, and the queues of jobs and HTTP calls.

use super::{instances, readers};

diesel::table! {
    secrets (tenant, name) {
        tenant -> Integer,
        updated_at -> BigInt,
        updated_by -> BigInt,
        name -> Text,
        hosts -> Text,
        sealed -> Binary,
    }
}

diesel::table! {
    http_connections (tenant, name) {
        tenant -> Integer,
        updated_at -> BigInt,
        updated_by -> BigInt,
        name -> Text,
        settings -> Binary,
        sealed -> Nullable<Binary>,
    }
}

diesel::table! {
    job_queue (tenant, topic, rank, root, serial) {
        tenant -> Integer,
        rank -> BigInt,
        root -> BigInt,
        serial -> BigInt,
        part -> BigInt,
        definition -> BigInt,
        topic -> Text,
    }
}

diesel::table! {
    call_queue (tenant, destination, root, serial) {
        tenant -> Integer,
        root -> BigInt,
        serial -> BigInt,
        part -> BigInt,
        destination -> Text,
    }
}

diesel::allow_tables_to_appear_in_same_query!(job_queue, instances);
diesel::allow_tables_to_appear_in_same_query!(job_queue, readers);
