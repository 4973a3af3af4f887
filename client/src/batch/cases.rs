//! From paths and manifests to the list of checks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use prost::Message;
use racewalk_proto::v1;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::expect::Expectation;
use super::manifest;
use super::sweep::{self, Sweep};
use crate::args::ModelArgs;
use crate::files::{is_absence, wire_path};
use crate::report::Failure;

const MOST_CASES: usize = 1_000_000;
/// The files in a folder that are taken for models.
const EXTENSIONS: [&str; 4] = ["pml", "prom", "promela", "pr"];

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
}

/// One model with one combination of macros.
pub struct Case {
    pub file: PathBuf,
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
        ModelArgs { file: self.file.clone(), defines, include_dirs: self.settings.include_dirs.clone() }
    }

    /// Such as `lock.pml -DN=3`, leaving out one macro if asked.
    pub fn name(&self, without: Option<&str>) -> String {
        let defines = self.model().defines().into_iter().filter(|define| Some(define.name.as_str()) != without);
        defines.fold(wire_path(&self.file), |name, define| format!("{name} -D{}={}", define.name, define.value))
    }

    pub fn key(&self) -> Key {
        let (model, Settings { options, limits, .. }) = (self.model(), &*self.settings);
        let include_dirs = model.include_dirs.iter().map(|folder| wire_path(folder)).collect();
        let input =
            v1::Input { main: wire_path(&model.file), defines: model.defines(), include_dirs, ..Default::default() };
        // The request's id is free for the version, since another one may give another answer.
        let request = v1::SubmitJobRequest {
            input: Some(input),
            options: Some(options.clone()),
            limits: Some(*limits),
            request_id: env!("CARGO_PKG_VERSION").to_owned(),
        };
        // Two names that are not Unicode can look the same in the request.
        digest(&[&request.encode_to_vec(), self.file.as_os_str().as_encoded_bytes()].concat())
    }
}

pub fn digest(bytes: &[u8]) -> Key {
    Sha256::digest(bytes)[..size_of::<Key>()].try_into().expect("the lengths are equal")
}

/// In the order of the paths, and within a folder in that of the names. A case that comes up again is left out.
pub fn gather(paths: &[PathBuf], settings: &Settings) -> Result<Vec<Case>, Failure> {
    let (mut cases, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let is_manifest = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        let groups = if is_manifest { manifest::read(path, settings)? } else { vec![(path.clone(), settings.clone())] };
        for (path, settings) in groups {
            let (files, combinations, settings) = (models(&path)?, sweep::count(&settings.sweeps), Rc::new(settings));
            if files.len().saturating_mul(combinations).saturating_add(cases.len()) > MOST_CASES {
                return Err(Failure::rejected("limit", format!("a batch can have at most {MOST_CASES} checks")));
            }
            for file in files {
                let case = |combination| Case { file: file.clone(), settings: Rc::clone(&settings), combination };
                let is_new = |case: &Case| seen.insert((case.key(), settings.expectation.clone()));
                cases.extend((0..combinations).map(case).filter(is_new));
            }
        }
    }
    Ok(cases)
}

/// A path that is no folder is a model, even if it is missing, so that it fails as one.
fn models(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_model = |file: &Path| {
        file.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
            && !file.is_dir()
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let found = match entry {
            Ok(entry) => Some(entry.into_path()),
            // A link that leads nowhere fails as a model if it is named as one, and one that leads back adds nothing.
            Err(error) if error.io_error().is_none_or(is_absence) => error.path().map(Path::to_owned),
            Err(error) => return Err(Failure::rejected("unreadable_file", error.to_string())),
        };
        files.extend(found.filter(|file| is_model(file)));
    }
    if files.is_empty() {
        let message = format!("`{}` has no file that ends in .{}", wire_path(path), EXTENSIONS.join(", ."));
        return Err(Failure::rejected("missing_file", message));
    }
    Ok(files)
}
