//! Random Promela.
//!
//! Each model uses its own random subset of the language, since a feature that is always there hides the faults that
//! show only without it. Values are kept small, so that most state spaces are too.

use fastrand::Rng;

use crate::text;
use crate::text::Text;

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Arrays,
    Structures,
    WideTypes,
    RiskyArithmetic,
    Buffered,
    Rendezvous,
    ChannelValues,
    LocalChannels,
    OddMessaging,
    Exclusive,
    Run,
    Atomic,
    DStep,
    Loops,
    Jumps,
    Unless,
    Timeout,
    Provided,
    Priorities,
    Observers,
    Sugar,
    /// Processes mostly keep to variables and channel ends of their own, which gives reductions something to do.
    Privacy,
    /// Several processes of a type, none of which uses its pid.
    Twins,
}
use Feature::*;

/// Each feature, and the percentage of models that have it.
const FEATURES: [(Feature, u8); 23] = [
    (Arrays, 50),
    (Structures, 25),
    (WideTypes, 30),
    (RiskyArithmetic, 12),
    (Buffered, 55),
    (Rendezvous, 45),
    (ChannelValues, 30),
    (LocalChannels, 25),
    (OddMessaging, 35),
    (Exclusive, 10),
    (Run, 40),
    (Atomic, 55),
    (DStep, 40),
    (Loops, 60),
    (Jumps, 30),
    (Unless, 25),
    (Timeout, 25),
    (Provided, 10),
    (Priorities, 10),
    (Observers, 20),
    (Sugar, 30),
    (Privacy, 55),
    (Twins, 30),
];

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u8,
    in_loop: bool,
    in_atomic: bool,
    in_d_step: bool,
}

struct Generator {
    rng: Rng,
    features: Vec<Feature>,
    /// How many process types there are, and which is being written. A type runs only later ones.
    types: usize,
    current: usize,
    /// The labels that the current type has so far.
    labels: usize,
}

pub fn model(seed: u64) -> Text {
    let mut rng = Rng::with_seed(seed);
    let features =
        FEATURES.iter().filter(|(_, percent)| rng.u8(..100) < *percent).map(|(feature, _)| *feature).collect();
    let mut generator = Generator { types: rng.usize(2..=3), rng, features, current: 0, labels: 0 };
    let mut units = generator.globals();
    for current in 0..generator.types {
        (generator.current, generator.labels) = (current, 0);
        units.push(generator.process());
    }
    text![Text::List("\n", units), "\n"]
}

impl Generator {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn sometimes(&mut self, feature: Feature, percent: u8) -> bool {
        self.has(feature) && self.chance(percent)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick(&mut self, words: &[&str]) -> String {
        words[self.rng.usize(..words.len())].to_owned()
    }

    fn globals(&mut self) -> Vec<Text> {
        let (buffer, other) = (self.rng.u8(1..=3), self.rng.u8(1..=2));
        let wide = self.pick(&["short w = -2;", "int w = 70000;", "unsigned w : 2;", "unsigned w : 11 = 2047;"]);
        let declarations = [
            (true, format!("byte g = {}, h; bit f;", self.rng.u8(..3))),
            (self.has(Privacy), "byte mine[3], seat[8], log;".to_owned()),
            (true, "mtype = { red, green };".to_owned()),
            (self.has(Arrays), "byte a[3] = 1;".to_owned()),
            (self.has(Structures), "typedef Pair { byte x = 1; bit y[2] }; Pair s[2];".to_owned()),
            (self.has(WideTypes), wide),
            (
                self.has(Buffered),
                format!("chan b = [{buffer}] of {{ byte, byte }}; chan q[2] = [{other}] of {{ mtype, bit }};"),
            ),
            (self.has(Rendezvous), "chan r = [0] of { byte, byte }; chan v[2] = [0] of { byte, bit };".to_owned()),
            (self.has_channel_values(), "chan post = [1] of { chan };".to_owned()),
            (self.has(Sugar), "inline bump(n) { n = (n + 1) % 3 }".to_owned()),
        ];
        declarations.into_iter().filter(|(wanted, _)| *wanted).map(|(_, text)| text.into()).collect()
    }

