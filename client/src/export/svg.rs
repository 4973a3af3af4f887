//! The few shapes that drawings are made of. All text passes through [`Canvas::text`], which escapes it.

use std::fmt::Write;

use console::measure_text_width;

use crate::show::words::safe;

/// The width of a character of the monospace font, and the height of a line, with some room to spare.
const CHARACTER: f64 = 7.4;
pub const LINE: f64 = 16.0;
const MARGIN: f64 = 16.0;

const STYLE: &str = "text{font:12px monospace;fill:#1b1f24;text-anchor:middle;white-space:pre}\
.title{font-weight:bold}.faint{fill:#6e7781}.wrong{fill:#b42318;font-weight:bold}.message{fill:#0550ae}\
.haloed{stroke:#fff;stroke-width:5;stroke-linejoin:round;paint-order:stroke}\
rect{fill:#f6f8fa;stroke:#57606a}rect.label{fill:#fff;stroke:none}rect.first{fill:#ddf4ff}rect.key{fill:#fff8c5}\
rect.end{stroke-width:3}rect.accepting{stroke-width:3;stroke-dasharray:5 2}rect.error{fill:#ffebe9;stroke:#b42318}\
path{fill:none;stroke:#57606a}path.arrow{marker-end:url(#head)}path.life{stroke:#d0d7de}\
path.sent{stroke:#0550ae}path.dashed{stroke-dasharray:5 3}";

/// What each drawing starts with.
pub const OPENING: &str = "<svg xmlns";

/// One line, for an element or an attribute.
pub fn xml_text(text: &str) -> String {
    // XML has no way to write these two.
    let text = safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub type Point = (f64, f64);

/// Lines are drawn first, so that boxes and text cover them.
#[derive(Default)]
pub struct Canvas {
    below: String,
    above: String,
    /// The least x, and the greatest x and y.
    left: f64,
    corner: Point,
}

/// The size of a box around some lines of text.
pub fn box_size(text: &str) -> Point {
    let widest = text.lines().map(|line| measure_text_width(&safe(line))).max().unwrap_or(0);
    (widest as f64 * CHARACTER + 12.0, text.lines().count().max(1) as f64 * LINE + 6.0)
}

impl Canvas {
    fn cover(&mut self, (x, y): Point) {
        (self.left, self.corner) = (self.left.min(x), (self.corner.0.max(x), self.corner.1.max(y)));
    }

    /// Lines of text around a centre.
    pub fn text(&mut self, (x, y): Point, text: &str, class: &str) {
        let (width, height) = box_size(text);
        self.cover((x - width / 2.0, y));
        self.cover((x + width / 2.0, y + height / 2.0));
        for (index, line) in text.lines().enumerate() {
            let line = xml_text(line);
            let baseline = y - height / 2.0 + LINE * (index + 1) as f64 - 1.0;
            _ = writeln!(self.above, r#"<text x="{x:.0}" y="{baseline:.0}" class="{class}">{line}</text>"#);
        }
    }

    pub fn boxed(&mut self, centre: Point, text: &str, box_class: &str, text_class: &str) {
        let (width, height) = box_size(text);
        let (x, y) = (centre.0 - width / 2.0, centre.1 - height / 2.0);
        _ = writeln!(
            self.above,
            r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="5" class="{box_class}"/>"#
        );
        self.text(centre, text, text_class);
    }

    pub fn line(&mut self, from: Point, to: Point, class: &str) {
        self.curve([from, from, ((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0), to], class);
    }

    /// A cubic Bézier curve.
    pub fn curve(&mut self, points: [Point; 4], class: &str) {
        points.into_iter().for_each(|point| self.cover(point));
        let [start, first, second, end] = points.map(|(x, y)| format!("{x:.0} {y:.0}"));
        _ = writeln!(self.below, r#"<path d="M{start}C{first} {second} {end}" class="{class}"/>"#);
    }

    pub fn finish(self) -> String {
        let (left, width, height) =
            (self.left - MARGIN, self.corner.0 - self.left + 2.0 * MARGIN, self.corner.1 + 2.0 * MARGIN);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="{left:.0} -{MARGIN} {width:.0} {height:.0}">
<style>{STYLE}</style>
<defs><marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><polygon points="0,0 8,4 0,8" fill="#57606a"/></marker></defs>
<rect x="{left:.0}" y="-{MARGIN}" width="{width:.0}" height="{height:.0}" class="label"/>
{}{}</svg>
"##,
            self.below, self.above
        )
    }
}
