//! SPIN's options. A letter means one thing to `spin` and another to `pan`, and `-run` switches from one to the other.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use racewalk_proto::v1;

use super::SpinCommand;
use crate::args::{ModelArgs, define};

/// The macros with which `pan.c` is compiled that only tune SPIN's search or make it less complete.
pub const TUNING_MACROS: [&str; 26] = [
    "SAFETY",
    "NOFAIR",
    "NFAIR",
    "VECTORSZ",
    "COLLAPSE",
    "BITSTATE",
    "HC",
    "HC0",
    "HC1",
    "HC2",
    "HC3",
    "HC4",
    "MA",
    "BFS",
    "BFS_PAR",
    "NCORE",
    "BCS",
    "REACH",
    "XUSAFE",
    "NOBOUNDCHECK",
    "NOCOMP",
    "SC",
    "SPACE",
    "P_RAND",
    "T_RAND",
    "MEMCNT",
];
/// Those that [`Search::macro_flag`] acts on.
pub const HEEDED_MACROS: [&str; 4] = ["NP", "NOCLAIM", "NOREDUCE", "MEMLIM"];
/// Those that ask for something that racewalk lacks.
pub const LACKING_MACROS: [&str; 8] =
    ["PEG", "VAR_RANGES", "PRINTF", "NOSTUTTER", "CHECK", "VERBOSE", "SVDUMP", "SDUMP"];

/// The options after `-run` that only tune SPIN's search. Some may be followed by numbers.
const TUNING_WORDS: [&str; 27] = [
    "bfs",
    "bfspar",
    "dfspar",
    "bcs",
    "bitstate",
    "bit",
    "biterate",
    "swarm",
    "collapse",
    "hc",
    "p_permute",
    "p_rotate",
    "p_reverse",
    "t_reverse",
    "rhash",
    "hash",
    "RS",
    "h",
    "m",
    "w",
    "k",
    "i",
    "I",
    "b",
    "v",
    "X",
    "O",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Simulate,
    Replay,
    Generate,
    Verify,
    Formula,
    Version,
    Usage,
}

#[derive(Default)]
pub struct Flags {
    pub mode: Mode,
    pub model: ModelArgs,
    pub claim_file: Option<PathBuf>,
    /// With a model, it describes the runs that are errors.
    pub formula: Option<String>,
    pub trail_file: Option<PathBuf>,
    pub trail_number: Option<u64>,
    pub trail_beside_model: bool,
    pub seed: Option<u64>,
    pub most_steps: Option<u64>,
    pub skipped_steps: u64,
    /// The options that are one letter and say what a run prints.
    letters: String,
    pub search: Search,
    pub warnings: Vec<String>,
}

/// The options of the verifier.
#[derive(Default)]
pub struct Search {
    pub pan: v1::Pan,
    pub fair: bool,
    pub no_reduce: bool,
    /// `None` for no limit.
    pub most_errors: Option<usize>,
    pub all_trails: bool,
    pub hides_unreached: bool,
    pub limits: v1::Limits,
}

fn number<T: FromStr>(text: &str, option: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("the option {option} needs a number, with no space before it"))
}

fn lacking(option: &str) -> String {
    format!("the option {option} is not supported by racewalk")
}

impl Flags {
    /// Whether an option of one letter was given.
    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    pub fn parse(command: SpinCommand, arguments: &[OsString]) -> Result<Self, String> {
        let mut flags = Self { trail_beside_model: command == SpinCommand::Spinrun, ..Self::default() };
        flags.search.most_errors = Some(1);
        let (mut words, mut file, mut is_for_pan, mut macros) = (arguments.iter(), None, false, Vec::new());
        if command != SpinCommand::Spin {
            flags.mode = Mode::Verify;
        }
        // `spin -run` looks for cycles unless it is told not to, and `pan` only if it is told to.
        flags.search.pan.cycles = command != SpinCommand::Pan;
        while let Some(word) = words.next() {
            let Some(option) = word.to_str().filter(|word| word.starts_with('-')) else {
                if let Some(earlier) = file.replace(PathBuf::from(word)) {
                    return Err(format!("there are two files, {} and {}", earlier.display(), word.display()));
                }
                is_for_pan |= command == SpinCommand::Pan;
                continue;
            };
            let mut operand = || words.next().cloned().ok_or_else(|| format!("the option {option} needs an argument"));
            match option {
                "-run" | "-search" => (flags.mode, is_for_pan) = (Mode::Verify, true),
                "--" | "--help" | "-?" => flags.mode = Mode::Usage,
                _ if command == SpinCommand::Spinrun && option.starts_with("-D") => macros.push(option),
                _ if command == SpinCommand::Spinrun && option.starts_with("-E-") => {
                    flags.spin_flag(option, &mut operand)?
                }
                _ if is_for_pan || command == SpinCommand::Spinrun => flags.pan_flag(option, &mut operand)?,
                _ => flags.spin_flag(option, &mut operand)?,
            }
        }
        if flags.formula.is_some() && file.is_none() && flags.mode == Mode::Simulate {
            flags.mode = Mode::Formula;
        }
        if flags.claim_file.is_some() || flags.formula.is_some() {
            flags.search.pan.claim.get_or_insert(v1::pan::Claim::Last(true));
        }
        if !matches!(flags.mode, Mode::Version | Mode::Formula | Mode::Usage) {
            flags.model.file = file.ok_or("no model is named; use: spin [options] FILE")?;
        }
        macros.into_iter().try_for_each(|option| flags.macro_for_either(option))?;
        Ok(flags)
    }