    fn has_channels(&self) -> bool {
        self.has(Buffered) || self.has(Rendezvous)
    }

    fn has_channel_values(&self) -> bool {
        self.has(ChannelValues) && self.has_channels()
    }

    fn process(&mut self) -> Text {
        let active = match self.rng.u8(..10) {
            ..5 if self.has(Run) && self.current > 0 => "",
            5..8 if self.has(Twins) => "active [2] ",
            8 if self.has(Twins) && self.current == 0 => "active [3] ",
            9 => "active [2] ",
            _ => "active ",
        };
        let priority = if !active.is_empty() && self.sometimes(Priorities, 60) {
            format!(" priority {}", self.rng.u8(1..4))
        } else {
            String::new()
        };
        let provided =
            if self.sometimes(Provided, 50) { format!(" provided (g != {})", self.rng.u8(..3)) } else { String::new() };
        let mut locals = format!("byte k; byte l = {}; ", self.pick(&["0", "0", "1", "g", "p"]));
        if self.has(LocalChannels) && self.has_channels() {
            let capacity = if self.has(Buffered) { self.rng.u8(u8::from(!self.has(Rendezvous))..3) } else { 0 };
            locals += &format!("chan own = [{capacity}] of {{ byte, byte }}; ");
        }
        if self.has_channel_values() {
            locals += &format!("chan c = {}; ", if self.has(Buffered) { "b" } else { "r" });
        }
        if self.has(Buffered) && self.sometimes(Exclusive, 40) {
            locals += &self.pick(&["xr b; ", "xs b; ", "xr q[0]; "]);
        }
        let mut body = self.sequence(Context::default(), 4);
        if self.sometimes(Loops, 35) {
            body = text!["do\n:: ", body, "\nod"];
        }
        let start = if self.has(Jumps) || self.has(Observers) { "start: " } else { "" };
        text![
            format!("{active}proctype P{}(byte p){priority}{provided} {{\n{locals}\n{start}", self.current),
            body,
            "\n}"
        ]
    }

    fn sequence(&mut self, context: Context, longest: usize) -> Text {
        let count = self.rng.usize(1..=longest);
        let mut statements = vec![self.statement(context)];
        for _ in 1..count {
            let statement = self.statement(context);
            statements.push(if !context.in_d_step && self.chance(12) {
                text![self.label(), statement]
            } else {
                statement
            });
        }
        if context.depth > 0 && !context.in_d_step {
            if context.in_loop && self.chance(35) {
                statements.push("break".into());
            } else if self.sometimes(Jumps, 15) {
                statements.push(self.jump().into());
            }
        }
        Text::List(";\n", statements)
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("{0}{1}: at{1}: ", self.pick(&["end", "here"]), self.labels)
    }

    fn jump(&mut self) -> String {
        match self.rng.usize(..=self.labels) {
            0 => "goto start".to_owned(),
            label => format!("goto at{label}"),
        }
    }

    fn statement(&mut self, context: Context) -> Text {
        let inner = Context { depth: context.depth + 1, ..context };
        let indivisible = context.in_atomic || context.in_d_step;
        match if context.depth < 3 { self.rng.u8(..100) } else { 100 } {
            0..13 => text!["if\n", self.options(inner), "\nfi"],
            13..18 if self.has(Loops) && (!indivisible || self.chance(15)) => {
                text!["do\n", self.options(Context { in_loop: true, ..inner }), "\nod"]
            }
            18..28 if self.has(Atomic) && !context.in_d_step => {
                text!["atomic { ", self.sequence(Context { in_atomic: true, ..inner }, 4), " }"]
            }
            28..35 if self.has(DStep) && !context.in_d_step => {
                text!["d_step { ", self.sequence(Context { in_d_step: true, in_loop: false, ..inner }, 3), " }"]
            }
            35..42 if self.has(Unless) && !context.in_d_step => {
                text!["{ { ", self.sequence(inner, 3), " } unless { ", self.sequence(inner, 2), " } }"]
            }
            42..45 if self.has(Sugar) && !context.in_d_step => {
                let body = self.sequence(Context { in_loop: true, ..inner }, 2);
                text![format!("for (l : 0 .. {}) {{ ", self.pick(&["1", "2", "g"])), body, " }"]
            }
            45..48 if self.has(Loops) && indivisible => {
                "do :: l < 2 -> l++; h = (h + l) % 3 :: else -> break od; l = 1".into()
            }
            _ => self.simple(context).into(),
        }
    }

