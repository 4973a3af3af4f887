//! An automaton as a never claim.

use std::io::{self, Write};

use racewalk_proto::v1::Role;

use crate::report::Graph;
use crate::show::words::safe;

pub fn claim(out: &mut dyn Write, graph: &Graph, formula: &str) -> io::Result<()> {
    let label = |node: usize| match (graph.nodes[node].role(), node) {
        (Role::End, _) => "accept_all".to_owned(),
        (Role::Accepting, 0) => "accept_init".to_owned(),
        (Role::Accepting, _) => format!("accept_S{node}"),
        (_, 0) => "T0_init".to_owned(),
        _ => format!("T0_S{node}"),
    };
    writeln!(out, "never {{    /* {} */", safe(&formula.trim().replace(['\r', '\n'], " ")).replace("*/", "* /"))?;
    let mut arrows = graph.arrows.iter().peekable();
    for (position, node) in graph.nodes.iter().enumerate() {
        writeln!(out, "{}:", label(position))?;
        let own = std::iter::from_fn(|| arrows.next_if(|arrow| arrow.from as usize == position));
        let options: String =
            own.map(|arrow| format!("\t:: ({}) -> goto {}\n", safe(&arrow.label), label(arrow.to as usize))).collect();
        match node.role() {
            Role::End => writeln!(out, "\tskip")?,
            _ if options.is_empty() => writeln!(out, "\tfalse;")?,
            _ => writeln!(out, "\tdo\n{options}\tod;")?,
        }
    }
    writeln!(out, "}}")
}
