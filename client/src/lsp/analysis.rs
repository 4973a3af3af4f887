//! Having a model read, and finding places in what comes back.

use lsp_types::{Location, Range};
use racewalk_proto::v1;

use super::service::Service;
use super::sources::{Buffers, Source, Sources};
use super::text::Point;
use super::uri::FileKey;
use crate::files::ModelFiles;
use crate::report::{self, Failure};
use crate::{job, retry};

/// What the service said about one version of a model.
pub struct Analysis {
    pub sources: Sources,
    /// The paths that it asked for, which are sent unasked the next time.
    pub asked_for: Vec<String>,
    pub diagnostics: Vec<v1::Diagnostic>,
    pub index: v1::Index,
    /// For each of the index's files, its position in the sources.
    positions: Vec<Option<usize>>,
    /// Whether the service could not be reached, so that the same text is worth another try.
    pub is_provisional: bool,
}

enum Trouble {
    /// The user called too often, and has now waited.
    Throttled,
    Unreachable(Failure),
    Lasting(Failure),
}

/// Gives nothing if the call is to be made again at once, with whatever the text is by then.
pub async fn analyze(service: &Service<'_>, mut files: ModelFiles, buffers: Buffers) -> Option<Analysis> {
    let answer = call(service, &mut files).await;
    let is_provisional = matches!(answer, Err(Trouble::Unreachable(_)));
    let (mut diagnostics, index) = match answer {
        Ok(reply) => (reply.diagnostics, reply.index.unwrap_or_default()),
        Err(Trouble::Throttled) => return None,
        Err(Trouble::Unreachable(failure) | Trouble::Lasting(failure)) => (vec![excuse(failure)], v1::Index::default()),
    };
    diagnostics.extend(
        index
            .truncated
            .then(|| warning("too_many_names", "this model is so large that its later names cannot be looked up")),
    );
    let input = files.input();
    let sources = Sources::new(&input, &buffers);
    let positions = index.files.iter().map(|path| sources.files.iter().position(|file| file.path == *path)).collect();
    let asked_for = input.files.into_iter().skip(1).map(|file| file.path).collect();
    Some(Analysis { sources, asked_for, diagnostics, index, positions, is_provisional })
}

/// Unlike a command, it does not try for minutes to reach a server, since the user is to be told.
async fn call(service: &Service<'_>, files: &mut ModelFiles) -> Result<v1::AnalyzeResponse, Trouble> {
    let mut client = service.client().await.map_err(Trouble::Unreachable)?;
    loop {
        let request = job::within_limit(v1::AnalyzeRequest { input: Some(files.input()), index: true });
        let reply = match client.analyze(request.map_err(Trouble::Lasting)?).await {
            Ok(reply) => reply.into_inner(),
            Err(status) if retry::is_broken(&status) => return Err(Trouble::Unreachable(status.into())),
            Err(status) => {
                tokio::time::sleep(retry::asked_wait(&status).ok_or_else(|| Trouble::Lasting(status.into()))?).await;
                return Err(Trouble::Throttled);
            }
        };
        let Some(need) = &reply.need_files else { return Ok(reply) };
        files.supply(&need.paths).map_err(Trouble::Lasting)?;
    }
}

fn excuse(failure: Failure) -> v1::Diagnostic {
    match failure {
        Failure::Rejected(diagnostic) => *diagnostic,
        Failure::NotRun(why) => warning("not_analyzed", &format!("this model has not been read: {why}")),
    }
}

fn warning(code: &str, message: &str) -> v1::Diagnostic {
    v1::Diagnostic { severity: v1::Severity::Warning.into(), ..report::error(code, message) }
}

pub fn ends(range: &v1::Range) -> (Point, Point) {
    ((range.line, range.column), (range.end_line, range.end_column))
}

impl Analysis {
    fn source(&self, file: u32) -> Option<&Source> {
        self.sources.files.get((*self.positions.get(file as usize)?)?)
    }

    /// The main file's is `Some` even if the model could not be read. A file that was sent but not read has none.
    pub fn file(&self, key: &FileKey) -> Option<&Source> {
        let read = self.positions.iter().flatten().map(|&position| &self.sources.files[position]);
        std::iter::once(self.sources.main()).chain(read).find(|file| file.key == *key)
    }

    pub fn find(&self, range: Option<v1::Range>) -> Option<(&Source, Range)> {
        let (file, (start, end)) = (self.source(range?.file)?, ends(&range?));
        Some((file, file.text.range(start, end)))
    }

    pub fn locate(&self, range: Option<v1::Range>) -> Option<Location> {
        self.find(range).map(|(file, range)| file.location(range))
    }

    /// Whether a cursor in a file is in a range, or at either end of it.
    pub fn holds(&self, range: Option<v1::Range>, key: &FileKey, cursor: Point) -> bool {
        range.is_some_and(|range| {
            let (start, end) = ends(&range);
            (start..=end).contains(&cursor) && self.source(range.file).is_some_and(|file| file.key == *key)
        })
    }

    pub fn symbol(&self, id: u32) -> Option<&v1::Symbol> {
        self.index.symbols.get(id as usize)
    }
}
