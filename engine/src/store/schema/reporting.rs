//! Saved reports, and the digests that totals are made from.

diesel::table! {
    report_views (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        owner -> BigInt,
        is_shared -> Bool,
        name -> Text,
        report -> Text,
    }
}

diesel::table! {
    digests (tenant, process, id) {
        tenant -> Integer,
        process -> Text,
        id -> BigInt,
        after_root -> BigInt,
        last_root -> BigInt,
        roots -> BigInt,
        live -> BigInt,
        restarts -> BigInt,
        counted_at -> BigInt,
    }
}

diesel::table! {
    digest_columns (tenant, digest, field) {
        tenant -> Integer,
        digest -> BigInt,
        field -> Text,
        data -> Binary,
    }
}

diesel::table! {
    restarts (tenant, process, root, revision) {
        tenant -> Integer,
        process -> Text,
        root -> BigInt,
        revision -> BigInt,
    }
}
