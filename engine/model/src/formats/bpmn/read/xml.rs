//! Parses XML that is BPMN and within the limits.

use roxmltree::{Document, Error, ParsingOptions};
use rustc_hash::FxHashSet;

use crate::finding::{Code, Finding};
use crate::formats::MAX_NAME_BYTES;
use crate::formats::bpmn::BPMN_NAMESPACE;
use crate::formats::dmn::is_dmn;
use crate::formats::lines::Lines;
use crate::process::Line;

/// Counts elements, texts and comments. A model of 4,000 elements with its diagram has about 70,000.
const MAX_XML_NODES: u32 = 1_000_000;
/// The readers of subprocesses, lists and maps recurse, and rely on this limit.
const MAX_XML_LEVELS: usize = 128;
/// The parser copies all prefixes in scope for each element that declares one.
const MAX_NAMESPACE_PREFIXES: usize = 256;

/// Gives the document, and the lines of its positions. White space before the XML declaration is forgiven.
pub(super) fn parse(text: &str) -> Result<(Document<'_>, Lines), Finding> {
    let refuse = |message: String, line| Err(Finding::new(Code::Unreadable, message).at_line(line));
    let mut prefixes = FxHashSet::default();
    let mut declared = text.split("xmlns:").skip(1).filter_map(|rest| rest.split('=').next());
    if declared.any(|prefix| prefixes.insert(prefix.trim()) && prefixes.len() > MAX_NAMESPACE_PREFIXES) {
        return refuse(
            format!("XML may have {MAX_NAMESPACE_PREFIXES} namespace prefixes, and this has more"),
            Line(None),
        );
    }
    let xml = text.trim_start();
    let skipped = &text[..text.len() - xml.len()];
    let options = ParsingOptions { nodes_limit: MAX_XML_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|error| unreadable(&error, text, skipped))?;
    let lines = Lines::new(text).counted_from(skipped.len());
    let root = document.root_element();
    let line = |node: roxmltree::Node| lines.at(node.range().start);
    let name = root.tag_name();
    if name.name() != "definitions" || name.namespace().is_some_and(|uri| !uri.contains("/BPMN/") && !is_dmn(root)) {
        let found = format!("<{}> in the namespace `{}`", name.name(), name.namespace().unwrap_or_default());
        return refuse(
            format!("expected BPMN 2.0, which is <definitions> in `{BPMN_NAMESPACE}`, and found {found}"),
            line(root),
        );
    }
    if let Some(deep) = root.descendants().find(|node| node.ancestors().nth(MAX_XML_LEVELS).is_some()) {
        return refuse(format!("XML may nest {MAX_XML_LEVELS} levels deep, and this goes deeper"), line(deep));
    }
    if let Some(long) = root.descendants().find(has_long_name) {
        return refuse(
            format!("an id or a lane's name may take {MAX_NAME_BYTES} bytes, and this one is longer"),
            line(long),
        );
    }
    Ok((document, lines))
}

fn has_long_name(node: &roxmltree::Node) -> bool {
    let is_copied = |name| name == "id" || (name == "name" && node.tag_name().name() == "lane");
    node.attributes().any(|attribute| is_copied(attribute.name()) && attribute.value().len() > MAX_NAME_BYTES)
}

fn unreadable(error: &Error, text: &str, skipped: &str) -> Finding {
    let line_at_end = || text.lines().count();
    let (message, line) = match error {
        Error::DtdDetected => {
            let line = text.lines().position(|line| line.contains("<!DOCTYPE")).unwrap_or_default() + 1;
            ("this file has a DTD, which BPMN never needs; remove its <!DOCTYPE …>".to_owned(), line)
        }
        Error::NodesLimitReached => (format!("XML may have {MAX_XML_NODES} nodes, and this has more"), 1),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            ("this XML stops before its end; the file may have been cut short".to_owned(), line_at_end())
        }
        _ => {
            (format!("this is not well-formed XML: {error}"), error.pos().row as usize + skipped.matches('\n').count())
        }
    };
    Finding::new(Code::Unreadable, message).at_line(Line(Some(line as u32)))
}
