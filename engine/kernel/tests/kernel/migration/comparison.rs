//! What differs between two versions.

use stepwell_model::{Comparison, compare};

use super::*;

fn compared(first: Json, second: Json) -> Comparison {
    let world = deploy([first, second]).bench.world;
    let [before, after] = [1, 2].map(|id| world.definition(DefinitionId(id)).unwrap());
    compare(&before, &after)
}

fn lines(comparison: &Comparison) -> Vec<String> {
    let differences = comparison.differences.iter();
    differences
        .map(|it| format!("{:?} {:?} {} {}", it.edit, it.subject, it.id, it.setting.as_deref().unwrap_or("-")))
        .collect()
}

#[test]
fn each_kind_of_difference_is_listed_with_before_and_after() {
    let task = |role: &str, keys: [&str; 2]| {
        let fields = keys.map(|key| json!({"type": "textfield", "key": key}));
        json!({"candidateGroups": role, "form": {"id": "ask", "type": "default", "components": fields}})
    };
    let first = model(
        "start -> a -> xor -> [amount > 5] b -> end; xor -> [default] end",
        json!({"a": task("sales", ["x", "y"])}),
    );
    let second = json!({"a": task("support", ["x", "z"]), "b": {"name": "Check"}, "process": {"title": "Order"}});
    let comparison = compared(
        first.clone(),
        model("start -> a -> xor -> [amount > 9] b -> job -> end; xor -> [default] end", second),
    );
    let expected = [
        "Changed Process main title",
        "Changed Assignment a candidateGroups",
        "Changed Element b name",
        "Added Element job -",
        "Changed Condition xor_to_b condition",
        "Added Flow b_to_job -",
        "Added Flow job_to_end -",
        "Removed Flow b_to_end -",
        "Removed Form ask y",
        "Added Form ask z",
    ];
    assert_eq!(lines(&comparison), expected);
    let condition = &comparison.differences[4];
    assert_eq!([&condition.before, &condition.after], [&Some(json!("amount > 5")), &Some(json!("amount > 9"))]);
    assert_eq!(compared(first.clone(), first), Comparison::default());
}

#[test]
fn a_gateway_that_tries_its_flows_in_another_order_has_changed() {
    let first = plain("start -> xor; a -> end; b -> end; xor -> [n > 1] a; xor -> [n > 2] b");
    let second = plain("start -> xor; a -> end; b -> end; xor -> [n > 2] b; xor -> [n > 1] a");
    assert_eq!(lines(&compared(first, second)), ["Changed Condition xor order"]);
}

#[test]
fn a_rename_is_suggested_by_name_or_by_place_but_never_across_kinds() {
    let first = model("start -> a -> b -> c -> d -> e -> f -> end", json!({"a": {"name": "Check"}}));
    let second = model("start -> b -> middle -> d -> job -> f -> last -> end", json!({"last": {"name": "check"}}));
    let renames = compared(first, second).renames;
    let renames: Vec<_> = renames.iter().map(|rename| format!("{} {}", rename.from, rename.to)).collect();
    assert_eq!(renames, ["a last", "c middle"]);
}
