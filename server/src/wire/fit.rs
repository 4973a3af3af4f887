//! Keeps every reply below gRPC's usual limit of 4 MiB, whatever a model holds.
//!
//! Lists that can be long are sent an item a message. Within a message each text passes through [`text`] and each
//! list through [`list`].

use prost::Message;

const MAX_TEXT_BYTES: usize = 32 << 10;
const MAX_LIST_BYTES: usize = 1 << 20;
/// What an index may take beside one list.
pub const INDEX_BYTES: usize = (4 << 20) - MAX_LIST_BYTES - (64 << 10);

/// What a list spends on the tag and the length of an item, at most.
const FRAME_BYTES: usize = 4;

/// Cuts a text that is too long, and marks the cut.
pub fn text(text: impl Into<String>) -> String {
    let mut text = text.into();
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text.push('…');
    }
    text
}

/// The leading items that fit in a list.
pub fn list<M: Message>(items: impl IntoIterator<Item = M>) -> Vec<M> {
    leading(items, MAX_LIST_BYTES)
}

/// The same for a list inside an item of another.
pub fn short_list<M: Message>(items: impl IntoIterator<Item = M>) -> Vec<M> {
    leading(items, 2 * MAX_TEXT_BYTES)
}

/// The leading items that fit in one of `shares` equal parts of `room`, which is then less by their size.
pub fn spend<M: Message>(items: impl IntoIterator<Item = M>, room: &mut usize, shares: usize) -> Vec<M> {
    let items = leading(items, *room / shares);
    *room -= items.iter().map(|item| item.encoded_len() + FRAME_BYTES).sum::<usize>();
    items
}

fn leading<M: Message>(items: impl IntoIterator<Item = M>, most_bytes: usize) -> Vec<M> {
    let mut bytes = 0;
    let fits = |item: &M| {
        bytes += item.encoded_len() + FRAME_BYTES;
        bytes <= most_bytes
    };
    items.into_iter().take_while(fits).collect()
}
