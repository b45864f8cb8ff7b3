//! Drafts of models.

diesel::table! {
    model_drafts (tenant, process) {
        tenant -> Integer,
        process -> Text,
        revision -> Integer,
        name -> Nullable<Text>,
        base_version -> Nullable<Integer>,
        saved_at -> BigInt,
        saved_by -> BigInt,
        files -> Binary,
    }
}
