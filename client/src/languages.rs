//! Which language a file is in, going by its name. Which of them can be checked is for the service to say.

use std::path::Path;

/// Each language's name in the API, and how its files' names end. A file with any other name is in the first.
const LANGUAGES: [(&str, &[&str]); 4] =
    [("promela", &["pml", "prom", "promela", "pr"]), ("alloy", &["als"]), ("rust", &["rs"]), ("c", &["c"])];

pub fn of(file: &Path) -> &'static str {
    LANGUAGES.iter().find(|(_, extensions)| ends_in(file, extensions)).unwrap_or(&LANGUAGES[0]).0
}

/// How the names of files in these languages end.
pub fn extensions(languages: &[String]) -> Vec<&'static str> {
    let wanted = LANGUAGES.iter().filter(|(name, _)| languages.iter().any(|language| language == name));
    wanted.flat_map(|(_, extensions)| extensions.iter().copied()).collect()
}

pub fn ends_in(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|end| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
}
