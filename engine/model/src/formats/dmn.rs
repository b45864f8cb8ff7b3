//! DMN 1.1 to 1.5, as Camunda and Flowable save it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use roxmltree::Node;
use stepwell_scripting::feel::{Evaluator, Expression};
use stepwell_scripting::{Fields, Name, Value};

use super::Content;
use super::lines::Lines;
use crate::decisions::*;
use crate::finding::{Code, Finding};

const MAX_DECISIONS_PER_FILE: usize = 1000;
const MAX_COLUMNS_PER_TABLE: usize = 200;
const MAX_FINDINGS_PER_FILE: usize = 100;
const OTHER_LOGIC: [&str; 9] =
    ["context", "invocation", "relation", "list", "functionDefinition", "conditional", "filter", "for", "some"];

pub(super) fn is_dmn(root: Node) -> bool {
    root.tag_name().name() == "definitions" && root.tag_name().namespace().is_some_and(|uri| uri.contains("/DMN/"))
}

pub(super) fn read(root: Node, lines: &Lines) -> Content {
    let mut reader = Reader { lines, dialect: dialect_of(root), key: Name::default(), findings: Vec::new() };
    let all = root.children().filter(|node| ["decision", "decisionService"].contains(&node.tag_name().name()));
    let elements: Vec<_> = all.filter(|&element| reader.can_run(element)).collect();
    let mut parts = Vec::new();
    if elements.len() > MAX_DECISIONS_PER_FILE {
        let message = format!("a file may hold {MAX_DECISIONS_PER_FILE} decisions, and this one holds more");
        reader.findings.push(Finding::new(Code::Unreadable, message));
    } else {
        let positions = reader.positions(&elements);
        parts.extend(elements.iter().map(|&element| reader.part(element, &positions)));
        reader.refuse_cycles(&parts);
    }
    if elements.is_empty() && reader.findings.is_empty() {
        reader.findings.push(Finding::new(Code::NotExecutable, "this file holds no decision"));
    }
    let is_sound = !reader.findings.iter().any(Finding::is_error);
    let decisions = if is_sound { Decision::all(parts) } else { Vec::new() };
    Content { decisions, findings: reader.findings, ..Content::default() }
}

/// Flowable's files do not say that they are JUEL, but their namespace or their way of writing a test gives them away.
fn dialect_of(root: Node) -> Dialect {
    let is_theirs = root.attribute("namespace").is_some_and(|uri| uri.contains("flowable") || uri.contains("activiti"));
    let mut tests = root.descendants().filter(|node| node.has_tag_name("inputEntry")).filter_map(text);
    if is_theirs || tests.any(|test| test.starts_with("==")) { Dialect::Flowable } else { Dialect::Feel }
}

fn children<'a, 'i>(parent: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |child| child.has_tag_name(name))
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &'a str) -> Option<Node<'a, 'i>> {
    children(parent, name).next()
}

/// In any namespace. A blank one counts as absent.
fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let value = element.attributes().find(|attribute| attribute.name() == name)?.value().trim();
    (!value.is_empty()).then_some(value)
}

fn text(element: Node) -> Option<String> {
    let pieces = child(element, "text")?.children().filter(Node::is_text).filter_map(|piece| piece.text());
    Some(pieces.collect::<String>().trim().to_owned()).filter(|text| !text.is_empty())
}

struct Reader<'a> {
    lines: &'a Lines,
    dialect: Dialect,
    /// Of the decision that is being read.
    key: Name,
    findings: Vec<Finding>,
}

