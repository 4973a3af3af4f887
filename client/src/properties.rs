//! The options that say what to check.

use racewalk_proto::v1;
use racewalk_proto::v1::property::Kind;

const HEADING: &str = "What to check [default: all that the model states; E and F are Promela expressions]";

#[derive(clap::Args)]
pub struct Properties {
    /// Assertions, end states and run-time errors
    #[arg(long, help_heading = HEADING)]
    pub safety: bool,

    /// E is true in every state
    #[arg(long, value_name = "E", allow_hyphen_values = true, help_heading = HEADING)]
    pub always: Vec<String>,

    /// E is true in no state
    #[arg(long, value_name = "E", allow_hyphen_values = true, help_heading = HEADING)]
    pub never: Vec<String>,

    /// Some run makes E true; shows one
    #[arg(long, value_name = "E", allow_hyphen_values = true, help_heading = HEADING)]
    pub reachable: Vec<String>,

    /// Every run makes E true
    #[arg(long, value_name = "E", allow_hyphen_values = true, help_heading = HEADING)]
    pub eventually: Vec<String>,

    /// Whenever E is true, F is true then or later
    #[arg(long, num_args = 2, value_names = ["E", "F"], allow_hyphen_values = true, help_heading = HEADING)]
    pub leads_to: Vec<String>,

    /// The model's ltl block, never claim or property of this name
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub claim: Vec<String>,

    /// No run goes on for ever without passing progress labels
    #[arg(long, help_heading = HEADING)]
    pub non_progress: bool,

    /// No run passes accept labels for ever
    #[arg(long, help_heading = HEADING)]
    pub accept_cycles: bool,
}

impl Properties {
    /// The conditions of the properties in words, in the order of [`all`](Self::all).
    pub fn conditions(&self) -> Vec<String> {
        [&self.always, &self.never, &self.reachable, &self.eventually, &self.leads_to]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    pub fn all(&self) -> Vec<v1::Property> {
        let each = |texts: &[String], kind: fn(String) -> Kind| texts.iter().cloned().map(kind).collect::<Vec<Kind>>();
        let leads_to = |[cause, effect]: [String; 2]| Kind::LeadsTo(v1::LeadsTo { cause, effect });
        let kinds = (self.safety.then_some(Kind::Safety(v1::Safety {})).into_iter())
            .chain(each(&self.always, Kind::Always))
            .chain(each(&self.never, Kind::Never))
            .chain(each(&self.reachable, Kind::Reachable))
            .chain(each(&self.eventually, Kind::Eventually))
            .chain(self.leads_to.as_chunks().0.iter().cloned().map(leads_to))
            .chain(each(&self.claim, Kind::Claim))
            .chain(self.accept_cycles.then_some(Kind::AcceptCycles(v1::AcceptCycles {})))
            .chain(self.non_progress.then_some(Kind::NonProgress(v1::NonProgress {})));
        kinds.map(|kind| v1::Property { kind: Some(kind) }).collect()
    }
}

/// A property as its check is named.
pub fn name(property: &v1::Property) -> String {
    match &property.kind {
        Some(Kind::Safety(_)) => "safety".to_owned(),
        Some(Kind::NonProgress(_)) => "non_progress".to_owned(),
        Some(Kind::AcceptCycles(_)) => "accept_cycles".to_owned(),
        Some(Kind::Claim(name)) => name.clone(),
        Some(Kind::Always(condition)) => format!("always {condition}"),
        Some(Kind::Never(condition)) => format!("never {condition}"),
        Some(Kind::Reachable(condition)) => format!("reachable {condition}"),
        Some(Kind::Eventually(condition)) => format!("eventually {condition}"),
        Some(Kind::LeadsTo(v1::LeadsTo { cause, effect })) => format!("{cause} leads to {effect}"),
        Some(Kind::AsPan(_)) | None => "unknown".to_owned(),
    }
}
