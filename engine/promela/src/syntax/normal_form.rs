//! Statements as SPIN prints them: with macros expanded, every operation in brackets, and few spaces.

use std::fmt::{self, Display, Formatter};

use racewalk_model::ir::{BinaryOp, UnaryOp};

use super::ast::{Action, Connective, Expr, ExprKind, Field, Modality, Path, Pattern, Probe, ProcessQuery, Segment};

const OPERATORS: [&str; 18] =
    ["||", "&&", "|", "^", "&", "==", "!=", "<", "<=", ">", ">=", "<<", ">>", "+", "-", "*", "/", "%"];

fn spelling(op: BinaryOp) -> &'static str {
    let means = |text: &&str| crate::token::binary_operator(text).is_some_and(|(meaning, _)| meaning == op);
    OPERATORS.into_iter().find(means).expect("each operator is listed")
}

fn separated<'i, T: Display>(items: &'i [T], separator: &'static str) -> impl Display + 'i {
    fmt::from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", if at > 0 { separator } else { "" }))
    })
}

fn path<'p>(path: Path<'p>) -> impl Display + 'p {
    separated(path, ".")
}

impl Display for Segment<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name.text)?;
        self.index.map_or(Ok(()), |index| write!(f, "[{index}]"))
    }
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Named(name) => path(name).fmt(f),
            Self::Equal(value) if matches!(value.kind, ExprKind::Number(_)) => value.fmt(f),
            Self::Equal(value) => write!(f, "eval({value})"),
        }
    }
}

fn pattern(f: &mut Formatter<'_>, pattern: &Pattern<'_>, [open, close]: [&str; 2]) -> fmt::Result {
    let mark = if pattern.anywhere { "??" } else { "?" };
    write!(f, "{}{mark}{open}{}{close}", path(pattern.channel), separated(pattern.fields, ","))
}

impl Display for Action<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Condition(test) => write!(f, "({test})"),
            Self::Assign(target, value) => write!(f, "{} = {value}", path(target)),
            Self::Count(target, op) => write!(f, "{0} = ({0}{1}1)", path(target), spelling(op)),
            Self::Assert(test) => write!(f, "assert({test})"),
            Self::Print { format, values } => {
                write!(f, "printf('{}'", format.replace('\n', r"\\n").replace('\t', r"\\t"))?;
                values.iter().try_for_each(|value| write!(f, ",{value}")).and_then(|()| f.write_str(")"))
            }
            Self::Send { channel, values, sorted } => {
                write!(f, "{}{}{}", path(channel), if sorted { "!!" } else { "!" }, separated(values, ","))
            }
            Self::Receive { pattern: wanted, keep } => pattern(f, &wanted, if keep { ["<", ">"] } else { ["", ""] }),
            Self::SetPriority { pid, priority } => write!(f, "set_priority({pid},{priority})"),
        }
    }
}

impl Display for Expr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            ExprKind::Number(value) => value.fmt(f),
            ExprKind::Named(name) => path(name).fmt(f),
            ExprKind::Unary(UnaryOp::Negate, operand) => write!(f, "-({operand})"),
            ExprKind::Unary(UnaryOp::Not, operand) => write!(f, "!({operand})"),
            ExprKind::Unary(UnaryOp::Complement, operand) => write!(f, "~({operand})"),
            ExprKind::Binary(op, left, right) => write!(f, "({left}{}{right})", spelling(op)),
            ExprKind::Conditional(test, yes, no) => write!(f, "( ({test}) -> ({yes}) : ({no}) )"),
            ExprKind::Timeout => f.write_str("timeout"),
            ExprKind::NonProgress => f.write_str("np_"),
            ExprKind::Probe(probe, channel) => {
                let name = match probe {
                    Probe::Len => "len",
                    Probe::Empty => "empty",
                    Probe::NotEmpty => "nempty",
                    Probe::Full => "full",
                    Probe::NotFull => "nfull",
                };
                write!(f, "{name}({})", path(channel))
            }
            ExprKind::Poll(wanted) => pattern(f, wanted, ["[", "]"]),
            ExprKind::OfProcess(ProcessQuery::Enabled, pid) => write!(f, "enabled({pid})"),
            ExprKind::OfProcess(ProcessQuery::Priority, pid) => write!(f, "get_priority({pid})"),
            ExprKind::OfProcess(ProcessQuery::LocationNumber, pid) => write!(f, "pc_value({pid})"),
            ExprKind::Run(run) => write!(f, "run {}({})", run.name.text, separated(run.arguments, ",")),
            ExprKind::At(process, label) => write!(f, "{process}@{}", label.text),
            ExprKind::Remote(process, variable) => write!(f, "{process}:{}", path(variable)),
            ExprKind::Modal(Modality::Always, operand) => write!(f, "[] ({operand})"),
            ExprKind::Modal(Modality::Eventually, operand) => write!(f, "<> ({operand})"),
            ExprKind::Modal(Modality::Next, operand) => write!(f, "X ({operand})"),
            ExprKind::Temporal(Connective::Implies, left, right) => write!(f, "(!({left})||{right})"),
            ExprKind::Temporal(Connective::Equivalent, left, right) => write!(f, "(!({left})==!({right}))"),
            ExprKind::Temporal(Connective::Until, left, right) => write!(f, "({left} U {right})"),
            ExprKind::Temporal(Connective::WeakUntil, left, right) => write!(f, "({left} W {right})"),
            ExprKind::Temporal(Connective::Release, left, right) => write!(f, "({left} V {right})"),
        }
    }
}
