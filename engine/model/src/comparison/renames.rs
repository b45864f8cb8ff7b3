//! Guesses which removed elements have only been given another id.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::mem::discriminant;

use serde::Serialize;
use stepwell_scripting::Name;

use crate::definition::{Definition, NodeIndex};
use crate::process::Kind;
use crate::spelling::closest;

/// Of the removed and of the added elements, no more are compared: the cost grows with their product.
const MAX_COMPARED_ELEMENTS: usize = 300;
/// The same name is enough, and so is the same place between two neighbours.
const MIN_LIKENESS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rename {
    pub from: Name,
    pub to: Name,
}

/// The likeliest first. No element is in two.
pub(super) fn suggest(before: &Definition, after: &Definition) -> Vec<Rename> {
    let (removed, added) = (only_in(before, after), only_in(after, before));
    let mut pairs = Vec::new();
    for old in &removed {
        pairs.extend(added.iter().map(|new| (likeness(old, new), old.id, new.id)).filter(|it| it.0 >= MIN_LIKENESS));
    }
    pairs.sort_by_key(|&(likeness, ..)| Reverse(likeness));
    let (mut taken, mut renames) = (BTreeSet::new(), Vec::new());
    for (_, from, to) in pairs {
        if !taken.contains(from) && !taken.contains(to) {
            taken.extend([from, to]);
            renames.push(Rename { from: from.clone(), to: to.clone() });
        }
    }
    renames
}

struct Candidate<'a> {
    id: &'a Name,
    kind: &'a Kind,
    name: Option<String>,
    before: BTreeSet<&'a Name>,
    after: BTreeSet<&'a Name>,
}

fn only_in<'a>(definition: &'a Definition, other: &Definition) -> Vec<Candidate<'a>> {
    let id = |node: NodeIndex| &definition.node(node).id;
    let candidate = |index| {
        let (node, links) = (definition.node(index), definition.links(index));
        let sources = links.incoming.iter().map(|&flow| definition.ends(flow).0);
        Candidate {
            id: &node.id,
            kind: &node.kind,
            name: node.name.as_ref().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()),
            before: sources.chain(links.attached_to).map(id).collect(),
            after: links.outgoing.iter().map(|&flow| id(definition.ends(flow).1)).collect(),
        }
    };
    let own = definition.node_indexes().filter(|&node| other.find_node(id(node)).is_none());
    own.take(MAX_COMPARED_ELEMENTS).map(candidate).collect()
}

fn likeness(old: &Candidate, new: &Candidate) -> u32 {
    if discriminant(old.kind) != discriminant(new.kind) {
        return 0;
    }
    let meet = |one: &BTreeSet<&Name>, other: &BTreeSet<&Name>| one == other || !one.is_disjoint(other);
    let signs = [
        (4, old.name.is_some() && old.name == new.name),
        (2, meet(&old.before, &new.before)),
        (2, meet(&old.after, &new.after)),
        (2, closest(old.id, [new.id.as_str()]).is_some()),
        (1, old.kind == new.kind),
    ];
    signs.into_iter().filter(|&(_, holds)| holds).map(|(weight, _)| weight).sum()
}
