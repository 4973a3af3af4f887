//! From a request to a job. Each error is a sentence for the user.

use std::collections::BTreeMap;
use std::time::Duration;

use racewalk_proto::v1;
use racewalk_report::{
    Choice, Define, Input, Itinerary, Job, Language, Limits, Options, Origin, Pan, PanClaim, Property, Purpose, Seal,
    Words,
};

/// Those that the engine reads, by their names in the API.
pub const LANGUAGES: [(&str, Language); 1] = [("promela", Language::Promela)];
const MAX_THREADS: u32 = 1024;
const MAX_PROPERTIES: usize = 1000;
pub const MAX_TIMEOUT: Duration = Duration::from_hours(10 * 366 * 24);

/// Checks a request. Texts quoted from it are cut short, because a status travels in a header.
pub fn job(request: v1::SubmitJobRequest) -> Result<Job, String> {
    Ok(Job {
        input: input(request.input.ok_or("the job has no input")?)?,
        options: options(request.options.unwrap_or_default())?,
        limits: limits(request.limits.unwrap_or_default())?,
    })
}

fn input(input: v1::Input) -> Result<Input, String> {
    let language = match LANGUAGES.iter().find(|(name, _)| *name == input.language) {
        Some(&(_, language)) => language,
        None if input.language.is_empty() => Language::default(),
        None => return Err(format!("the language `{:.40}` is not supported yet; only Promela is", input.language)),
    };
    let seal = match v1::Seal::try_from(input.seal).map_err(|_| "this server does not know that seal")? {
        v1::Seal::Unspecified => Seal::Nothing,
        v1::Seal::Macros => Seal::Macros,
        v1::Seal::Properties => Seal::Properties,
    };
    let mut files = BTreeMap::new();
    for v1::File { path, content } in input.files {
        if files.contains_key(&path) {
            return Err(format!("the file `{path:.200}` is given twice"));
        }
        files.insert(path, content);
    }
    if !matches!(files.get(&input.main), Some(Some(_))) {
        return Err(format!("the main file `{:.200}` is not among the job's files", input.main));
    }
    Ok(Input {
        language,
        main: input.main,
        files,
        defines: defines(input.defines),
        include_dirs: input.include_dirs,
        seal,
    })
}

fn defines(defines: Vec<v1::Define>) -> Vec<Define> {
    defines.into_iter().map(|v1::Define { name, value }| Define { name, value }).collect()
}

fn options(options: v1::Options) -> Result<Options, String> {
    let v1::Options {
        properties,
        no_reduce,
        stubborn,
        keep_going,
        depth,
        fair,
        interleavings,
        quick_traces,
        told_steps,
        hunt,
        seed,
        purpose: wanted,
    } = options;
    if properties.len() > MAX_PROPERTIES {
        return Err(format!("a job can ask for at most {MAX_PROPERTIES} properties"));
    }
    let properties: Vec<Property> = properties.into_iter().map(property).collect::<Result<_, _>>()?;
    if properties.len() > 1 && properties.iter().any(|property| matches!(property, Property::AsPan(_))) {
        return Err("a check as SPIN's verifier cannot be combined with other properties".to_owned());
    }
    let purpose = wanted.map_or(Ok(Purpose::Check), purpose)?;
    Ok(Options {
        purpose,
        properties,
        fair,
        no_reduce,
        stubborn,
        keep_going,
        depth,
        interleavings,
        hunt,
        seed,
        quick_traces,
        told_steps,
    })
}

fn purpose(purpose: v1::options::Purpose) -> Result<Purpose, String> {
    Ok(match purpose {
        v1::options::Purpose::Run(v1::Itinerary { origin, choices, random_steps, seed, skip }) => {
            let origin = origin.map(|origin| Origin { digest: origin.model_digest, defines: defines(origin.defines) });
            let choices =
                choices.into_iter().map(|v1::Choice { pid, way, fails }| Choice { pid, way, fails }).collect();
            Purpose::Run(Itinerary { origin, choices, random_steps, seed, skip })
        }
        v1::options::Purpose::Draw(drawing) => match v1::Drawing::try_from(drawing) {
            Ok(v1::Drawing::Automata) => Purpose::Automata,
            Ok(v1::Drawing::States) => Purpose::StateGraph,
            Ok(v1::Drawing::Formula) => Purpose::Formula,
            _ => return Err("this server cannot draw that".to_owned()),
        },
    })
}

fn pan(v1::Pan { claim, cycles, ignore_assertions, ignore_end_states }: v1::Pan) -> Pan {
    let claim = match claim {
        Some(v1::pan::Claim::Named(name)) => PanClaim::Named(name),
        Some(v1::pan::Claim::Last(true)) => PanClaim::Last,
        Some(v1::pan::Claim::NonProgress(true)) => PanClaim::NonProgress,
        Some(v1::pan::Claim::None(true)) => PanClaim::None,
        _ => PanClaim::First,
    };
    Pan { claim, cycles, ignore_assertions, ignore_end_states }
}

fn property(property: v1::Property) -> Result<Property, String> {
    use v1::property::Kind;
    Ok(match property.kind.ok_or("this server cannot check a property of that kind")? {
        Kind::Safety(_) => Property::Safety,
        Kind::Claim(name) => Property::Claim(name),
        Kind::NonProgress(_) => Property::NonProgress,
        Kind::AcceptCycles(_) => Property::AcceptCycles,
        Kind::Always(condition) => Property::Words(Words::Always(condition)),
        Kind::Never(condition) => Property::Words(Words::Never(condition)),
        Kind::Reachable(condition) => Property::Words(Words::Reachable(condition)),
        Kind::Eventually(condition) => Property::Words(Words::Eventually(condition)),
        Kind::AsPan(flags) => Property::AsPan(pan(flags)),
        Kind::LeadsTo(v1::LeadsTo { cause, effect }) => Property::Words(Words::LeadsTo(cause, effect)),
    })
}

fn limits(limits: v1::Limits) -> Result<Limits, String> {
    let threads = limits.threads.map(|threads| match threads {
        1..=MAX_THREADS => Ok(threads as usize),
        _ => Err(format!("the number of threads must be from 1 to {MAX_THREADS}, not {threads}")),
    });
    let timeout = limits.timeout.map(|timeout| match Duration::try_from(timeout) {
        Ok(timeout) if timeout <= MAX_TIMEOUT => Ok(timeout),
        _ => Err("the timeout must be from zero to ten years"),
    });
    Ok(Limits {
        threads: threads.transpose()?,
        memory: limits.memory_bytes,
        timeout: timeout.transpose()?,
        max_states: limits.max_states,
    })
}
