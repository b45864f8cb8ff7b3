//! Instances, with their tasks, waits and history, and the work that they leave for later.

diesel::table! {
    instances (tenant, root, serial) {
        tenant -> Integer,
        status -> SmallInt,
        root -> BigInt,
        serial -> BigInt,
        revision -> BigInt,
        definition -> BigInt,
        caller -> Nullable<BigInt>,
        process -> Text,
        business_key -> Nullable<Text>,
        idempotency_key -> Nullable<Text>,
        quarantine -> Nullable<Text>,
        state -> Binary,
    }
}

diesel::table! {
    records (tenant, root, id) {
        tenant -> Integer,
        root -> BigInt,
        id -> BigInt,
        data -> Binary,
    }
}

diesel::table! {
    history (tenant, root, revision) {
        tenant -> Integer,
        root -> BigInt,
        revision -> BigInt,
        at -> BigInt,
        actor -> Nullable<BigInt>,
        events -> Binary,
        event_values -> Nullable<Binary>,
        api_key -> Nullable<BigInt>,
    }
}

diesel::table! {
    tasks (tenant, root, serial) {
        tenant -> Integer,
        status -> SmallInt,
        root -> BigInt,
        serial -> BigInt,
        instance -> BigInt,
        since -> BigInt,
        due_at -> Nullable<BigInt>,
        decided_by -> Nullable<BigInt>,
        decided_at -> Nullable<BigInt>,
        data -> Binary,
    }
}

diesel::table! {
    inbox (tenant, audience, since, root, serial) {
        tenant -> Integer,
        since -> BigInt,
        root -> BigInt,
        serial -> BigInt,
        audience -> Text,
    }
}

diesel::table! {
    readers (tenant, audience, root, instance, element) {
        tenant -> Integer,
        root -> BigInt,
        instance -> BigInt,
        definition -> BigInt,
        audience -> Text,
        element -> Text,
    }
}

diesel::table! {
    waits (tenant, root, kind, serial) {
        tenant -> Integer,
        kind -> SmallInt,
        root -> BigInt,
        serial -> BigInt,
        since -> BigInt,
        name -> Nullable<Text>,
        correlation_key -> Nullable<Text>,
        business_key -> Nullable<Text>,
        data -> Binary,
    }
}

diesel::table! {
    chores (tenant, lane, subject, serial) {
        tenant -> Integer,
        lane -> SmallInt,
        subject -> BigInt,
        serial -> BigInt,
        due_at -> BigInt,
        data -> Binary,
    }
}

diesel::table! {
    messages (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        revision -> BigInt,
        name -> Text,
        route -> Nullable<Text>,
        idempotency_key -> Nullable<Text>,
        data -> Binary,
    }
}

diesel::table! {
    signal_receipts (tenant, signal, root) {
        tenant -> Integer,
        signal -> BigInt,
        root -> BigInt,
    }
}

diesel::table! {
    emitted_events (tenant, id) {
        tenant -> Integer,
        id -> BigInt,
        data -> Binary,
    }
}

diesel::allow_tables_to_appear_in_same_query!(instances, records, tasks, inbox, readers, waits);
