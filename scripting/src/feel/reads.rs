//! Which parts of the data an expression looks at. A form shows its viewer these, and no more.

use super::syntax::{Node, Test};
use crate::Name;

type Path = Vec<Name>;

/// A variable and the names within it. The path goes through lists, to that part of each item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    pub path: Path,
    /// Only the number and order of its items matter.
    pub is_outline: bool,
    /// In a filter a name means the item's field, if there is one. This read then does not happen.
    pub unless_field: Option<Path>,
}

pub(super) fn of(root: &Node) -> Vec<Read> {
    let mut finder = Finder::default();
    finder.whole(root);
    finder.reads
}

pub(super) fn origin(root: &Node) -> Option<Path> {
    Finder::default().source(root).pop().map(|read| read.path)
}

#[derive(Default)]
struct Finder {
    reads: Vec<Read>,
    /// The names of loops' items, and with none the items of filters, each with where its value comes from.
    bound: Vec<(Option<Name>, Option<Read>)>,
}

impl Finder {
    fn whole(&mut self, node: &Node) {
        let sources = self.source(node);
        self.reads.extend(sources);
    }

    /// Notes that a list is gone through, and gives the place of its items.
    fn outline(&mut self, sources: &[Read]) -> Option<Read> {
        self.reads.extend(sources.iter().map(|read| Read { is_outline: true, ..read.clone() }));
        sources.first().cloned()
    }

    /// The places that the node's value may be taken from unchanged. Whatever else it reads is noted.
    fn source(&mut self, node: &Node) -> Vec<Read> {
        match node {
            Node::Shared(inner) => return self.source(inner),
            Node::Variable(name) => return self.variable(name),
            Node::Field(target, name) => {
                let mut sources = self.source(target);
                sources.iter_mut().for_each(|read| read.path.push(name.clone()));
                return sources;
            }
            Node::Index(target, position) => {
                self.whole(position);
                return self.source(target);
            }
            Node::Filter(target, test) => {
                let sources = self.source(target);
                self.over(&sources, None, test);
                return sources;
            }
            Node::Each(_, name, list, body) => {
                let sources = self.source(list);
                self.over(&sources, Some(name), body);
            }
            Node::Call(Some(function), arguments) if function.name == "count" => {
                let sources = self.source(&arguments[0]);
                self.outline(&sources);
            }
            Node::Context(entries) => {
                let outer = self.bound.len();
                for (name, node) in entries {
                    self.whole(node);
                    self.bound.push((Some(name.clone()), None));
                }
                self.bound.truncate(outer);
            }
            Node::Passes { value, tests, .. } => {
                self.whole(value);
                for test in tests {
                    match test {
                        Test::Bounds(bounds) => bounds.iter().for_each(|(_, node)| self.whole(node)),
                        Test::Value(node) | Test::Condition(node) => self.whole(node),
                    }
                }
            }
            Node::Literal(_) | Node::Input => {}
            Node::List(nodes) | Node::Call(_, nodes) => nodes.iter().for_each(|node| self.whole(node)),
            Node::Binary(_, left, right) | Node::In(left, right) => [left, right].iter().for_each(|it| self.whole(it)),
            Node::Within(value, bounds) => [&**value, &bounds[0].1, &bounds[1].1].iter().for_each(|it| self.whole(it)),
            Node::If(parts) => parts.iter().for_each(|node| self.whole(node)),
            Node::Elapsed(dates, _) => dates.iter().for_each(|node| self.whole(node)),
            Node::Shift(date, _) => self.whole(date),
        }
        Vec::new()
    }

    fn over(&mut self, list: &[Read], name: Option<&Name>, body: &Node) {
        let items = self.outline(list);
        self.bound.push((name.cloned(), items));
        self.whole(body);
        self.bound.pop();
    }

    fn variable(&self, name: &Name) -> Vec<Read> {
        let mut sources: Vec<Read> = Vec::new();
        for (own, items) in self.bound.iter().rev() {
            if own.as_ref().map_or(name == "item", |own| own == name) {
                sources.extend(items.clone());
                return sources;
            }
            if let (None, Some(items)) = (own, items) {
                sources.push(Read { path: [&items.path[..], std::slice::from_ref(name)].concat(), ..items.clone() });
            }
        }
        let unless_field = sources.first().map(|field| field.path.clone());
        sources.push(Read { path: vec![name.clone()], is_outline: false, unless_field });
        sources
    }
}
