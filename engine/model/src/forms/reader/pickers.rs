//! The custom properties by which a field takes its options from a table.

use std::sync::Arc;

use stepwell_scripting::{Name, Value};

use super::{Place, Reader, Site};
use crate::forms::field::Kind;
use crate::forms::item::{Item, Role, Setting};
use crate::forms::path::Path;
use crate::forms::picker::{Fill, Picker};

fn listed<'a>(site: Site<'a>, property: &str) -> Vec<&'a str> {
    let text = site.text(&format!("/properties/{property}")).unwrap_or_default();
    text.split([',', '，']).map(str::trim).filter(|entry| !entry.is_empty()).collect()
}

impl Reader {
    /// Nothing, for a component that names no table.
    pub(super) fn picker(&mut self, site: Site) -> Option<Arc<Picker>> {
        let table = site.text("/properties/table")?.trim().into();
        let mut fills = Vec::new();
        for (field, column) in self.pairs(site, "fill") {
            match Path::parse(site.place.group.as_ref(), field) {
                Some(path) => fills.push((path, Name::from(column))),
                None => self.problems.push(format!("{} fills \"{field:.255}\", which is no field's key", site.title())),
            }
        }
        let filter = self.pairs(site, "where").into_iter();
        Some(Arc::new(Picker {
            table,
            value_column: site.text("/properties/valueColumn").map(|name| name.trim().into()),
            label_columns: listed(site, "labelColumns").into_iter().map(Name::from).collect(),
            filter: filter.map(|(column, value)| (Name::from(column), Value::from(value))).collect(),
            shown_fills: Vec::new(),
            fills,
            is_open: false,
        }))
    }

    fn pairs<'a>(&mut self, site: Site<'a>, property: &str) -> Vec<(&'a str, &'a str)> {
        let mut pairs = Vec::new();
        for entry in listed(site, property) {
            match entry.split_once('=') {
                Some((left, right)) => pairs.push((left.trim(), right.trim())),
                None => self.problems.push(format!(
                    "{}: expected pairs such as a=b in \"{property}\", found \"{entry:.255}\"",
                    site.title()
                )),
            }
        }
        pairs
    }

    /// Ties the pickers of one form or list to the fields that they fill, which nobody can then type in.
    pub(super) fn link_fills(&mut self, items: &mut [Item], place: &Place) {
        let shown: Vec<Path> = items.iter().filter(|item| !item.is_concealed).map(|item| item.path.clone()).collect();
        let mut links = Vec::new();
        for item in items.iter_mut() {
            let is_open = item.is_editable();
            let Role::Input(field) = &mut item.role else { continue };
            let is_single = matches!(field.kind, Kind::Row(_));
            let (Kind::Row(picker) | Kind::Rows(picker)) = &mut field.kind else { continue };
            let visible = picker.fills.iter().filter(|(path, _)| shown.contains(path));
            let shown_fills = visible.map(|(path, column)| (path.to_string(), column.clone())).collect();
            *picker = Arc::new(Picker { shown_fills, is_open, ..Picker::clone(picker) });
            if !is_single && !picker.fills.is_empty() {
                self.problems.push(format!("\"{}\" can hold several rows, and so can fill no field", item.path));
            }
            links.extend(picker.fills.iter().map(|fill| (item.path.clone(), picker.clone(), fill.clone())));
        }
        for (from, picker, (target, column)) in links {
            let mut is_linked = false;
            for item in items.iter_mut().filter(|item| item.path == target) {
                let Role::Input(field) = &mut item.role else { continue };
                if field.fill.is_none() && !matches!(field.kind, Kind::Row(_) | Kind::Rows(_) | Kind::Files(_)) {
                    field.fill = Some(Fill { from: from.clone(), picker: picker.clone(), column: column.clone() });
                    (item.read_only, is_linked) = (Setting::Fixed(true), true);
                }
            }
            let names: Vec<Name> = place.lists.last().into_iter().flatten().chain(target.names()).cloned().collect();
            self.never_filled.retain(|path| *path != names.join("."));
            if !is_linked {
                let expected = "a plain field beside it, which nothing else fills";
                self.problems.push(format!("\"{from}\" fills \"{target}\", which must be {expected}"));
            }
        }
    }
}
