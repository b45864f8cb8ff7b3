//! API keys.

diesel::table! {
    api_keys (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        name -> Text,
        digest -> Binary,
        powers -> Text,
        created_by -> BigInt,
        created_at -> BigInt,
        expires_at -> Nullable<BigInt>,
        revoked_at -> Nullable<BigInt>,
        last_used_at -> Nullable<BigInt>,
    }
}