    fn options(&mut self, context: Context) -> Text {
        let mut options: Vec<Text> = (0..self.rng.u8(1..=3)).map(|_| text![":: ", self.sequence(context, 2)]).collect();
        if self.chance(if context.in_d_step { 85 } else { 35 }) {
            options.push(text![":: else -> ", self.sequence(context, 2)]);
        }
        Text::List("\n", options)
    }

    fn simple(&mut self, context: Context) -> String {
        let may_block = !context.in_d_step || self.chance(12);
        match self.rng.u8(..100) {
            0..14 if may_block => format!("({})", self.condition(1)),
            14..18 => format!("assert({} || {})", self.condition(0), self.condition(0)),
            18..52 if self.has_channels() && may_block => self.communication(),
            52..62 if self.has(Run) && self.current + 1 < self.types && !context.in_d_step => self.run(),
            62..67 if self.has(Timeout) && may_block => "timeout".to_owned(),
            67..70 if self.has(Sugar) && !context.in_d_step => {
                format!("select (l : 0 .. {})", self.pick(&["1", "2", "h"]))
            }
            70..73 if self.has(Sugar) => format!("bump({})", self.variable()),
            73..76 if self.has(Priorities) => format!("set_priority(_pid, {})", self.rng.u8(1..4)),
            76..78 => format!("printf(\"%d\\n\", {})", self.value(1)),
            78 if self.has(Privacy) => format!("log = {}", self.value(1)),
            78..80 => "skip".to_owned(),
            80..86 if self.has(WideTypes) => {
                format!("w = {}", self.pick(&["-w", "~w", "w >> 1", "g << 15", "g - 1", "w * w & 65541"]))
            }
            _ => format!("{} = ({}) & 3", self.variable(), self.value(2)),
        }
    }

    fn run(&mut self) -> String {
        let priority =
            if self.sometimes(Priorities, 40) { format!(" priority {}", self.rng.u8(1..4)) } else { String::new() };
        let (keep, started) = (self.pick(&["", "", "", "l = "]), self.rng.usize(self.current + 1..self.types));
        format!("_nr_pr < 5 -> {keep}run P{started}({}){priority}", self.value(0))
    }

    fn communication(&mut self) -> String {
        if self.has_channel_values() && self.chance(20) {
            let channel = self.channel(false);
            return self.pick(&[&format!("c = {channel}"), &format!("post!{channel}"), "post?c"]);
        }
        let odd = self.has(Buffered) && self.sometimes(OddMessaging, 40);
        let channel = self.channel(odd);
        // Senders and receivers are mostly different types.
        let sends = if self.sometimes(Privacy, 80) { self.current.is_multiple_of(2) } else { self.rng.bool() };
        if sends {
            return format!("{channel}{}{}, {}", if odd { "!!" } else { "!" }, self.value(0), self.value(0));
        }
        let pattern = self.pattern();
        match self.rng.u8(..3) {
            _ if !odd => format!("{channel}?{pattern}"),
            0 => format!("{channel}??{pattern}"),
            1 => format!("{channel}?<{pattern}>"),
            _ => format!("{channel}??<{pattern}>"),
        }
    }

