//! Process types: locations, and the edges between them.

use std::ops::Range;
use std::sync::Arc;

use racewalk_report::ErrorKind;

use super::{Expr, Format, LocationId, Pattern, ProcTypeId, Ref, SiteId, VarId};

/// A kind of process.
#[derive(Clone, Debug, Default)]
pub struct ProcType {
    /// The name that traces show.
    pub name: String,
    /// The scalar locals that take the arguments of [`Effect::Run`].
    pub parameters: Vec<VarId>,
    /// Runs as the new process, within the step that creates it, once it is live and has its parameters and
    /// channels. It holds only assignments and fills, and for it [`Expr::Timeout`] is false.
    pub setup: Vec<(SiteId, Effect)>,
    /// While this is false the process has no executable edge, except after [`Then::Deterministic`].
    pub provided: Option<(SiteId, Expr)>,
    /// The priority of the initial processes of this type. The usual one is 1.
    pub priority: u8,
    /// A process starts at the first. There is at least one.
    pub locations: Vec<Location>,
}

/// A control point.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The ways on. Among traces of equal length, the one that takes the earlier edge is shown.
    pub edges: Vec<Edge>,
    /// What to show for a process that waits here.
    pub site: SiteId,
    /// A process may stay here for good.
    pub valid_end: bool,
    /// Passing here is progress.
    pub progress: bool,
    /// Passing here for ever is an error.
    pub accepting: bool,
    /// What [`Expr::LocationNumber`] gives.
    pub number: i32,
    /// The names that the source gives this point.
    pub labels: Vec<Label>,
}

/// A name for a location.
pub type Label = String;

/// One statement.
///
/// An edge is **executable** if no edge that it yields to is executable, and its trigger is. A run-time error in the
/// trigger also makes it count as executable, so that a state with such an error is no deadlock and enables no
/// `else`. A step that meets a run-time error has no successor.
///
/// Taking an edge does the trigger's work, then the effects in order, and then moves the process to the target.
#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// Ranges of earlier edges of the same location. They express `else`, escapes and ordered choice.
    pub yields_to: Vec<Range<usize>>,
    /// Checked whenever the trigger is about to be tried for the process's own move, executable or not.
    pub demands: Vec<Demand>,
    /// What the edge waits for.
    pub trigger: Trigger,
    /// What it does.
    pub effects: Vec<Effect>,
    /// Where the process goes.
    pub target: LocationId,
    /// Who moves next.
    pub then: Then,
    /// The statement, which is blamed for any error in the edge.
    pub site: SiteId,
    /// For traces, [`Action::normal_form`](racewalk_report::Action::normal_form) if that is not the site's text.
    pub normal_form: Option<Arc<str>>,
    /// For traces, [`Action::number`](racewalk_report::Action::number).
    pub number: i32,
}

/// What makes an edge executable.
#[derive(Clone, Debug, Default)]
pub enum Trigger {
    /// Nothing.
    #[default]
    Always,
    /// The expression is true.
    When(Expr),
    /// The channel takes the message.
    Send(Send),
    /// The channel has a matching message.
    Receive(Receive),
    /// The process is the last of the stack. After the effects it is removed, and the step ends.
    Exit,
}

/// Sending a message. It is an error if the channel's messages have another number of fields.
///
/// On a buffered channel it is executable if there is room, and only then are the fields evaluated.
///
/// On a rendezvous channel the fields are evaluated and the edge is taken on trial. In the state that results, the
/// message is offered to every other process, highest pid first, whatever its priority. There only receives on this
/// channel are executable, also for the purpose of `yields_to`. Each that is executable completes a step, which
/// goes on as the *receiving* edge's `then` says. If none is, the send is not executable and the trial is undone.
/// A receiver that meets an error before it compares fields just declines; trying its own move reports the error.
#[derive(Clone, Debug)]
pub struct Send {
    /// The channel's number.
    pub channel: Expr,
    /// The message. Each value is truncated to its field's type.
    pub fields: Vec<Expr>,
    /// Insert before the first message that is larger, comparing field by field. Otherwise append.
    pub sorted: bool,
    /// A rendezvous channel is an error here. Must be set if the edge starts or continues a deterministic sequence.
    pub buffered_only: bool,
}

/// Receiving a message. The edge's effects store its fields, with [`Expr::Message`].
///
/// It is an error if the message that matches has another number of fields than the pattern.
///
/// On a rendezvous channel it is executable only in answer to a [`Send`].
#[derive(Clone, Debug)]
pub struct Receive {
    /// The channel, and the message wanted.
    pub pattern: Pattern,
    /// Leave the message in the channel. An error on a rendezvous channel, whenever the process tries it.
    pub keep: bool,
}

/// Who moves after an edge.
///
/// If a step can come back to a state in which it has been, with the same process in control at the same point, it
/// is endless. That is an error, blamed on the location at which the process that began the step stood. It replaces
/// all of that process's steps, and their errors, in that state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Then {
    /// The step ends.
    #[default]
    Release,
    /// The step goes on with each executable edge of the target. It ends if there is none, or if a process of higher
    /// priority has an executable edge.
    Atomic,
    /// The step goes on with the first executable edge of the target. It is an error, blamed on the target, if there
    /// is none.
    Deterministic,
}

/// A condition that is an error if false, but lets the step go ahead.
#[derive(Clone, Debug)]
pub struct Demand {
    /// What kind of error.
    pub kind: ErrorKind,
    /// What must be true.
    pub holds: Expr,
}

/// Something that an edge does.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Evaluates the value, then the indexes, and stores it.
    Assign(Ref, Expr),
    /// Stores one value in every element of a variable.
    Fill(VarId, Expr),
    /// Checks a condition.
    Assert(Demand),
    /// Prints. The values are evaluated in a search too, for their errors.
    Print(Vec<Text>),
    /// Evaluates the arguments and pushes a process. An error past [`MAX_PROCESSES`](super::MAX_PROCESSES) or
    /// [`MAX_CHANNELS`](super::MAX_CHANNELS).
    Run {
        /// Its type.
        proc_type: ProcTypeId,
        /// One value for each parameter.
        arguments: Vec<Expr>,
        /// Its priority.
        priority: u8,
    },
    /// Gives a process the low 8 bits of a value as its priority. Does nothing if no process has the pid.
    SetPriority {
        /// The process.
        pid: Expr,
        /// The new priority.
        priority: Expr,
    },
}

/// A piece of printed output.
#[derive(Clone, Debug)]
pub enum Text {
    /// These characters.
    Literal(String),
    /// A value as a trace would show it.
    Value(Expr, Format),
    /// A value's 32 bits as an unsigned number in this base: 2, 8, 10 or 16.
    Unsigned(Expr, u8),
    /// The character with this code.
    Char(Expr),
}
