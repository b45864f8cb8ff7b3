//! Relay-style keyset paging, for every list that can grow. A cursor is an item's key in the list's order.

use std::borrow::Cow;

use async_graphql::{OutputType, SimpleObject, TypeName};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use stepwell_engine::service::search::Found;
use stepwell_engine::{Error, Page, PageRequest, Result};

/// Where a page ends.
#[derive(SimpleObject)]
pub struct PageInfo {
    /// Whether more items follow this page.
    has_next_page: bool,
    /// Give this as `after` for the items that follow. Null if there was nothing to look at.
    end_cursor: Option<String>,
}

/// One page of a list.
#[derive(SimpleObject)]
#[graphql(name_type)]
pub struct Connection<Node: OutputType> {
    /// The items on this page.
    pub nodes: Vec<Node>,
    /// Where this page ends.
    pub page_info: PageInfo,
}

impl<Node: OutputType> TypeName for Connection<Node> {
    fn type_name() -> Cow<'static, str> {
        format!("{}Connection", Node::type_name()).into()
    }
}

impl<Node: OutputType> Connection<Node> {
    /// `key` gives what [`page_request`] will read back from the cursor, and `node` what the API shows.
    pub fn new<Item, Key: Serialize>(
        page: Page<Item>,
        key: impl FnOnce(&Item) -> Key,
        node: impl FnMut(Item) -> Node,
    ) -> Self {
        let end = page.items.last().map(key);
        Self::found(Found { items: page.items, has_more: page.has_more, end }, node)
    }

    /// A page of a search, which may have looked further than its last item.
    pub fn found<Item, Key: Serialize>(found: Found<Item, Key>, node: impl FnMut(Item) -> Node) -> Self {
        let end = found.end.and_then(|key| serde_json::to_vec(&key).ok());
        let end_cursor = end.map(|key| BASE64_URL_SAFE_NO_PAD.encode(key));
        let page_info = PageInfo { has_next_page: found.has_more, end_cursor };
        Self { nodes: found.items.into_iter().map(node).collect(), page_info }
    }
}

/// Reads a list's `first` and `after` arguments.
pub fn page_request<Key: DeserializeOwned>(first: Option<i32>, after: Option<String>) -> Result<PageRequest<Key>> {
    let read = |cursor: String| {
        let key = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|json| serde_json::from_slice(&json).ok());
        key.ok_or_else(|| Error::invalid("after", "expected the `endCursor` of an earlier page of this list"))
    };
    PageRequest::new(first, after.map(read).transpose()?)
}
