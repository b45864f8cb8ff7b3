//! The dashboard's figures, and what is yet to be added to them.

diesel::table! {
    tally_log (tenant, root, revision) {
        tenant -> Integer,
        root -> BigInt,
        revision -> BigInt,
        data -> Binary,
    }
}

diesel::table! {
    tallies (tenant, measure, day, definition, element) {
        tenant -> Integer,
        measure -> SmallInt,
        day -> BigInt,
        definition -> BigInt,
        amount -> BigInt,
        millis -> BigInt,
        element -> Text,
    }
}
