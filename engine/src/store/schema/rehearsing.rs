//! The scenarios of deployed processes.

diesel::table! {
    scenario_files (tenant, process, position) {
        tenant -> Integer,
        process -> Text,
        position -> Integer,
        name -> Text,
        content -> Text,
    }
}
