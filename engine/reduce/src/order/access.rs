//! Sets of the things that processes share.

use std::ops::BitOrAssign;

/// Bits of [`Access::reads`] and [`Access::writes`] that are not variables.
pub mod special {
    /// Written by creating a process.
    pub const BIRTHS: u128 = 1;
    /// How many processes there are.
    pub const COUNT: u128 = 2;
    /// The locals that other processes look at.
    pub const HELD: u128 = 4;
    /// The locations and locals that the watcher looks at.
    pub const WATCHED: u128 = 8;
    /// How many bits those take.
    pub const BITS: usize = 4;
}

/// Ways in which shared things are used. Several things may share a bit, which can only make a conflict up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// A bit for each global variable or element.
    pub reads: u128,
    pub writes: u128,
    /// This and the rest have a bit for each channel, by its number.
    pub sends: u64,
    pub receives: u64,
    /// Depends on how full the channel is, for more than being able to go on.
    pub watches: u64,
    /// Depends in that way on whether a process is ready to receive from the rendezvous channel.
    pub offers: u64,
}

impl Access {
    /// Every use of these channels.
    pub fn any_use_of(channels: u64) -> Self {
        Self { sends: channels, receives: channels, watches: channels, ..Self::default() }
    }

    /// The uses by another process that do not commute with these.
    ///
    /// A send and a receive commute as long as both are executable, which the caller must see to.
    pub fn rivals(self) -> Self {
        Self {
            reads: self.writes,
            writes: self.reads | self.writes,
            sends: self.sends | self.watches,
            receives: self.receives | self.watches,
            watches: self.sends | self.receives,
            offers: 0,
        }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let channels = self.sends & other.sends
            | self.receives & other.receives
            | self.watches & other.watches
            | self.offers & other.offers;
        self.reads & other.reads | self.writes & other.writes | u128::from(channels) != 0
    }
}

impl BitOrAssign for Access {
    fn bitor_assign(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.sends |= other.sends;
        self.receives |= other.receives;
        self.watches |= other.watches;
        self.offers |= other.offers;
    }
}
