//! The IR: processes that are automata, over integer variables and message queues.
//!
//! A front end says what its language means by lowering to these types, and the comments here are the meaning that
//! both back ends implement.
//!
//! A **state** is the global variables and channels, and a stack of processes, each with its type, location,
//! priority, variables and channels. A process's number (pid) is its position in the stack.
//!
//! A **step** is one executable [`Edge`] of one process, and whatever [`Then`] or a rendezvous joins to it. Each path
//! through such a sequence is a step of its own. Only the processes of the highest priority that has a step may
//! move. A state with no step is an error unless every process is at a [`Location::valid_end`].

mod automaton;
mod claim;
mod data;
mod expr;
mod watcher;

pub use automaton::{Demand, Edge, Effect, Label, Location, ProcType, Receive, Send, Text, Then, Trigger};
pub use claim::{Claim, Condition, Formula, Property};
pub use data::{ChannelType, Format, Scalar, ValueType, Variable};
pub use expr::{BinaryOp, Expr, Pattern, Ref, UnaryOp};
use racewalk_report::{Sources, Span};
pub use watcher::{Following, WATCHER, Watcher};

/// The most processes that can be live at once.
pub const MAX_PROCESSES: usize = 255;
/// The most channels that can be live at once.
pub const MAX_CHANNELS: usize = 255;

/// A whole model.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The text that spans point into.
    pub sources: Sources,
    /// See [`Error::model_digest`](racewalk_report::Error::model_digest).
    pub digest: String,
    /// Every statement that can be shown in a trace or blamed for an error.
    pub sites: Vec<Site>,
    /// Global and local variables alike. All start at 0, unless they own channels.
    pub variables: Vec<Variable>,
    /// Names for the values of [`Format::Symbol`] variables: `symbols[set][value - 1]`.
    pub symbols: Vec<Vec<String>>,
    /// Runs once, before there is any process. It holds only assignments and fills.
    pub setup: Vec<(SiteId, Effect)>,
    /// The kinds of process.
    pub proc_types: Vec<ProcType>,
    /// The processes of the first state, in pid order. Each is created as by [`Effect::Run`] with zero arguments
    /// and its type's priority. They and their channels must fit [`MAX_PROCESSES`] and [`MAX_CHANNELS`].
    pub initial: Vec<ProcTypeId>,
    /// A global scalar that must be 0 in a state with no step. Its declaration is blamed if nothing else is wrong.
    pub unfinished: Option<VarId>,
    /// Properties of whole runs. No back end looks at them: each becomes the watcher of a model of its own.
    pub claims: Vec<Claim>,
    /// A front end leaves it out.
    pub watcher: Option<Watcher>,
}

impl Model {
    /// See [`Edge::normal_form`].
    pub fn normal_form<'a>(&'a self, edge: &'a Edge) -> &'a str {
        edge.normal_form.as_deref().unwrap_or(&self[edge.site].text)
    }
}

/// A statement or declaration in the source.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// Where the user would look for it.
    pub span: Span,
    /// Its text as the user wrote it, on one line.
    pub text: String,
    /// Whether to tell the user when no run executes it. False for statements that a front end makes up.
    pub report_unreached: bool,
    /// The process type whose body holds it, if any.
    pub proc_type: Option<ProcTypeId>,
    /// Whether it is an assertion.
    pub assertion: bool,
}

macro_rules! table_index {
    ($(#[$doc:meta])* $id:ident, $table:ident, $item:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            /// The position in its table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    };
}

table_index!(
    /// An entry of [`Model::sites`].
    SiteId, sites, Site
);
table_index!(
    /// An entry of [`Model::variables`].
    VarId, variables, Variable
);
table_index!(
    /// An entry of [`Model::proc_types`].
    ProcTypeId, proc_types, ProcType
);

/// A position in the locations of one process type or claim.
pub type LocationId = usize;
