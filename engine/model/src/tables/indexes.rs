//! The texts under which rows are stored and found. Letter case makes no difference to any of them.

use std::collections::BTreeSet;

use stepwell_scripting::{Fields, Name, Value};

use super::{Column, ColumnType, Fitted, Table, misfit};

/// Sorts before every character that a key can hold.
const END_OF_PART: char = '\u{1}';
/// Begins the term for a unique column's whole value. No word begins so.
const WHOLE_VALUE: char = '=';
const MAX_TERM_CHARS: usize = 12;
const MAX_SEARCHED_CHARS: usize = 200;
const MAX_SEARCH_WORDS: usize = 8;
/// More than any key or unique value can take.
const MAX_LOOKED_UP_BYTES: usize = 2_000;

/// A row's key as one text, which sorts as people expect.
pub type RowKey = String;

/// Where to look for the rows that may match a filter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Index {
    KeysFrom(RowKey),
    Term { column: Name, term: String },
}

/// The same for values that count as equal.
fn folded(value: &Value) -> String {
    match value {
        // The letter for the count of digits puts 9 before 10.
        Value::Number(number) => {
            let digits = number.normalize().to_string();
            let whole = if digits.starts_with('-') { 0 } else { digits.find('.').unwrap_or(digits.len()) };
            format!("{}{digits}", char::from(b'A' + whole as u8))
        }
        Value::Null => String::new(),
        _ => value.to_string().to_lowercase(),
    }
}

/// For a look-up. What no stored value could be becomes a text that finds nothing.
fn storable(value: &Value) -> String {
    let text = folded(value);
    if text.len() > MAX_LOOKED_UP_BYTES || text.contains(char::is_control) { "\u{2}".into() } else { text }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn term(word: &str) -> String {
    word.chars().take(MAX_TERM_CHARS).collect()
}

/// Scripts such as Chinese, Japanese and Thai have no spaces, so there a word can begin anywhere.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}

fn terms_of(value: &Value) -> Vec<String> {
    let text: String = value.to_string().to_lowercase().chars().take(MAX_SEARCHED_CHARS).collect();
    let mut terms = Vec::new();
    for word in words(&text) {
        let mut may_begin = true;
        for (at, character) in word.char_indices() {
            terms.extend((may_begin || is_unspaced(character)).then(|| term(&word[at..])));
            may_begin = is_unspaced(character);
        }
    }
    terms
}

impl Table {
    pub fn key_of(&self, row: &Fields) -> RowKey {
        self.key_values(row).iter().map(|value| format!("{}{END_OF_PART}", storable(value))).collect()
    }

    /// Reads one value, a list of them, or a map that has the key's columns.
    pub fn read_key(&self, key: &Value) -> Fitted<RowKey> {
        let parts = match key {
            Value::List(parts) => parts.to_vec(),
            Value::Map(row) => self.key_columns.iter().filter_map(|name| row.get(name).cloned()).collect(),
            single => vec![single.clone()],
        };
        if parts.len() != self.key_columns.len() {
            return Err(misfit(
                "",
                format!("expected a key with a value for each of: {}", self.key_columns.join(", ")),
            ));
        }
        Ok(self.key_of(&self.typed(&self.key_columns.iter().cloned().zip(parts).collect())?))
    }

    /// `filter` is [typed](Table::typed).
    pub fn matches(row: &Fields, filter: &Fields) -> bool {
        filter.iter().all(|(name, wanted)| folded(row.get(name).unwrap_or(&Value::Null)) == folded(wanted))
    }

    /// The narrowest places first: every row that matches the typed filter is in each of them.
    pub fn indexes_for(&self, filter: &Fields) -> Vec<Index> {
        let (mut indexes, mut by_word) = (Vec::new(), Vec::new());
        for column in &self.columns {
            let Some(value) = filter.get(&column.name).filter(|value| **value != Value::Null) else { continue };
            let index = |term| Index::Term { column: column.name.clone(), term };
            indexes.extend(column.unique.then(|| index(format!("{WHOLE_VALUE}{}", storable(value)))));
            if column.kind == ColumnType::Text {
                by_word.extend(terms_of(value).into_iter().take(MAX_SEARCH_WORDS).map(index));
            }
        }
        let leading = self.key_columns.iter().map_while(|name| filter.get(name));
        let prefix: RowKey = leading.map(|value| format!("{}{END_OF_PART}", storable(value))).collect();
        if !prefix.is_empty() || (indexes.is_empty() && by_word.is_empty()) {
            indexes.push(Index::KeysFrom(prefix));
        }
        indexes.into_iter().chain(by_word).collect()
    }

    /// The values that no other row may have, each with its column.
    pub fn claims(&self, row: &Fields) -> Vec<(Name, String)> {
        let unique = self.columns.iter().filter(|column| column.unique);
        unique.filter_map(|column| Some((column.name.clone(), folded(row.get(&column.name)?)))).collect()
    }

    /// Numbers that change, such as balances, cost no entry in the index.
    pub fn is_searched(&self, column: &Column) -> bool {
        column.kind == ColumnType::Text || column.unique || self.is_key(column)
    }

    /// The row's entries in the index, each a term with its column.
    pub fn terms(&self, row: &Fields) -> BTreeSet<(String, Name)> {
        let claims = self.claims(row).into_iter();
        let mut all: BTreeSet<_> = claims.map(|(column, value)| (format!("{WHOLE_VALUE}{value}"), column)).collect();
        for column in self.columns.iter().filter(|column| self.is_searched(column)) {
            let terms = row.get(&column.name).map(terms_of).unwrap_or_default();
            all.extend(terms.into_iter().map(|term| (term, column.name.clone())));
        }
        all
    }
}

/// What someone typed. A row is found if each word begins a word in one of the columns.
pub struct Search {
    words: Vec<String>,
    /// What the index is asked for, one for each word.
    pub terms: Vec<String>,
    pub columns: Vec<Name>,
}

impl Search {
    /// Nothing, if the text has no words.
    pub fn new(text: &str, columns: Vec<Name>) -> Option<Search> {
        let words: Vec<String> = words(&text.to_lowercase()).take(MAX_SEARCH_WORDS).map(String::from).collect();
        let terms = words.iter().map(|word| term(word)).collect();
        (!words.is_empty()).then_some(Search { words, terms, columns })
    }

    /// If the row is found, the first of its entries for one of the terms. A search lists it there, and so only once.
    pub fn place_of(&self, row: &Fields, term: &str) -> Option<(String, Name)> {
        let cells = || self.columns.iter().filter_map(|column| Some((column, row.get(column)?)));
        let texts: Vec<_> = cells().map(|(_, value)| value.to_string().to_lowercase()).collect();
        if !self.words.iter().all(|word| texts.iter().any(|text| text.contains(word.as_str()))) {
            return None;
        }
        let mut entries = Vec::new();
        for (column, value) in cells() {
            entries.extend(terms_of(value).into_iter().map(|term| (term, column.clone())));
        }
        let has = |wanted: &String| entries.iter().any(|(term, _)| term.starts_with(wanted.as_str()));
        let is_found = self.terms.iter().all(has);
        entries.into_iter().filter(|entry| is_found && entry.0.starts_with(term)).min()
    }
}
