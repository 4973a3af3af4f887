//! The TOML file that lists a batch.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use racewalk_proto::v1::{self, property::Kind};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::blame::Subject;
use super::cases::Settings;
use super::expect::{Expectation, Expected};
use super::sweep::Sweep;
use crate::args::duration;
use crate::files::{self, wire_path};
use crate::report::{self, Failure};
use crate::show::words;

pub struct Manifest {
    source: Rc<Source>,
    folder: PathBuf,
    tables: Tables<Entry>,
}

struct Source {
    name: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tables<T: Default> {
    #[serde(default)]
    pub shared: T,
    #[serde(default)]
    pub model: Vec<Spanned<T>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    path: Option<Spanned<PathBuf>>,
    define: BTreeMap<String, Spanned<Value>>,
    sweep: BTreeMap<String, Spanned<Value>>,
    include: Vec<PathBuf>,
    safety: bool,
    always: Vec<Spanned<String>>,
    never: Vec<Spanned<String>>,
    reachable: Vec<Spanned<String>>,
    eventually: Vec<Spanned<String>>,
    leads_to: Vec<Spanned<Vec<String>>>,
    claim: Vec<Spanned<String>>,
    non_progress: bool,
    accept_cycles: bool,
    fair: Option<bool>,
    sealed: Option<bool>,
    depth: Option<u64>,
    max_states: Option<NonZero<u64>>,
    timeout: Option<Spanned<String>>,
    memory: Option<Spanned<String>>,
    expect: Option<Expected>,
    expect_check: Option<String>,
    expect_kind: Option<Spanned<String>>,
}

/// A place in a manifest.
#[derive(Clone)]
pub struct Origin {
    source: Rc<Source>,
    span: Range<usize>,
}

impl Origin {
    /// Tells it from other places.
    pub fn identity(&self) -> (&str, usize) {
        (&self.source.name, self.span.start)
    }

    pub fn mistake(&self, cause: impl Into<String>) -> v1::Diagnostic {
        self.source.mistake(self.span.clone(), cause)
    }
}

impl Source {
    fn mistake(&self, span: Range<usize>, cause: impl Into<String>) -> v1::Diagnostic {
        let Self { name, text } = self;
        let line_end = text[span.start..].find(['\r', '\n']).map_or(text.len(), |length| span.start + length);
        let place = Some(files::place(name, text, span.start..span.end.min(line_end)));
        v1::Diagnostic { place, ..report::error("manifest", cause) }
    }

    fn refuse(&self, span: Range<usize>, cause: impl ToString) -> Failure {
        Failure::Rejected(Box::new(self.mistake(span, cause.to_string())))
    }

    fn tables<T: Default + DeserializeOwned>(&self) -> Result<Tables<T>, Failure> {
        toml::from_str(&self.text).map_err(|error| self.refuse(error.span().unwrap_or(0..0), error.message()))
    }
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = wire_path(path);
        let bytes = files::read(path).map_err(|error| files::unreadable(&name, &error, None))?;
        let text = files::text_of(&bytes).map_err(|why| Failure::rejected("encoding", format!("`{name}` {why}")))?;
        let source = Rc::new(Source { name, text });
        let manifest = Self { tables: source.tables()?, folder: path.parent().unwrap_or(path).to_owned(), source };
        match &manifest.tables.shared.path {
            Some(path) => Err(manifest.refuse(path.span(), "a path belongs under [[model]]")),
            None => Ok(manifest),
        }
    }

    pub fn with_models(self) -> Result<Self, Failure> {
        if self.tables.model.is_empty() { Err(self.refuse(0..0, "there is no [[model]]")) } else { Ok(self) }
    }

    /// The keys that its tables have.
    pub fn keys(&self) -> Result<Tables<BTreeMap<Spanned<String>, Value>>, Failure> {
        self.source.tables()
    }

    pub fn refuse(&self, span: Range<usize>, cause: impl ToString) -> Failure {
        self.source.refuse(span, cause)
    }

    /// The settings of the shared table alone.
    pub fn shared(&self, service: &v1::Capabilities) -> Result<Settings, Failure> {
        self.settings(&Entry::default(), Settings::default(), service)
    }

    /// Each entry's path and settings.
    pub fn groups(
        &self,
        options: &Settings,
        service: &v1::Capabilities,
    ) -> impl Iterator<Item = Result<(PathBuf, Settings), Failure>> {
        self.tables.model.iter().map(|entry| {
            let path = entry.get_ref().path.as_ref().map(Spanned::get_ref).filter(|path| !path.as_os_str().is_empty());
            let path = path.ok_or_else(|| self.refuse(entry.span(), "this model has no `path`"))?;
            Ok((self.folder.join(path), self.settings(entry.get_ref(), options.clone(), service)?))
        })
    }

