//! Mutates the test models at random. Whatever comes of that, the front end must answer, and answer well-formed.
//!
//! `FUZZ_SECONDS=600` runs for that long in place of a fixed number of rounds, and `FUZZ_SEED` picks the first round.

mod support;

use std::time::{Duration, Instant};

use racewalk_model::ir::{Model, Trigger};
use racewalk_promela::Translation;
use racewalk_report::{Input, Severity};

const ROUNDS: u64 = 4000;

const FRAGMENTS: &str = "( ) { } [ ] :: : ; -> , . .. ? ?? ! !! < > = - @ # ## \\ \" ' /* */ // if fi do od else break \
    goto unless atomic d_step for select in run inline typedef chan mtype byte unsigned hidden xr ltl never trace [] U \
    return eval len _ _pid _last end: 0 1 255 2147483647 4294967295 1..x é \n#define \n#if \n#else \n#endif \n#include \
    \n \\\n defined ... __LINE__";

/// SplitMix64, so that a seed means the same everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<'i, T>(&mut self, items: &'i [T]) -> &'i T {
        &items[self.below(items.len())]
    }
}

/// Works on words, since changes to single bytes rarely get past the parser.
fn mutant(random: &mut Random, models: &[Vec<&str>], fragments: &[&str]) -> Vec<u8> {
    let mut words = random.pick(models).clone();
    for _ in 0..=random.below(3) {
        let at = random.below(words.len() + 1);
        let span = at..(at + random.below(4)).min(words.len());
        let donor = if random.below(2) == 0 { &words } else { random.pick(models) };
        let from = random.below(donor.len() + 1);
        let replacement = match random.below(4) {
            0 => Vec::new(),
            1 => vec![*random.pick(fragments), " "],
            _ => donor[from..(from + random.below(12)).min(donor.len())].to_vec(),
        };
        words.splice(span, replacement);
    }
    let mut bytes = words.concat().into_bytes();
    if random.below(10) == 0 {
        bytes.insert(random.below(bytes.len() + 1), random.below(256) as u8);
    }
    bytes
}

fn assert_well_formed(model: &Model) {
    for site in &model.sites {
        assert!(model.sources.place(site.span).line >= 1 && !site.text.contains('\n'));
    }
    for proc_type in &model.proc_types {
        assert!(!proc_type.locations.is_empty());
        for (position, edge) in proc_type.locations.iter().flat_map(|location| location.edges.iter().enumerate()) {
            assert!(edge.target < proc_type.locations.len() && edge.site.index() < model.sites.len());
            assert!(edge.yields_to.iter().all(|range| range.end <= position));
            assert!(!matches!(edge.trigger, Trigger::Exit) || edge.then == Default::default());
        }
    }
}

fn check(source: &[u8]) {
    support::assert_sound(&racewalk_promela::index(&Input::single("m.pml", source)));
    match support::translate_with(Input::single("m.pml", source), |_| Some(b"#define SLOTS 3\nbyte ring[3];".to_vec()))
    {
        Translation::Accepted(model, warnings) => {
            assert!(warnings.iter().all(|warning| warning.severity == Severity::Warning));
            assert_well_formed(&model);
        }
        Translation::Rejected(diagnostics) => {
            assert!(diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error));
            assert!(
                diagnostics.iter().all(|diagnostic| diagnostic.place.as_ref().is_some_and(|place| place.line >= 1))
            );
        }
        Translation::NeedFiles(_) => unreachable!("every request is answered"),
    }
}

#[test]
fn mutants_get_an_answer() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a number"));
    let paths = [support::models_in("models"), support::models_in("diagnostics")].concat();
    let texts: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let models: Vec<Vec<&str>> = (texts.iter())
        .map(|text| text.split_inclusive('\n').filter(|line| !line.starts_with("//") && !line.starts_with("/*")))
        .map(|lines| lines.flat_map(|line| line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')).collect())
        .collect();
    let fragments: Vec<&str> = FRAGMENTS.split(' ').collect();

    let first = setting("FUZZ_SEED").unwrap_or(0);
    let deadline = setting("FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let seeds = (first..).take_while(|seed| deadline.map_or(seed - first < ROUNDS, |end| Instant::now() < end));
    let rounds = support::on_stack(|| {
        let run = |seed| {
            let source = mutant(&mut Random(seed), &models, &fragments);
            let outcome = std::panic::catch_unwind(|| check(&source));
            assert!(outcome.is_ok(), "FUZZ_SEED={seed} fails on:\n{}", String::from_utf8_lossy(&source));
        };
        seeds.map(run).fold(0, |rounds, ()| rounds + 1)
    });
    println!("{rounds} mutants");
}
