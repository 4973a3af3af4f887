//! The syntax tree, in which inlines are already expanded. It lives in an arena, so every part is `Copy`.

use racewalk_model::ir::{BinaryOp, UnaryOp};
use racewalk_report::{Span, Words};

use crate::diagnostics::Pos;

pub struct Program<'a> {
    pub units: Vec<Unit<'a>>,
    /// The process type and label of each `P@label`.
    pub remote_labels: Vec<(&'a str, &'a str)>,
    pub mentions: Mentions,
    /// The end of the main file.
    pub end: Pos,
}

/// Features whose use anywhere changes how every process is lowered.
#[derive(Clone, Copy, Default)]
pub struct Mentions {
    pub last: bool,
    pub priorities: bool,
    pub exclusive_channels: bool,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub pos: Pos,
}

/// A statement or declaration as the user wrote it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Excerpt<'a> {
    pub span: Span,
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub enum Unit<'a> {
    Variables(Declaration<'a>),
    Mtype {
        set: Option<Name<'a>>,
        names: &'a [Name<'a>],
    },
    Typedef {
        name: Name<'a>,
        fields: &'a [Declaration<'a>],
    },
    Process(&'a Process<'a>),
    Never {
        head: Head<'a>,
        body: Body<'a>,
    },
    Ltl {
        head: Head<'a>,
        formula: &'a Expr<'a>,
        excerpt: Excerpt<'a>,
    },
    /// Each condition comes with its text. `asked` says that it is from the options.
    Words {
        head: Head<'a>,
        asked: bool,
        words: Words<(&'a Expr<'a>, &'a str)>,
    },
    Trace {
        head: Head<'a>,
        is_negated: bool,
        body: Body<'a>,
    },
}

/// The keyword and name that open a claim.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub name: Option<Name<'a>>,
    pub pos: Pos,
    pub excerpt: Excerpt<'a>,
}

#[derive(Clone, Copy)]
pub struct Process<'a> {
    /// A process type's name, or `init`.
    pub name: Name<'a>,
    /// How many start with the model.
    pub active: Option<&'a Expr<'a>>,
    pub parameters: &'a [Declaration<'a>],
    pub priority: Option<&'a Expr<'a>>,
    pub provided: Option<(&'a Expr<'a>, Excerpt<'a>)>,
    pub body: Body<'a>,
}

/// Statements between braces.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub statements: &'a [Statement<'a>],
    pub close: Excerpt<'a>,
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub is_hidden: bool,
    pub ty: TypeName<'a>,
    pub variables: &'a [Declarator<'a>],
}

#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    /// A keyword, or the name of a `typedef`.
    pub name: Name<'a>,
    /// The `colour` of `mtype:colour`.
    pub set: Option<Name<'a>>,
}

#[derive(Clone, Copy)]
pub struct Declarator<'a> {
    pub name: Name<'a>,
    pub length: Option<&'a Expr<'a>>,
    /// The bits of an `unsigned`.
    pub width: Option<&'a Expr<'a>>,
    pub initializer: Option<Initializer<'a>>,
    pub excerpt: Excerpt<'a>,
}

#[derive(Clone, Copy)]
pub enum Initializer<'a> {
    Value(&'a Expr<'a>),
    List(&'a [&'a Expr<'a>]),
    Channel { capacity: &'a Expr<'a>, fields: &'a [TypeName<'a>] },
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub labels: &'a [Name<'a>],
    pub kind: StatementKind<'a>,
    pub pos: Pos,
    /// The whole of a simple statement, the head of a `for`, and the closing word of anything else.
    pub excerpt: Excerpt<'a>,
}

