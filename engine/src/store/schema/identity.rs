//! Tenants, people, sessions and the audit log.

diesel::table! {
    signing_keys (fingerprint) {
        fingerprint -> Text,
        sealed -> Binary,
    }
}

diesel::table! {
    tenants (id) {
        id -> Integer,
        slug -> Text,
        name -> Text,
        time_zone -> Text,
        created_at -> BigInt,
        people_revision -> BigInt,
        process_revision -> BigInt,
        calendar -> Nullable<Text>,
        integration_revision -> BigInt,
        status -> SmallInt,
        limits -> Nullable<Text>,
        storage_bytes -> BigInt,
        storage_measured_at -> Nullable<BigInt>,
        inherited_keys -> Nullable<Binary>,
        removal_due_at -> Nullable<BigInt>,
        rows_to_remove -> Nullable<BigInt>,
        rows_removed -> BigInt,
    }
}

diesel::table! {
    users (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        username -> Text,
        folded_username -> Text,
        name -> Nullable<Text>,
        email -> Nullable<Text>,
        password_hash -> Nullable<Text>,
        enabled -> Bool,
        created_at -> BigInt,
        signed_in_at -> Nullable<BigInt>,
        manager -> Nullable<BigInt>,
        department -> Nullable<BigInt>,
        folded_name -> Text,
    }
}

diesel::table! {
    roles (tenant, name) {
        tenant -> Integer,
        name -> Text,
    }
}

diesel::table! {
    user_roles (tenant, user_id, role) {
        tenant -> Integer,
        user_id -> BigInt,
        role -> Text,
    }
}

diesel::table! {
    sessions (tenant, user_id, id) {
        tenant -> Integer,
        user_id -> BigInt,
        id -> BigInt,
        generation -> BigInt,
        expires_at -> BigInt,
    }
}

diesel::table! {
    audit (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        at -> BigInt,
        actor -> Nullable<BigInt>,
        action -> Text,
        subject -> Text,
        detail -> Text,
        forced -> Bool,
        api_key -> Nullable<BigInt>,
    }
}

diesel::allow_tables_to_appear_in_same_query!(users, user_roles);