    /// The options come first, then the entry, and then what is shared.
    fn settings(&self, own: &Entry, mut settings: Settings, service: &v1::Capabilities) -> Result<Settings, Failure> {
        let shared = &self.tables.shared;
        for entry in [own, shared] {
            self.add_macros(entry, &mut settings)?;
            self.add_properties(entry, &mut settings)?;
            self.add_limits(entry, &mut settings, service)?;
            settings.include_dirs.extend(entry.include.iter().map(|dir| self.folder.join(dir)));
        }
        settings.options.fair |= own.fair.or(shared.fair).unwrap_or(false);
        settings.is_sealed |= own.sealed.or(shared.sealed).unwrap_or(false);
        settings.expectation = own.expectation().within(shared.expectation());
        if let Some(kind) = own.expect_kind.as_ref().or(shared.expect_kind.as_ref()) {
            settings.expectation.check_kind(service).map_err(|why| self.refuse(kind.span(), why))?;
        }
        Ok(settings)
    }

    fn origin(&self, span: Range<usize>) -> Origin {
        Origin { source: Rc::clone(&self.source), span }
    }

    /// Those that the settings do not have yet.
    fn add_macros(&self, entry: &Entry, settings: &mut Settings) -> Result<(), Failure> {
        let claim = |settings: &mut Settings, name: &str, span| {
            let is_free = settings.defines.iter().all(|define| define.name != name)
                && settings.sweeps.iter().all(|sweep| sweep.name != name);
            settings.origins.extend(is_free.then(|| (Subject::Macro(name.to_owned()), self.origin(span))));
            is_free
        };
        for (name, values) in &entry.sweep {
            let items = values.get_ref().as_array().map_or(std::slice::from_ref(values.get_ref()), Vec::as_slice);
            let items = items.iter().map(spelt).collect::<Result<Vec<String>, String>>();
            let sweep = items.and_then(|items| Sweep::new(name, items.iter().flat_map(|item| item.split(','))));
            let sweep = sweep.map_err(|why| self.refuse(values.span(), why))?;
            if claim(settings, name, values.span()) {
                settings.sweeps.push(sweep);
            }
        }
        for (name, value) in &entry.define {
            let text = spelt(value.get_ref()).map_err(|why| self.refuse(value.span(), why))?;
            if claim(settings, name, value.span()) {
                settings.defines.push(v1::Define { name: name.clone(), value: text });
            }
        }
        Ok(())
    }

    fn add_properties(&self, entry: &Entry, settings: &mut Settings) -> Result<(), Failure> {
        let mut add = |kind: Kind, span: Option<Range<usize>>| {
            let property = v1::Property { kind: Some(kind) };
            settings.origins.extend(span.map(|span| (Subject::Property(property.clone()), self.origin(span))));
            settings.options.properties.push(property);
        };
        entry.safety.then(|| add(Kind::Safety(v1::Safety {}), None));
        let lists = [
            (&entry.always, Kind::Always as fn(String) -> Kind),
            (&entry.never, Kind::Never),
            (&entry.reachable, Kind::Reachable),
            (&entry.eventually, Kind::Eventually),
            (&entry.claim, Kind::Claim),
        ];
        for (texts, kind) in lists {
            texts.iter().for_each(|text| add(kind(text.get_ref().clone()), Some(text.span())));
        }
        for pair in &entry.leads_to {
            let [cause, effect] =
                pair.get_ref().clone().try_into().map_err(|_| self.refuse(pair.span(), "expected two conditions"))?;
            add(Kind::LeadsTo(v1::LeadsTo { cause, effect }), Some(pair.span()));
        }
        entry.accept_cycles.then(|| add(Kind::AcceptCycles(v1::AcceptCycles {}), None));
        entry.non_progress.then(|| add(Kind::NonProgress(v1::NonProgress {}), None));
        Ok(())
    }

    /// Those that the settings do not have yet.
    fn add_limits(&self, entry: &Entry, settings: &mut Settings, service: &v1::Capabilities) -> Result<(), Failure> {
        let timeout = |text: &str| allowed_timeout(duration(text).map_err(|why| why.to_string())?, service);
        settings.options.depth = settings.options.depth.or(entry.depth);
        let limits = &mut settings.limits;
        limits.max_states = limits.max_states.or(entry.max_states.map(NonZero::get));
        limits.timeout = limits.timeout.or(self.parsed(entry.timeout.as_ref(), timeout)?);
        limits.memory_bytes = limits.memory_bytes.or(self.parsed(entry.memory.as_ref(), racewalk_proto::parse_size)?);
        Ok(())
    }

    fn parsed<T, E: ToString>(
        &self,
        text: Option<&Spanned<String>>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Failure> {
        text.map(|text| parse(text.get_ref()).map_err(|why| self.refuse(text.span(), why))).transpose()
    }
}

impl Entry {
    fn expectation(&self) -> Expectation {
        let kind = self.expect_kind.clone().map(Spanned::into_inner);
        Expectation { verdict: self.expect, check: self.expect_check.clone(), kind }
    }
}

/// Refuses one that the service would refuse for every model.
pub fn allowed_timeout(
    asked: prost_types::Duration,
    service: &v1::Capabilities,
) -> Result<prost_types::Duration, String> {
    match service.max_limits.and_then(|limits| limits.timeout).map(|most| words::duration(Some(most))) {
        Some(most) if words::duration(Some(asked)) > most => {
            Err(format!("the timeout can be at most {}", humantime::format_duration(most)))
        }
        _ => Ok(asked),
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
