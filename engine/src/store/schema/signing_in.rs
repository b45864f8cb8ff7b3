//! Invitations, password resets and OpenID Connect.

diesel::table! {
    password_links (tenant, user_id, purpose) {
        tenant -> Integer,
        user_id -> BigInt,
        purpose -> SmallInt,
        created_at -> BigInt,
        digest -> Binary,
    }
}

diesel::table! {
    oidc_providers (tenant) {
        tenant -> Integer,
        settings -> Binary,
    }
}

diesel::table! {
    oidc_subjects (tenant, issuer, subject) {
        tenant -> Integer,
        issuer -> Text,
        subject -> Text,
        user_id -> BigInt,
    }
}
