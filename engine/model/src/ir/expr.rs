//! Expressions. They have no effects, but evaluating one can be a run-time error.

use super::{LocationId, ProcTypeId, VarId};

/// A 32-bit signed value; anything but 0 is true. Operands are evaluated from left to right.
///
/// Back ends recurse over this type, so a front end must bound its depth.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant.
    Const(i32),
    /// A global, or a local of the running process.
    Load(Ref),
    /// An operator with one operand.
    Unary(UnaryOp, Box<Expr>),
    /// An operator with two operands.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The second if the first is true, or else the third. The other is not evaluated.
    Cond(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The running process's number.
    Pid,
    /// How many processes are live.
    ProcessCount,
    /// True only on a second try at a state that had no step, and then only until that step's first
    /// [`Then::Atomic`].
    Timeout,
    /// A field of the message that the edge's trigger sent or received. Only in the effects of such an edge.
    Message(usize),
    /// How many messages the channel with this number holds. Like every use of a channel, it is an error if no live
    /// channel has the number.
    Len(Box<Expr>),
    /// Whether the channel has no room. A rendezvous channel is never full.
    Full(Box<Expr>),
    /// Whether a receive with this pattern could take a message. An error on a rendezvous channel.
    Poll(Box<Pattern>),
    /// The lowest pid of a live process of this type, or -1.
    FirstPid(ProcTypeId),
    /// Whether the process with this pid is live, of this type and at this location.
    At(Box<Expr>, ProcTypeId, LocationId),
    /// A local of the process with this pid, or 0 unless that is a live process of the variable's owner type. The
    /// indexes are evaluated, and checked, in the running process.
    Remote(Box<Expr>, Ref),
    /// The [`number`](super::Location::number) of the location of the process with this pid, or 0 if there is none.
    LocationNumber(Box<Expr>),
    /// The priority of the process with this pid, or 0 if there is none.
    Priority(Box<Expr>),
    /// Whether the process with this pid is live and has an executable edge, whatever its priority. False for the
    /// running process, and while another `Enabled` is being evaluated.
    Enabled(Box<Expr>),
    /// Whether some process is at a [`progress`](super::Location::progress) location.
    AnyProgress,
    /// Whether some process is at an [`accepting`](super::Location::accepting) location.
    AnyAccepting,
    /// Whether some live process other than the running one has this scalar local, with this value in it. Only in
    /// an edge's demands, and only where being true cannot help to meet one.
    HeldByOther(VarId, Box<Expr>),
}

impl Expr {
    /// Builds [`Expr::Unary`].
    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        Self::Unary(op, Box::new(operand))
    }

    /// True where this is false.
    pub fn negated(self) -> Self {
        Self::unary(UnaryOp::Not, self)
    }

    /// Builds [`Expr::Binary`].
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Box::new(left), Box::new(right))
    }
}

/// One element of a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ref {
    /// The variable.
    pub var: VarId,
    /// One for each dimension. Each is checked against that dimension's length as soon as it is evaluated.
    pub indexes: Vec<Expr>,
}

/// Which message of a channel a receive or a poll wants.
///
/// The channel is evaluated first. The field values are then all evaluated, but only if there is a message to compare
/// them with. Only the fields that both pattern and message have are compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// The channel's number.
    pub channel: Expr,
    /// For each field, the value that it must have, if any.
    pub fields: Vec<Option<Expr>>,
    /// Take the first message that matches, wherever it is. Otherwise only the oldest message counts.
    pub anywhere: bool,
}

/// Operators with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are C's")]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
}

impl UnaryOp {
    /// The operator's value.
    pub fn apply(self, operand: i32) -> i32 {
        match self {
            Self::Negate => operand.wrapping_neg(),
            Self::Not => i32::from(operand == 0),
            Self::Complement => !operand,
        }
    }
}

/// Operators with two operands. Arithmetic wraps, shift counts are taken modulo 32, and `And` and `Or` evaluate
/// their right operand only if they need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are C's")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

impl BinaryOp {
    /// The operator's value, or `None` for a division by zero.
    pub fn apply(self, left: i32, right: i32) -> Option<i32> {
        Some(match self {
            Self::Div | Self::Rem if right == 0 => return None,
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.wrapping_div(right),
            Self::Rem => left.wrapping_rem(right),
            Self::Shl => left.wrapping_shl(right as u32),
            Self::Shr => left.wrapping_shr(right as u32),
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::Eq => i32::from(left == right),
            Self::Ne => i32::from(left != right),
            Self::Lt => i32::from(left < right),
            Self::Le => i32::from(left <= right),
            Self::Gt => i32::from(left > right),
            Self::Ge => i32::from(left >= right),
            Self::And => i32::from(left != 0 && right != 0),
            Self::Or => i32::from(left != 0 || right != 0),
        })
    }
}
