//! Writing students' files on a teacher's disk.
//!
//! A student chooses the paths, so none is used as it stands. Files keep their names and their places beside each other
//! where that is harmless, so that the model can be checked again. Anything else gets a made-up name that starts with `~`,
//! as no kept name does. Nothing is overwritten.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use racewalk_proto::v1;

const MAX_NAME_BYTES: usize = 100;
const MADE_UP_CHARS: usize = 40;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Writes a solution in a folder of its own, and gives its model's path from `root`. No two students have one `position`.
pub fn write(root: &Path, position: usize, student: &str, solution: &v1::Solution) -> io::Result<PathBuf> {
    let all = Path::new("files");
    fs::create_dir_all(root.join(all))?;
    let own = create(all, is_harmless(student).then(|| student.into()), made_up(position, student), |own| {
        fs::create_dir(root.join(own))
    })?;

    let mut files: Vec<&v1::File> = solution.files.iter().filter(|file| file.content.is_some()).collect();
    files.sort_by_key(|file| file.path != solution.main);
    let mut written = Vec::new();
    for (position, (file, kept)) in files.iter().zip(layout(files.iter().map(|file| file.path.as_str()))).enumerate() {
        written.push(create(&own, kept, made_up(position, &file.path), |path| {
            let path = root.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create_new(path)?.write_all(file.content())
        })?);
    }
    Ok(written.into_iter().next().unwrap_or(own))
}

/// Makes something in a folder under its own name, unless it has none or that fails, as when the name is taken.
fn create(
    folder: &Path,
    kept: Option<PathBuf>,
    made_up: String,
    make: impl Fn(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let instead = folder.join(made_up);
    kept.map(|name| folder.join(name))
        .filter(|path| make(path).is_ok())
        .map_or_else(|| make(&instead).map(|()| instead), Ok)
}

/// Each path from the innermost folder that holds them all, if its names are harmless.
fn layout<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> Vec<Option<PathBuf>> {
    // Stand-ins for the folders above the one that the student was in, as many as any path can climb.
    let above = paths.clone().map(|path| path.matches("..").count()).max().unwrap_or(0);
    let resolve = |path: &'a str| {
        let mut names = vec!["_"; above];
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." => _ = names.pop(),
                _ => names.push(name),
            }
        }
        names
    };
    let paths: Vec<Vec<&str>> = paths.map(resolve).collect();
    let is_common =
        |depth: &usize| paths.iter().all(|names| depth + 1 < names.len() && names[*depth] == paths[0][*depth]);
    let common = (0..paths.first().map_or(0, Vec::len)).take_while(is_common).count();
    let relative = |names: &[&str]| {
        (!names.is_empty() && names.iter().all(|name| is_harmless(name))).then(|| names.iter().collect())
    };
    paths.iter().map(|names| relative(&names[common..])).collect()
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "._-@+, ".contains(c)
}

/// Whether it is an ordinary, visible name on every system, and one that no command takes for an option.
fn is_harmless(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().trim_end_matches(char::is_numeric);
    name.len() <= MAX_NAME_BYTES
        && name.chars().all(is_plain)
        && name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && !name.ends_with(['.', ' '])
        && !DEVICES.iter().any(|device| stem.eq_ignore_ascii_case(device))
}

/// It keeps the end of the name, and so the extension.
fn made_up(position: usize, name: &str) -> String {
    let end = name.chars().skip(name.chars().count().saturating_sub(MADE_UP_CHARS));
    let end: String = end.map(|c| if is_plain(c) { c } else { '_' }).collect();
    format!("~{}-{}", position + 1, end.trim_end_matches(['.', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every file below a new folder after a solution has been written in it. A file's content is its path as handed in.
    fn exported(student: &str, paths: &[&str]) -> Vec<(String, String)> {
        let file = |path: &&str| v1::File { path: (*path).to_owned(), content: Some(path.as_bytes().to_vec()) };
        let solution = v1::Solution { main: paths[0].to_owned(), files: paths.iter().rev().map(file).collect() };
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().join("a/b");
        let main = write(&root, 0, student, &solution).unwrap();
        assert_eq!(fs::read_to_string(root.join(main)).unwrap(), paths[0]);
        let entries = walkdir::WalkDir::new(outer.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        let describe = |path: PathBuf| {
            (
                crate::files::wire_path(path.strip_prefix(root.join("files")).unwrap()),
                fs::read_to_string(&path).unwrap(),
            )
        };
        entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).map(describe).collect()
    }

    fn names(student: &str, paths: &[&str]) -> Vec<String> {
        exported(student, paths).into_iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn files_keep_their_places_beside_each_other() {
        assert_eq!(names("s", &["/home/s/ex 1/m.pml"]), ["s/m.pml"]);
        assert_eq!(names("s", &["ex/m.pml", "ex/../lib/在.h"]), ["s/ex/m.pml", "s/lib/在.h"]);
        assert_eq!(names("s", &["m.pml", "../../x.h"]), ["s/_/_/m.pml", "s/x.h"]);
    }

    #[test]
    fn no_name_leaves_the_folder_hides_or_replaces_a_file() {
        assert_eq!(names("a/../../b", &["../../../m.pml"]), ["~1-a_.._.._b/m.pml"]);
        let long = "x/".repeat(3000) + "y";
        let paths =
            ["m", "./m", "m/below", "..\\..\\up", "C:up", ".git/config", "-rf", "NUL.h", "", "..", "~2-._m", &long];
        let files = exported("s", &paths);
        let mut contents: Vec<&str> = files.iter().map(|(_, content)| content.as_str()).collect();
        let mut expected = paths.to_vec();
        contents.sort_unstable();
        expected.sort_unstable();
        assert_eq!(contents, expected);
        assert!(files.iter().all(|(name, content)| content == "m" || name.starts_with("s/~")), "{files:?}");
    }
}
