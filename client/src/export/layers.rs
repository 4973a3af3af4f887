//! Graphs in SVG. A row of nodes holds those that are equally far from the first, and the labels of their arrows have a
//! row of their own below it, so no text covers other text.

use racewalk_proto::v1::Role;

use super::svg::{Canvas, LINE, Point, box_size};
use crate::report::Graph;

const GAP: f64 = 24.0;
const ROW_GAP: f64 = 30.0;

/// The graphs, one below the other.
pub fn svg(graphs: &[Graph]) -> String {
    let (mut canvas, mut top) = (Canvas::default(), 0.0);
    for graph in graphs {
        canvas.text((0.0, top + LINE / 2.0), &graph.name, "title");
        top = draw(&mut canvas, graph, top + 2.0 * LINE) + ROW_GAP;
    }
    canvas.finish()
}

/// A box, by its centre and its size.
#[derive(Clone, Copy, Default)]
struct Spot {
    centre: Point,
    size: Point,
}

impl Spot {
    /// The middle of a side, or a point beyond it. `(0, 1)` is the bottom.
    fn side(self, (right, down): Point, beyond: f64) -> Point {
        (self.centre.0 + right * (self.size.0 / 2.0 + beyond), self.centre.1 + down * (self.size.1 / 2.0 + beyond))
    }
}

/// Centres a row of boxes below `top`, and moves `top` past it.
fn row<'t>(texts: impl Iterator<Item = &'t str>, top: &mut f64) -> Vec<Spot> {
    let sizes: Vec<Point> = texts.map(box_size).collect();
    let height = sizes.iter().map(|size| size.1).fold(0.0, f64::max);
    let (mut x, y) = (-sizes.iter().map(|size| size.0 + GAP).sum::<f64>() / 2.0, *top + height / 2.0);
    *top += height + ROW_GAP;
    let place = |size: Point| {
        x += size.0 + GAP;
        Spot { centre: (x - (size.0 + GAP) / 2.0, y), size }
    };
    sizes.into_iter().map(place).collect()
}

/// Gives the bottom of the drawing.
fn draw(canvas: &mut Canvas, graph: &Graph, mut top: f64) -> f64 {
    let mut leaving: Vec<Vec<usize>> = vec![Vec::new(); graph.nodes.len()];
    graph.arrows.iter().enumerate().for_each(|(position, arrow)| leaving[arrow.from as usize].push(position));
    let (mut nodes, mut labels) = (vec![Spot::default(); graph.nodes.len()], vec![Spot::default(); graph.arrows.len()]);
    let mut is_placed = vec![false; graph.nodes.len()];
    for root in 0..graph.nodes.len() {
        let mut layer = vec![root];
        loop {
            layer.retain(|&node| !std::mem::replace(&mut is_placed[node], true));
            if layer.is_empty() {
                break;
            }
            let arrows: Vec<usize> = layer.iter().flat_map(|&node| &leaving[node]).copied().collect();
            let spots = row(layer.iter().map(|&node| graph.nodes[node].label.as_str()), &mut top);
            layer.iter().zip(spots).for_each(|(&node, spot)| nodes[node] = spot);
            let spots = row(arrows.iter().map(|&arrow| graph.arrows[arrow].label.as_str()), &mut top);
            arrows.iter().zip(spots).for_each(|(&arrow, spot)| labels[arrow] = spot);
            layer = arrows.into_iter().map(|arrow| graph.arrows[arrow].to as usize).collect();
        }
    }

    let (up, down) = ((0.0, -1.0), (0.0, 1.0));
    for (arrow, &label) in graph.arrows.iter().zip(&labels) {
        let (from, to) = (nodes[arrow.from as usize], nodes[arrow.to as usize]);
        let mut join = |one: Spot, out: Point, other: Spot, into: Point, bend: f64, class: &str| {
            canvas
                .curve([one.side(out, 0.0), one.side(out, bend), other.side(into, bend), other.side(into, 0.0)], class);
        };
        join(from, down, label, up, ROW_GAP / 2.0, "");
        if to.centre.1 > label.centre.1 {
            join(label, down, to, up, ROW_GAP / 2.0, "arrow");
        } else if to.centre.1 == from.centre.1 && arrow.to != arrow.from {
            // From the side it would pass behind the nodes between the two.
            let inside = (if label.centre.0 < to.centre.0 { 1.0 } else { -1.0 }, 0.0);
            join(label, inside, to, down, ROW_GAP / 2.0, "arrow");
        } else {
            // An arrow that leads back goes round the outside, and the further the wider.
            let outside = (if label.centre.0 < to.centre.0 { -1.0 } else { 1.0 }, 0.0);
            join(label, outside, to, outside, 2.0 * GAP + (label.centre.1 - to.centre.1) / 4.0, "arrow");
        }
        canvas.boxed(label.centre, &arrow.label, "label", "message");
    }
    for (position, (node, spot)) in graph.nodes.iter().zip(nodes).enumerate() {
        let role = match node.role() {
            Role::Unspecified => "",
            Role::End => "end",
            Role::Accepting => "accepting",
            Role::Error => "error",
        };
        canvas.boxed(spot.centre, &node.label, &format!("{} {role}", if position == 0 { "first" } else { "" }), "");
    }
    top
}