    /// With no `-run` to stand before, a macro is the model's unless it is one of the verifier's that the model lacks.
    fn macro_for_either(&mut self, option: &str) -> Result<(), String> {
        let definition = define(&option[2..])?;
        let is_mentioned = |text: Vec<u8>| {
            text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
                .any(|word| word == definition.name.as_bytes())
        };
        if is_for_model(option) || crate::files::read(&self.model.file).is_ok_and(is_mentioned) {
            self.model.defines.push(definition);
            return Ok(());
        }
        self.search.macro_flag(&definition)
    }

    fn spin_flag(&mut self, option: &str, operand: &mut dyn FnMut() -> Result<OsString, String>) -> Result<(), String> {
        let (letter, rest) = option[1..].split_at_checked(1).ok_or_else(|| lacking(option))?;
        match (letter, rest) {
            ("a", "") if self.mode == Mode::Simulate => self.mode = Mode::Generate,
            ("a", "") | ("o", "1" | "2" | "3" | "4" | "5") | ("v" | "w", "") => {}
            ("V", "") => self.mode = Mode::Version,
            ("f", "") => self.formula = Some(operand()?.to_string_lossy().into_owned()),
            ("F", "") => {
                let path = PathBuf::from(operand()?);
                let bytes = crate::files::read_up_to(&path, 1 << 20)
                    .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
                self.formula = Some(crate::files::text_of(&bytes).map_err(|why| format!("{} {why}", path.display()))?);
            }
            ("N", "") => self.claim_file = Some(operand()?.into()),
            ("k", "") => (self.mode, self.trail_file) = (Mode::Replay, Some(operand()?.into())),
            ("t", "") | ("r", "eplay") => self.mode = Mode::Replay,
            ("t", _) => (self.mode, self.trail_number) = (Mode::Replay, Some(number(rest, "-t")?)),
            ("n", _) => self.seed = Some(number(rest, "-n")?),
            ("u", _) => self.most_steps = Some(number(rest, "-u")?),
            ("j", _) => self.skipped_steps = number(rest, "-j")?,
            ("D", _) => self.model.defines.push(define(rest)?),
            ("E", _) if rest.starts_with("-D") => self.model.defines.push(define(&rest[2..])?),
            ("E", _) if rest.starts_with("-I") => self.model.include_dirs.push(rest[2..].into()),
            ("p" | "g" | "l" | "s" | "r" | "c" | "i" | "T" | "X" | "B" | "b" | "h", "") => self.letters += letter,
            _ => return Err(lacking(option)),
        }
        Ok(())
    }

    fn pan_flag(&mut self, option: &str, operand: &mut dyn FnMut() -> Result<OsString, String>) -> Result<(), String> {
        let search = &mut self.search;
        if let Some(definition) = option.strip_prefix("-D").filter(|rest| !rest.is_empty()) {
            if is_for_model(option) {
                self.warnings.push(format!(
                    "{option} after -run is for the C compiler; put it before -run for the model to see it"
                ));
            }
            return search.macro_flag(&define(definition)?);
        }
        let (word, digits) =
            option[1..].split_at(option[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(option.len() - 1));
        match (word, digits) {
            ("a", "") => search.pan.cycles = true,
            ("safety", "") => search.pan.cycles = false,
            ("l" | "np", "") => (search.pan.cycles, search.pan.claim) = (true, Some(v1::pan::Claim::NonProgress(true))),
            ("f", "") => search.fair = true,
            ("N" | "ltl", "") => {
                search.pan.claim = Some(v1::pan::Claim::Named(operand()?.to_string_lossy().into_owned()))
            }
            ("noclaim" | "noreduce", "") => search.macro_flag(&define(&word.to_uppercase())?)?,
            ("A", "") => search.pan.ignore_assertions = true,
            ("E", "") => search.pan.ignore_end_states = true,
            ("c", _) => search.most_errors = Some(number(digits, "-c")?).filter(|&most| most > 0),
            ("e", "") => search.all_trails = true,
            ("n", "") => search.hides_unreached = true,
            ("Q", _) => {
                search.limits.timeout =
                    Some(prost_types::Duration { seconds: 60 * i64::from(number::<u32>(digits, "-Q")?), nanos: 0 });
            }
            ("V", "") => self.mode = Mode::Version,
            _ if TUNING_WORDS.contains(&word) => {}
            _ => return Err(lacking(option)),
        }
        Ok(())
    }
}

/// Whether an option defines a macro that means nothing to the verifier.
fn is_for_model(option: &str) -> bool {
    let mut known = TUNING_MACROS.iter().chain(&HEEDED_MACROS).chain(&LACKING_MACROS);
    option
        .strip_prefix("-D")
        .and_then(|rest| rest.split('=').next())
        .is_some_and(|name| !known.any(|known| *known == name))
}

impl Search {
    fn macro_flag(&mut self, v1::Define { name, value }: &v1::Define) -> Result<(), String> {
        match name.as_str() {
            "NOCLAIM" => _ = self.pan.claim.get_or_insert(v1::pan::Claim::None(true)),
            "NP" => self.pan.claim = Some(v1::pan::Claim::NonProgress(true)),
            "NOREDUCE" => self.no_reduce = true,
            "MEMLIM" => self.limits.memory_bytes = Some(number::<u64>(value, "-DMEMLIM=")?.saturating_mul(1 << 20)),
            name if LACKING_MACROS.contains(&name) => return Err(lacking(&format!("-D{name}"))),
            _ => {}
        }
        Ok(())
    }

    pub fn options(&self) -> v1::Options {
        v1::Options {
            properties: vec![v1::Property { kind: Some(v1::property::Kind::AsPan(self.pan.clone())) }],
            fair: self.fair,
            no_reduce: self.no_reduce,
            keep_going: self.most_errors != Some(1),
            told_steps: Some(0),
            ..v1::Options::default()
        }
    }
}
