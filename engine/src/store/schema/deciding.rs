//! Deployed decisions.

diesel::table! {
    decision_files (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        name -> Text,
        content -> Text,
    }
}

diesel::table! {
    decisions (tenant, decision, version) {
        tenant -> Integer,
        decision -> Text,
        version -> Integer,
        is_latest -> Bool,
        name -> Nullable<Text>,
        deployment -> BigInt,
        deployed_at -> BigInt,
        deployed_by -> BigInt,
        file -> BigInt,
    }
}

diesel::table! {
    decision_companions (tenant, definition, decision) {
        tenant -> Integer,
        definition -> BigInt,
        decision -> Text,
        version -> Integer,
    }
}
