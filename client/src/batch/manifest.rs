//! The TOML file that lists a batch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use racewalk_proto::v1;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::cases::Settings;
use super::expect::{Expectation, Expected};
use super::sweep::Sweep;
use crate::args::duration;
use crate::files::{self, wire_path};
use crate::properties::Properties;
use crate::report::{self, Failure};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(default)]
    shared: Entry,
    model: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    path: Option<Spanned<PathBuf>>,
    define: BTreeMap<String, Spanned<Value>>,
    sweep: BTreeMap<String, Spanned<Value>>,
    include: Vec<PathBuf>,
    safety: bool,
    always: Vec<String>,
    never: Vec<String>,
    reachable: Vec<String>,
    eventually: Vec<String>,
    leads_to: Vec<Spanned<Vec<String>>>,
    claim: Vec<String>,
    non_progress: bool,
    accept_cycles: bool,
    fair: Option<bool>,
    depth: Option<u64>,
    max_states: Option<u64>,
    timeout: Option<Spanned<String>>,
    memory: Option<Spanned<String>>,
    expect: Option<Expected>,
    expect_check: Option<String>,
    expect_kind: Option<String>,
}

/// Where a manifest is wrong, and why.
type Mistake = (Range<usize>, String);

/// Each entry's path and settings. The options come first, then the entry, and then what is shared.
pub fn read(path: &Path, options: &Settings) -> Result<Vec<(PathBuf, Settings)>, Failure> {
    let name = wire_path(path);
    let bytes = files::read(path).map_err(|error| files::unreadable(&name, &error, None))?;
    let text = &files::text_of(&bytes).map_err(|why| Failure::rejected("encoding", format!("`{name}` {why}")))?;
    parse(text, path.parent().unwrap_or(path), options).map_err(|(span, message)| {
        let line_end = text[span.start..].find(['\r', '\n']).map_or(text.len(), |length| span.start + length);
        let place = Some(files::place(&name, text, span.start..span.end.min(line_end)));
        Failure::Rejected(Box::new(v1::Diagnostic { place, ..report::error("manifest", message) }))
    })
}

fn parse(text: &str, folder: &Path, options: &Settings) -> Result<Vec<(PathBuf, Settings)>, Mistake> {
    let Manifest { shared, model } =
        toml::from_str(text).map_err(|error| (error.span().unwrap_or(0..0), error.message().to_owned()))?;
    if let Some(path) = &shared.path {
        return Err((path.span(), "a path belongs under [[model]]".to_owned()));
    }
    if model.is_empty() {
        return Err((0..0, "there is no [[model]]".to_owned()));
    }
    let group = |entry: &Spanned<Entry>| {
        let (own, mut settings) = (entry.get_ref(), options.clone());
        let path = own
            .path
            .as_ref()
            .filter(|path| !path.get_ref().as_os_str().is_empty())
            .ok_or_else(|| (entry.span(), "this model has no `path`".to_owned()))?;
        own.fill(&mut settings, folder)?;
        shared.fill(&mut settings, folder)?;
        settings.options.fair |= own.fair.or(shared.fair).unwrap_or(false);
        settings.expectation = own.expectation().within(shared.expectation());
        Ok((folder.join(path.get_ref()), settings))
    };
    model.iter().map(group).collect()
}

impl Entry {
    fn expectation(&self) -> Expectation {
        Expectation { verdict: self.expect, check: self.expect_check.clone(), kind: self.expect_kind.clone() }
    }

    /// Adds its properties, and whatever else the settings do not have yet.
    fn fill(&self, settings: &mut Settings, folder: &Path) -> Result<(), Mistake> {
        let is_free = |settings: &Settings, name: &str| {
            settings.defines.iter().all(|define| define.name != name)
                && settings.sweeps.iter().all(|sweep| sweep.name != name)
        };
        for (name, values) in &self.sweep {
            let items = values.get_ref().as_array().map_or(std::slice::from_ref(values.get_ref()), Vec::as_slice);
            let items = items.iter().map(spelt).collect::<Result<Vec<String>, String>>();
            let sweep = items.and_then(|items| Sweep::new(name, items.iter().flat_map(|item| item.split(','))));
            let sweep = sweep.map_err(|why| (values.span(), why))?;
            settings.sweeps.extend(is_free(settings, name).then_some(sweep));
        }
        for (name, value) in &self.define {
            let define =
                v1::Define { name: name.clone(), value: spelt(value.get_ref()).map_err(|why| (value.span(), why))? };
            settings.defines.extend(is_free(settings, name).then_some(define));
        }
        settings.include_dirs.extend(self.include.iter().map(|dir| folder.join(dir)));
        settings.options.properties.extend(self.properties()?.all());
        settings.options.depth = settings.options.depth.or(self.depth);
        let limits = &mut settings.limits;
        limits.max_states = limits.max_states.or(self.max_states);
        limits.timeout = limits.timeout.or(parsed(self.timeout.as_ref(), duration)?);
        limits.memory_bytes = limits.memory_bytes.or(parsed(self.memory.as_ref(), racewalk_proto::parse_size)?);
        Ok(())
    }

    fn properties(&self) -> Result<Properties, Mistake> {
        if let Some(odd) = self.leads_to.iter().find(|pair| pair.get_ref().len() != 2) {
            return Err((odd.span(), "expected two conditions".to_owned()));
        }
        Ok(Properties {
            safety: self.safety,
            always: self.always.clone(),
            never: self.never.clone(),
            reachable: self.reachable.clone(),
            eventually: self.eventually.clone(),
            leads_to: self.leads_to.iter().flat_map(Spanned::get_ref).cloned().collect(),
            claim: self.claim.clone(),
            non_progress: self.non_progress,
            accept_cycles: self.accept_cycles,
        })
    }
}

/// A macro's value. `true` and `false` are refused, since `#ifdef` would take both for yes.
fn spelt(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        _ => Err("a macro's value is a whole number or a string".to_owned()),
    }
}

fn parsed<T, E: ToString>(
    text: Option<&Spanned<String>>,
    parse: fn(&str) -> Result<T, E>,
) -> Result<Option<T>, Mistake> {
    text.map(|text| parse(text.get_ref()).map_err(|why| (text.span(), why.to_string()))).transpose()
}
