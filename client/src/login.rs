//! The server that `racewalk login` remembers.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::report::Failure;

/// A server, and all that it takes to call it.
#[derive(Default, Serialize, Deserialize)]
pub struct Login {
    pub url: String,
    pub token: Option<String>,
    /// The certificates to trust, in PEM.
    pub ca: Option<String>,
    pub allow_plain_text: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "version")]
enum Saved {
    #[serde(rename = "1")]
    First(Login),
}

fn path() -> Option<PathBuf> {
    let chosen = env::var_os("RACEWALK_LOGIN").filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("racewalk").join("login.json")))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

impl Login {
    /// The address at which the server's web page accepts an invitation. A browser sends no fragment to anyone.
    pub fn link(&self, invitation: &str) -> String {
        format!("{}/#invitation={invitation}", self.url.trim_end_matches('/'))
    }

    pub fn load() -> Result<Option<Self>, Failure> {
        let Some(path) = path() else { return Ok(None) };
        match fs::read(&path).and_then(|text| Ok(serde_json::from_slice(&text)?)) {
            Ok(Saved::First(login)) => Ok(Some(login)),
            // A home folder that is closed to this user, as after `su`, holds no login of theirs.
            Err(error) if is_absent(&error) || error.kind() == ErrorKind::PermissionDenied => Ok(None),
            Err(error) => {
                Err(Failure::NotRun(format!("cannot read {}: {error}; `racewalk logout` removes it", path.display())))
            }
        }
    }

    /// Replaces the file in one step, with one that only its owner can read.
    pub fn save(self) -> Result<PathBuf, Failure> {
        let path = path().ok_or_else(|| Failure::not_run("there is no home folder; set RACEWALK_LOGIN to a file"))?;
        let write = || -> io::Result<()> {
            let folder = path.parent().unwrap_or(Path::new(""));
            fs::create_dir_all(folder)?;
            let file = NamedTempFile::new_in(folder)?;
            serde_json::to_writer_pretty(&file, &Saved::First(self))?;
            file.persist(&path)?;
            Ok(())
        };
        write().map_err(|error| Failure::NotRun(format!("cannot write {}: {error}", path.display())))?;
        Ok(path)
    }

    pub fn forget() -> Result<(), Failure> {
        let Some(path) = path() else { return Ok(()) };
        match fs::remove_file(&path) {
            Err(error) if !is_absent(&error) => {
                Err(Failure::NotRun(format!("cannot remove {}: {error}", path.display())))
            }
            _ => Ok(()),
        }
    }
}