impl Reader<'_> {
    fn enter(&mut self, decision: Node) {
        self.key = attribute(decision, "id").or(attribute(decision, "name")).unwrap_or_default().into();
    }

    fn report(&mut self, code: Code, at: Node, says: impl AsRef<str>, help: &str) {
        let finding = Finding::new(code, format!("the decision `{}` {}", self.key, says.as_ref())).with_help(help);
        if self.findings.len() < MAX_FINDINGS_PER_FILE || !self.findings.iter().any(Finding::is_error) {
            self.findings.push(finding.at(&self.key, self.lines.at(at.range().start)));
        }
    }

    fn can_run(&mut self, element: Node) -> bool {
        self.enter(element);
        if element.has_tag_name("decisionService") {
            return child(element, "outputDecision").is_some();
        }
        if child(element, "decisionTable").or(child(element, "literalExpression")).is_some() {
            return true;
        }
        let help = "write it as a decision table or a literal expression";
        match element.children().find(|node| OTHER_LOGIC.contains(&node.tag_name().name())) {
            Some(logic) => self.report(Code::Unsupported, logic, format!("is a <{}>", logic.tag_name().name()), help),
            None => self.report(Code::NotExecutable, element, "has no logic, and is skipped", help),
        }
        false
    }

    fn positions(&mut self, elements: &[Node]) -> BTreeMap<Name, usize> {
        let mut positions = BTreeMap::new();
        for (position, &element) in elements.iter().enumerate() {
            self.enter(element);
            if self.key.is_empty() || positions.insert(self.key.clone(), position).is_some() {
                self.report(Code::Invalid, element, "has no id of its own", "give each decision a different `id`");
            }
        }
        positions
    }

    fn part(&mut self, element: Node, positions: &BTreeMap<Name, usize>) -> Part {
        self.enter(element);
        let needed = children(element, "informationRequirement").flat_map(|it| children(it, "requiredDecision"));
        let mut requires = Vec::new();
        for reference in needed.chain(children(element, "outputDecision")) {
            let id = attribute(reference, "href").and_then(|href| href.rsplit('#').next()).unwrap_or_default();
            match positions.get(id) {
                Some(&position) => requires.push(position),
                None => {
                    let says = format!("needs `{id}`, which is no decision of this file that can run");
                    self.report(Code::Invalid, reference, says, "put the two in one file, each with its logic");
                }
            }
        }
        let variable = child(element, "variable");
        let name =
            variable.and_then(|variable| attribute(variable, "name")).map_or_else(|| self.key.clone(), Name::from);
        let logic = match (child(element, "decisionTable"), child(element, "literalExpression")) {
            (Some(table), _) => Logic::Table(self.table(table, &name)),
            (None, Some(literal)) => {
                let kind = Type::named(variable.and_then(|variable| attribute(variable, "typeRef")));
                self.required(literal, "an expression").map_or(Logic::Service, |cell| Logic::Literal(cell, kind))
            }
            (None, None) => Logic::Service,
        };
        let (title, line) = (attribute(element, "name").map(Into::into), self.lines.at(element.range().start));
        Part { key: self.key.clone(), name: title, variable: name, requires, logic, line }
    }

    fn table(&mut self, element: Node, variable: &Name) -> Table {
        let policy = attribute(element, "hitPolicy").unwrap_or("UNIQUE");
        let hit_policy = HitPolicy::named(policy, attribute(element, "aggregation")).unwrap_or_else(|| {
            let help =
                "use UNIQUE, ANY, FIRST, PRIORITY, RULE ORDER, OUTPUT ORDER, or COLLECT with SUM, MIN, MAX or COUNT";
            self.report(
                Code::Invalid,
                element,
                format!("has the hit policy `{policy}`, or an unknown aggregation"),
                help,
            );
            HitPolicy::Unique
        });
        let inputs: Vec<_> = children(element, "input").filter_map(|input| self.input(input)).collect();
        let outputs: Vec<_> = children(element, "output").map(|output| self.output(output, variable)).collect();
        let names: BTreeSet<_> = outputs.iter().map(|output| &output.name).collect();
        let problem = match outputs.len() {
            0 => Some(("has no output", "add one")),
            count if count + inputs.len() > MAX_COLUMNS_PER_TABLE => Some(("has more than 200 columns", "split it")),
            count if names.len() < count => Some(("has outputs with no names of their own", "name each differently")),
            2.. if hit_policy.aggregates() => Some(("aggregates, but has several outputs", "keep one output")),
            _ if hit_policy.ranks() && outputs.iter().all(|output| output.ranking.is_empty()) => {
                Some(("ranks its results, but no output lists its values", "list them, the highest priority first"))
            }
            _ => None,
        };
        let mut table =
            Table { hit_policy, chains_outputs: self.dialect == Dialect::Flowable, inputs, outputs, rules: Vec::new() };
        if let Some((says, help)) = problem {
            self.report(Code::Invalid, element, says, help);
        } else if table.inputs.len() == children(element, "input").count() {
            table.rules = children(element, "rule").zip(1..).map(|(rule, row)| self.rule(rule, row, &table)).collect();
        }
        table
    }

    fn input(&mut self, element: Node) -> Option<Input> {
        let expression = child(element, "inputExpression").unwrap_or(element);
        let text = text(expression).unwrap_or_else(|| "null".into());
        let variable = attribute(element, "inputVariable").unwrap_or(INPUT_VARIABLE);
        let allowed = child(element, "inputValues").and_then(self::text);
        Some(Input {
            value: self.cell(expression, "an input", &text, Cell::expression)?,
            kind: Type::named(attribute(expression, "typeRef")),
            allowed: allowed.and_then(|tests| Expression::parse_tests(&tests, variable).ok()).map(Cell::Feel),
            variable: variable.into(),
            text,
        })
    }

    fn output(&mut self, element: Node, variable: &Name) -> Output {
        let mut evaluator = Evaluator::standard(Fields::new(), Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC));
        let values = child(element, "outputValues").and_then(text);
        let values =
            values.and_then(|values| evaluator.bounds(&Expression::parse_tests(&values, INPUT_VARIABLE).ok()?));
        let kind = Type::named(attribute(element, "typeRef"));
        // Flowable quotes the values of every type.
        let typed = |value: Value| kind.convert(value.clone(), &TimeZone::UTC).unwrap_or(value);
        Output {
            name: attribute(element, "name").map_or_else(|| variable.clone(), Name::from),
            kind,
            ranking: values.into_iter().flatten().map(typed).collect(),
            default: child(element, "defaultOutputEntry").and_then(|entry| self.optional(entry, "a default")),
        }
    }

    fn rule(&mut self, element: Node, row: usize, table: &Table) -> Rule {
        let [tests, results] = ["inputEntry", "outputEntry"].map(|name| children(element, name).collect::<Vec<_>>());
        if (tests.len(), results.len()) != (table.inputs.len(), table.outputs.len()) {
            let says = format!("has more or fewer cells in rule {row} than it has columns");
            self.report(Code::Invalid, element, says, "give the rule an entry for each input and each output");
        }
        let place = format!("a cell in rule {row}");
        let tests = tests.into_iter().zip(&table.inputs).map(|(entry, input)| {
            let text = text(entry).filter(|text| text != "-")?;
            self.warn_of_slips(entry, row, &text, input);
            self.cell(entry, &place, &text, |text, dialect| Cell::tests(text, dialect, &input.text, &input.variable))
        });
        Rule {
            tests: tests.collect(),
            results: results.into_iter().map(|entry| self.optional(entry, &place)).collect(),
            id: attribute(element, "id").map(Into::into),
            line: self.lines.at(element.range().start),
        }
    }

    /// Both are valid FEEL, and seldom meant.
    fn warn_of_slips(&mut self, entry: Node, row: usize, text: &str, input: &Input) {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let groups_digits = text.split_once(',').is_some_and(|(before, after)| {
            let compares = before.starts_with(['<', '>']) || after.starts_with('0');
            compares && before.ends_with(|last: char| last.is_ascii_digit()) && after.get(..3).is_some_and(is_digits)
        });
        let is_word = text.chars().all(char::is_alphabetic) && !["null", "true", "false"].contains(&text);
        if groups_digits {
            let says = format!("has `{text}` in rule {row}, which the comma makes two tests");
            self.report(Code::DoubtfulCell, entry, says, "write a number without separators, such as 1000");
        } else if is_word && input.kind == Type::Text {
            let says = format!("has `{text}` in rule {row}, which reads a variable of that name");
            let help = format!("for the text itself, write \"{text}\"; for the variable, `= {text}`");
            self.report(Code::DoubtfulCell, entry, says, &help);
        }
    }

    fn optional(&mut self, element: Node, place: &str) -> Option<Cell> {
        self.cell(element, place, &text(element).filter(|text| text != "-")?, Cell::expression)
    }

    fn required(&mut self, element: Node, place: &str) -> Option<Cell> {
        if text(element).is_none() {
            self.report(Code::Invalid, element, format!("has {place} that is empty"), "write what it should give");
        }
        self.optional(element, place)
    }

    fn cell(
        &mut self,
        element: Node,
        place: &str,
        text: &str,
        parse: impl FnOnce(&str, Dialect) -> Result<Cell, String>,
    ) -> Option<Cell> {
        let language = element.ancestors().find_map(|it| attribute(it, "expressionLanguage")).map(str::to_lowercase);
        let dialect = match language.as_deref() {
            None => self.dialect,
            Some(feel) if feel.contains("feel") => self.dialect,
            Some("juel") if self.dialect == Dialect::Flowable => Dialect::Flowable,
            Some("juel") => Dialect::Juel,
            Some("rhai") => Dialect::Rhai,
            Some(other) => {
                self.report(Code::Unsupported, element, format!("has {place} in {other}"), "write it in FEEL");
                return None;
            }
        };
        let help = "text needs double quotes, as in \"gold\"";
        let report = |why| self.report(Code::Invalid, element, format!("has {place} that cannot be read: {why}"), help);
        parse(text, dialect).map_err(report).ok()
    }

    /// Whatever is left when all that can be put in order has been, needs itself.
    fn refuse_cycles(&mut self, parts: &[Part]) {
        let mut left: BTreeSet<usize> = (0..parts.len()).collect();
        while let Some(&free) = left.iter().find(|&&at| !parts[at].requires.iter().any(|it| left.contains(it))) {
            left.remove(&free);
        }
        if let Some(part) = left.first().map(|&position| &parts[position]) {
            let message = format!("the decision `{}` needs decisions that need one another in a circle", part.key);
            self.findings.push(Finding::new(Code::Invalid, message).at(&part.key, part.line));
        }
    }
}
