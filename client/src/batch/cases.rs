//! From paths and manifests to the list of checks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use prost::Message;
use racewalk_proto::v1;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::blame::Subject;
use super::expect::Expectation;
use super::manifest::{Manifest, Origin};
use super::sweep::{self, Sweep};
use crate::args::ModelArgs;
use crate::files::{UNREADABLE, is_absence, wire_path};
use crate::languages;
use crate::report::Failure;

const MOST_CASES: usize = 1_000_000;

/// How to check some models.
#[derive(Clone, Default)]
pub struct Settings {
    /// The last of a name counts, and a sweep comes after all.
    pub defines: Vec<v1::Define>,
    pub include_dirs: Vec<PathBuf>,
    pub sweeps: Vec<Sweep>,
    pub options: v1::Options,
    pub limits: v1::Limits,
    pub expectation: Expectation,
    /// Whether the properties are sealed too. The macros always are, or a model could pass for values that were never tried.
    pub is_sealed: bool,
    /// Where a manifest gives the macros and properties that are not from the options.
    pub origins: Vec<(Subject, Origin)>,
}

impl Settings {
    pub fn origin(&self, subject: &Subject) -> Option<&Origin> {
        self.origins.iter().find(|(own, _)| own == subject).map(|(_, origin)| origin)
    }
}

/// One model with one combination of macros.
pub struct Case {
    pub file: Rc<Path>,
    pub settings: Rc<Settings>,
    combination: usize,
}

/// Stands for all that decides a case's result, but for the contents of files.
pub type Key = [u8; 16];

impl Case {
    pub fn swept(&self) -> Vec<v1::Define> {
        sweep::combination(&self.settings.sweeps, self.combination)
    }

    pub fn model(&self) -> ModelArgs {
        let defines = [self.settings.defines.clone(), self.swept()].concat();
        let seal = if self.settings.is_sealed { v1::Seal::Properties } else { v1::Seal::Macros };
        ModelArgs { file: self.file.to_path_buf(), defines, include_dirs: self.settings.include_dirs.clone(), seal }
    }

    /// No report shows a trace. But an expected kind is that of the error which `check` would show, the nearest.
    pub fn options(&self) -> v1::Options {
        let quick_traces = self.settings.expectation.kind.is_none();
        v1::Options { quick_traces, told_steps: Some(0), ..self.settings.options.clone() }
    }

    /// Such as `lock.pml -DN=3`, leaving out one macro if asked.
    pub fn name(&self, without: Option<&str>) -> String {
        let defines = self.model().defines().into_iter().filter(|define| Some(define.name.as_str()) != without);
        defines.fold(wire_path(&self.file), |name, define| format!("{name} -D{}={}", define.name, define.value))
    }

    pub fn key(&self) -> Key {
        // The request's id is free for the version, since another one may give another answer.
        let request = v1::SubmitJobRequest {
            input: Some(self.model().input()),
            options: Some(self.options()),
            limits: Some(self.settings.limits),
            request_id: env!("CARGO_PKG_VERSION").to_owned(),
            keep_request: false,
        };
        // Two names that are not Unicode can look the same in the request.
        digest(&[&request.encode_to_vec(), self.file.as_os_str().as_encoded_bytes()].concat())
    }
}

pub fn digest(bytes: &[u8]) -> Key {
    Sha256::digest(bytes)[..size_of::<Key>()].try_into().expect("the lengths are equal")
}

/// The checks of a batch. In a folder they are in the order of the names, and one that comes up again is left out.
pub struct Gathering<'a> {
    service: &'a v1::Capabilities,
    cases: Vec<Case>,
    seen: HashSet<Key>,
}

impl<'a> Gathering<'a> {
    pub fn new(service: &'a v1::Capabilities) -> Self {
        Self { service, cases: Vec::new(), seen: HashSet::new() }
    }

    pub fn add(&mut self, path: &Path, settings: &Settings) -> Result<(), Failure> {
        if languages::ends_in(path, &["toml"]) {
            self.add_manifest(&Manifest::read(path)?.with_models()?, settings)
        } else {
            self.add_models(path, settings.clone())
        }
    }

    pub fn add_manifest(&mut self, manifest: &Manifest, options: &Settings) -> Result<(), Failure> {
        manifest
            .groups(options, self.service)
            .try_for_each(|group| group.and_then(|(path, own)| self.add_models(&path, own)))
    }

    fn add_models(&mut self, path: &Path, settings: Settings) -> Result<(), Failure> {
        let files = models(path, &languages::extensions(&self.service.languages))?;
        let (combinations, settings) = (sweep::count(&settings.sweeps), Rc::new(settings));
        if files.len().saturating_mul(combinations).saturating_add(self.cases.len()) > MOST_CASES {
            return Err(Failure::rejected("limit", format!("a batch can have at most {MOST_CASES} checks")));
        }
        let expectation = format!("{:?}", settings.expectation);
        for file in files {
            let case = |combination| Case { file: Rc::clone(&file), settings: Rc::clone(&settings), combination };
            let is_new = |case: &Case| self.seen.insert(digest(&[&case.key(), expectation.as_bytes()].concat()));
            self.cases.extend((0..combinations).map(case).filter(is_new));
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<Case> {
        self.cases
    }
}

/// A path that is no folder is a model, even if it is missing, so that it fails as one.
fn models(path: &Path, extensions: &[&str]) -> Result<Vec<Rc<Path>>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_model = |file: &PathBuf| languages::ends_in(file, extensions) && !file.is_dir();
    let mut files = Vec::<Rc<Path>>::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_shown) {
        let found = match entry {
            Ok(entry) => Some(entry.into_path()),
            // A link that leads nowhere fails as a model if it is named as one, and one that leads back adds nothing.
            Err(error) if error.io_error().is_none_or(is_absence) => error.path().map(Path::to_owned),
            Err(error) => return Err(Failure::rejected(UNREADABLE, error.to_string())),
        };
        files.extend(found.filter(is_model).map(Rc::from));
    }
    if files.is_empty() {
        let message = format!("`{}` has no file that ends in .{}", wire_path(path), extensions.join(", ."));
        return Err(Failure::rejected("missing_file", message));
    }
    files.sort_unstable();
    Ok(files)
}
