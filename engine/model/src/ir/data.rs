//! Variables and channels.

use super::{ProcTypeId, SiteId};

/// A scalar, or an array of scalars. A front end splits a structure into one variable per leaf field.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name, with `[]` where each index goes, such as `grid[].cell[].value`.
    pub name: String,
    /// The length of each dimension, outermost first. None is 0. A scalar has no dimensions.
    pub dims: Vec<u32>,
    /// What each element holds.
    pub ty: ValueType,
    /// The process type whose every instance has its own copy, or `None` for a global.
    pub owner: Option<ProcTypeId>,
    /// If set, each element is created together with a new channel of this type, and starts as its number.
    ///
    /// Live channels are numbered from 1 without gaps: the global ones, then each process's in pid order; within
    /// those, in the order of [`Model::variables`](super::Model::variables) and then of elements. A channel goes
    /// when its process does.
    pub channel: Option<ChannelType>,
    /// Bookkeeping of the front end, which traces do not show.
    pub internal: bool,
    /// The declaration.
    pub site: SiteId,
}

impl Variable {
    /// How many scalars it holds.
    pub fn elements(&self) -> usize {
        self.dims.iter().map(|&length| length as usize).product()
    }
}

/// How a value is stored and shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    /// Which values it can hold.
    pub scalar: Scalar,
    /// How a trace shows it.
    pub format: Format,
}

/// An integer type. Storing a value keeps its low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// From 1 to 31 bits, never negative.
    Unsigned(u8),
    /// 16 bits with a sign.
    Short,
    /// 32 bits with a sign.
    Int,
}

impl Scalar {
    /// The smallest type of whole bytes that has this many values.
    pub fn with_values(values: usize) -> Self {
        Self::Unsigned(match values {
            ..=0x100 => 8,
            0x101..=0x1_0000 => 16,
            _ => 31,
        })
    }

    /// What is read back after storing `value`.
    pub fn truncate(self, value: i32) -> i32 {
        match self {
            Self::Unsigned(bits) => value & (u32::MAX >> (32 - bits)) as i32,
            Self::Short => i32::from(value as i16),
            Self::Int => value,
        }
    }

    /// The bytes that hold one value: 1, 2 or 4.
    pub fn bytes(self) -> usize {
        match self {
            Self::Unsigned(..=8) => 1,
            Self::Unsigned(..=16) | Self::Short => 2,
            Self::Unsigned(_) | Self::Int => 4,
        }
    }
}

/// How a value is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// In decimal.
    Number,
    /// 0 and 1 as `false` and `true`.
    Bool,
    /// By its name in this set of [`Model::symbols`](super::Model::symbols).
    Symbol(u32),
    /// As the name of the channel with that number.
    Channel,
}

/// The size of a channel and of its messages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChannelType {
    /// How many messages it holds, at most 65,535. With 0 it is a rendezvous channel.
    pub capacity: u32,
    /// The fields of a message.
    pub fields: Vec<ValueType>,
}
