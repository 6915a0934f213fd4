//! An item as a row of a spreadsheet.

use contract::x1::Item;

/// The headings over [`item_cells`].
pub const ITEM_HEADINGS: [&str; 11] = [
    "id",
    "title",
    "link",
    "mark",
    "state",
    "kind",
    "source",
    "found",
    "via",
    "sightings",
    "mirrors",
];

/// An item's cells.
pub fn item_cells(item: &Item) -> [String; 11] {
    [
        item.id.to_string(),
        item.title.clone(),
        item.link.clone(),
        item.mark.to_string(),
        item.state.to_string(),
        item.kind.to_string(),
        item.source.to_string(),
        item.found_at.strftime("%F").to_string(),
        item.via.clone(),
        item.sightings.to_string(),
        item.mirrors.join(" "),
    ]
}
