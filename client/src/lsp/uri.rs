//! How editors name files, and when two names mean the same file.

use std::fs;
use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::files::wire_path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The same for every path that leads to a file, through links and `..`, even if it is yet to be saved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileKey(PathBuf);

impl FileKey {
    pub fn of(path: &Path) -> Self {
        let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        Self(fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned()))
    }
}

/// A buffer that is no file, such as `untitled:1`, has its URI for a path.
pub fn to_path(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return uri.as_str().into();
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    match uri.authority().map(|authority| authority.as_str()) {
        Some(host) if !matches!(host, "" | "localhost") => format!("//{host}{path}").into(),
        _ if cfg!(windows) && path.get(2..3) == Some(":") => path[1..].into(),
        _ => path.into_owned().into(),
    }
}

/// Links stay as they are spelt, as in the editor's own URIs, unless a `..` has gone through one.
pub fn of_path(path: &Path) -> Option<Uri> {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).ok()?.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    let real = FileKey::of(path);
    let path = wire_path(if FileKey::of(&plain) == real { &plain } else { &real.0 });
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED)).parse().ok()
}
