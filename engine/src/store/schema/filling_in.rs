//! Uploaded files, and drafts of forms.

use super::tasks;

diesel::table! {
    files (tenant, id) {
        tenant -> Integer,
        id -> Text,
        name -> Text,
        content_type -> Text,
        size -> BigInt,
        content -> Binary,
    }
}

diesel::table! {
    uploads (tenant, owner, file) {
        tenant -> Integer,
        owner -> BigInt,
        file -> Text,
        size -> BigInt,
        expires_at -> BigInt,
    }
}

diesel::table! {
    attachments (tenant, root, file) {
        tenant -> Integer,
        root -> BigInt,
        file -> Text,
        uploader -> BigInt,
    }
}

diesel::table! {
    drafts (tenant, author, process, root, serial) {
        tenant -> Integer,
        author -> BigInt,
        process -> Text,
        root -> BigInt,
        serial -> BigInt,
        saved_at -> BigInt,
        data -> Text,
    }
}

diesel::allow_tables_to_appear_in_same_query!(drafts, tasks);