#[derive(Clone, Copy)]
pub enum StatementKind<'a> {
    Declare(&'a Declaration<'a>),
    /// `xr` or `xs`.
    Exclusive(Direction, &'a [Path<'a>]),
    Action(Action<'a>),
    Else,
    Goto(Name<'a>),
    Break,
    If(&'a [&'a [Statement<'a>]]),
    Do(&'a [&'a [Statement<'a>]]),
    /// An inline call is a plain block.
    Block(BlockKind, &'a [Statement<'a>]),
    Unless(&'a Statement<'a>, &'a Statement<'a>),
    For(&'a For<'a>),
    Select(&'a Select<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Plain,
    Atomic,
    DStep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Send,
    Receive,
}

/// A statement that is one step and goes on to the next.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    Condition(&'a Expr<'a>),
    Assign(Path<'a>, &'a Expr<'a>),
    /// `++` or `--`.
    Count(Path<'a>, BinaryOp),
    Assert(&'a Expr<'a>),
    Print {
        format: &'a str,
        values: &'a [&'a Expr<'a>],
    },
    Send {
        channel: Path<'a>,
        values: &'a [&'a Expr<'a>],
        sorted: bool,
    },
    Receive {
        pattern: Pattern<'a>,
        keep: bool,
    },
    SetPriority {
        pid: &'a Expr<'a>,
        priority: &'a Expr<'a>,
    },
}

#[derive(Clone, Copy)]
pub struct For<'a> {
    pub counter: Path<'a>,
    pub domain: Domain<'a>,
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy)]
pub enum Domain<'a> {
    Range(&'a Expr<'a>, &'a Expr<'a>),
    /// An array or a channel.
    In(Path<'a>),
}

#[derive(Clone, Copy)]
pub struct Select<'a> {
    pub variable: Path<'a>,
    pub low: &'a Expr<'a>,
    pub high: &'a Expr<'a>,
    /// Whether it is in the one spelling that SPIN can turn into a single choice.
    pub is_literal: bool,
}

/// A variable and then its fields, such as `a[i].b`. It is never empty.
pub type Path<'a> = &'a [Segment<'a>];

#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub name: Name<'a>,
    pub index: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub channel: Path<'a>,
    pub fields: &'a [Field<'a>],
    pub anywhere: bool,
}

#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// A variable to store in, `_`, or an `mtype` name to match.
    Named(Path<'a>),
    /// A number or `eval(...)`.
    Equal(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub pos: Pos,
    /// The height of the tree.
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Number(i32),
    Named(Path<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    Timeout,
    NonProgress,
    Probe(Probe, Path<'a>),
    Poll(&'a Pattern<'a>),
    OfProcess(ProcessQuery, &'a Expr<'a>),
    Run(&'a Run<'a>),
    /// `P[pid]@label`.
    At(&'a Segment<'a>, &'a Name<'a>),
    /// `P[pid]:variable`.
    Remote(&'a Segment<'a>, Path<'a>),
    Modal(Modality, &'a Expr<'a>),
    Temporal(Connective, &'a Expr<'a>, &'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Probe {
    Len,
    Empty,
    NotEmpty,
    Full,
    NotFull,
}

#[derive(Clone, Copy)]
pub enum ProcessQuery {
    Enabled,
    Priority,
    LocationNumber,
}

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub name: Name<'a>,
    pub arguments: &'a [&'a Expr<'a>],
    pub priority: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum Modality {
    Always,
    Eventually,
    Next,
}

/// The binary operators that only LTL has.
#[derive(Clone, Copy)]
pub enum Connective {
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
}

impl ExprKind<'_> {
    /// The height of the tallest operand.
    pub fn operand_depth(&self) -> u32 {
        let of_path = |path: &[Segment<'_>]| path.iter().filter_map(|segment| Some(segment.index?.depth)).max();
        let of_field = |field: &Field<'_>| match field {
            Field::Named(path) => of_path(path),
            Field::Equal(value) => Some(value.depth),
        };
        let tallest = match *self {
            Self::Number(_) | Self::Timeout | Self::NonProgress => None,
            Self::Named(path) | Self::Probe(_, path) => of_path(path),
            Self::Unary(_, operand) | Self::OfProcess(_, operand) | Self::Modal(_, operand) => Some(operand.depth),
            Self::Binary(_, left, right) | Self::Temporal(_, left, right) => Some(left.depth.max(right.depth)),
            Self::Conditional(test, yes, no) => Some(test.depth.max(yes.depth).max(no.depth)),
            Self::Poll(pattern) => pattern.fields.iter().filter_map(of_field).max().max(of_path(pattern.channel)),
            Self::Run(run) => run.arguments.iter().map(|argument| argument.depth).max(),
            Self::At(process, _) => of_path(&[*process]),
            Self::Remote(process, path) => of_path(&[*process]).max(of_path(path)),
        };
        tallest.unwrap_or(0)
    }
}
