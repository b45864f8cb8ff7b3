//! Mail, and what tenants and users have chosen about it.

diesel::table! {
    mails (tenant, id, serial) {
        tenant -> Integer,
        id -> BigInt,
        serial -> BigInt,
        status -> SmallInt,
        created_at -> BigInt,
        due_at -> Nullable<BigInt>,
        attempts -> BigInt,
        error -> Nullable<Text>,
        letter -> Binary,
    }
}

diesel::table! {
    mail_settings (tenant) {
        tenant -> Integer,
        settings -> Binary,
    }
}

diesel::table! {
    mail_templates (tenant, kind, language) {
        tenant -> Integer,
        kind -> SmallInt,
        language -> SmallInt,
        template -> Binary,
    }
}

diesel::table! {
    preferences (tenant, user_id) {
        tenant -> Integer,
        user_id -> BigInt,
        choices -> Binary,
    }
}

diesel::table! {
    incident_alerts (tenant) {
        tenant -> Integer,
        told_at -> BigInt,
    }
}