    fn pattern(&mut self) -> String {
        let first = self.pick(&["l", "l", "_", "_", "1", "green", "eval(g)"]);
        let second = if self.sometimes(Privacy, 75) { "k" } else { "h" };
        format!("{first}, {}", self.pick(&[second, "_", "_", "0", "eval(l)"]))
    }

    fn channel(&mut self, buffered_only: bool) -> String {
        let mut channels = Vec::new();
        if self.has(Buffered) {
            channels.extend(["b", "b", "q[0]", "q[f]"]);
        }
        if !buffered_only {
            channels.extend(["r", "r", "r", "v[1]", "v[l & 1]"].into_iter().filter(|_| self.has(Rendezvous)));
            channels.extend(["own"].into_iter().filter(|_| self.has(LocalChannels)));
            channels.extend(["c", "c", "c"].into_iter().filter(|_| self.has_channel_values()));
        }
        self.pick(&channels)
    }

    fn variable(&mut self) -> String {
        if self.sometimes(Privacy, 75) {
            let seat = if self.has(Twins) { "l" } else { "seat[_pid]" };
            return self.pick(&["l", "l", "l", "k", "k", &format!("mine[{}]", self.current), "mine[p % 3]", seat]);
        }
        let index = if self.sometimes(RiskyArithmetic, 30) { "l" } else { "l % 3" };
        match self.rng.u8(..10) {
            0..2 if self.has(Arrays) => self.pick(&["a[0]", "a[2]", &format!("a[{index}]")]),
            2..4 if self.has(Structures) => self.pick(&["s[1].x", "s[f].x", "s[g & 1].y[f]", "s[0].y[1]"]),
            _ => self.pick(&["g", "g", "h", "f", "l", "l"]),
        }
    }

    fn value(&mut self, depth: u8) -> String {
        match self.rng.u8(..100) {
            0..35 if depth > 0 => {
                let operator = self.pick(&["+", "+", "-", "*", "&", "|", "^"]);
                format!("({} {operator} {})", self.value(depth - 1), self.value(depth - 1))
            }
            35..40 if depth > 0 => format!("({} -> {} : {})", self.condition(0), self.value(depth - 1), self.value(0)),
            40..50 if depth > 0 => {
                let divisor = if self.has(RiskyArithmetic) {
                    self.pick(&["h", "(g - 1)", "(g - 2)"])
                } else {
                    self.pick(&["2", "3", "(-2)"])
                };
                format!("({} {} {divisor})", self.value(depth - 1), self.pick(&["/", "%"]))
            }
            50..55 if self.has(Buffered) => format!("len({})", self.channel(true)),
            55..63 if self.has(Observers) => self.pick(&["_nr_pr", "_last", "_pid"]),
            63..66 if self.has(Priorities) => self.pick(&["_priority", "get_priority(0)"]),
            66..72 if self.has(WideTypes) => "(w & 3)".to_owned(),
            72..88 => {
                let own = if self.has(Twins) { "l" } else { "_pid" };
                self.pick(&["0", "1", "2", "p", own])
            }
            _ => self.variable(),
        }
    }

    fn condition(&mut self, depth: u8) -> String {
        match self.rng.u8(..100) {
            0..25 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(0))
            }
            25..38 if self.has(Buffered) && depth > 0 => {
                format!("{}({})", self.pick(&["empty", "nempty", "full", "nfull"]), self.channel(true))
            }
            38..46 if self.has(Buffered) && self.has(OddMessaging) => {
                format!("{}{}[{}]", self.channel(true), self.pick(&["?", "??"]), self.pattern())
            }
            46..60 if self.has(Observers) && self.current > 0 => {
                let enabled = if self.has(Rendezvous) { "P0[0]@start" } else { "enabled(0)" };
                self.pick(&["P0[0]@start", "(P0[0]:l == 1)", "(pc_value(0) > 2)", enabled])
            }
            60..64 if self.has(WideTypes) => "(w < 0)".to_owned(),
            _ => format!("({} {} {})", self.value(0), self.pick(&["==", "!=", "!=", "<", "<=", ">="]), self.value(0)),
        }
    }
}
