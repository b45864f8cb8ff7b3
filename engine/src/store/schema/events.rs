//! Webhooks and feeds, with the events that go out and the deliveries that come in.

diesel::table! {
    integrations (tenant, id) {
        tenant -> Integer,
        is_sending -> Bool,
        id -> BigInt,
        deleted_at -> Nullable<BigInt>,
        last_position -> BigInt,
        data -> Binary,
    }
}

diesel::table! {
    deliveries (tenant, integration, id) {
        tenant -> Integer,
        status -> SmallInt,
        tries -> SmallInt,
        integration -> BigInt,
        id -> BigInt,
        due_at -> Nullable<BigInt>,
        kind -> Text,
        attempts -> Nullable<Binary>,
        body -> Binary,
    }
}

diesel::table! {
    feed_events (tenant, integration, id) {
        tenant -> Integer,
        integration -> BigInt,
        id -> BigInt,
        position -> BigInt,
        body -> Binary,
    }
}

diesel::table! {
    arrivals (tenant, integration, id) {
        tenant -> Integer,
        integration -> BigInt,
        id -> BigInt,
        accepted_as -> Nullable<Text>,
        data -> Binary,
    }
}
