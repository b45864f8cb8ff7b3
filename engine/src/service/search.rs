//! What searches share. Conditions that no index serves are tested item by item, for a bounded stretch of the list.

/// One page of a search looks at no more items than this.
pub(super) const MAX_SIFTED_PER_PAGE: usize = 50_000;
pub(super) const SIFTED_PER_READ: usize = 500;

/// A page of a search. It can be short, or empty, and still be followed by another.
pub struct Found<Item, Cursor> {
    pub items: Vec<Item>,
    pub has_more: bool,
    /// Where the search goes on.
    pub end: Option<Cursor>,
}

impl<Item, Cursor> Found<Item, Cursor> {
    pub(super) fn empty() -> Self {
        Found { items: Vec::new(), has_more: false, end: None }
    }

    /// Adds a match. One too many shows that another page follows, and ends the search.
    pub(super) fn add(&mut self, item: Item, at: Cursor, page_size: usize) -> bool {
        self.has_more = self.items.len() == page_size;
        if !self.has_more {
            self.items.push(item);
            self.end = Some(at);
        }
        !self.has_more
    }
}

/// What someone typed into a search box.
pub(super) struct Words(Vec<String>);

impl Words {
    const MAX_WORDS: usize = 20;

    /// Nothing, if it is blank.
    pub fn of(text: Option<&str>) -> Option<Self> {
        let words: Vec<_> = text?.split_whitespace().take(Self::MAX_WORDS).map(str::to_lowercase).collect();
        (!words.is_empty()).then_some(Words(words))
    }

    /// Whether each is part of one of these texts, in any letter case.
    pub fn are_in<'a>(&self, texts: impl IntoIterator<Item = Option<&'a str>>) -> bool {
        let texts: Vec<_> = texts.into_iter().flatten().map(str::to_lowercase).collect();
        self.0.iter().all(|word| texts.iter().any(|text| text.contains(word)))
    }
}
