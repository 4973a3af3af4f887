//! Graphs in Graphviz's language.

use std::fmt::Write;

use racewalk_proto::v1::Role;

use crate::report::Graph;
use crate::show::words::safe;

pub fn dot(graphs: &[Graph]) -> String {
    let mut text =
        "digraph model {\n  node [shape=box, style=rounded, fontname=monospace];\n  edge [fontname=monospace];\n"
            .to_owned();
    for (number, graph) in graphs.iter().enumerate() {
        _ = writeln!(text, "  subgraph cluster_{number} {{\n    label={};", quoted(&graph.name));
        for (position, node) in graph.nodes.iter().enumerate() {
            let role = match node.role() {
                Role::Unspecified => "",
                Role::End => ", penwidth=3",
                Role::Accepting => ", peripheries=2",
                Role::Error => ", color=red",
            };
            let first = if position == 0 { r#", style="rounded,filled", fillcolor=lightblue"# } else { "" };
            _ = writeln!(text, "    n{number}_{position} [label={}{role}{first}];", quoted(&node.label));
        }
        for arrow in &graph.arrows {
            _ = writeln!(
                text,
                "    n{number}_{} -> n{number}_{} [label={}];",
                arrow.from,
                arrow.to,
                quoted(&arrow.label)
            );
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn quoted(label: &str) -> String {
    let escaped = |line: &str| safe(line).replace('\\', r"\\").replace('"', r#"\""#).replace('&', "&amp;");
    format!("\"{}\"", label.lines().map(escaped).collect::<Vec<_>>().join(r"\n"))
}
