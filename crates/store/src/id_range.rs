//! Where a search looks, and in which direction.

use reknock_core::Id;

/// Ids from `from`, inclusive, to `to`, exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdRange {
    pub from: Id,
    pub to: Id,
}

impl IdRange {
    pub const ALL: IdRange = IdRange {
        from: Id(0),
        to: Id::MAX,
    };

    pub(crate) fn contains(self, id: Id) -> bool {
        (self.from..self.to).contains(&id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    OldestFirst,
    NewestFirst,
}
