//! The commands in the docs do what the docs show.

use std::path::Path;

use crate::run::Folder;
use crate::shell::{Shell, exchanges};

/// Runs a page's `console` blocks. The lines shown must be printed, in that order; a line that ends in `...` only begins
/// as shown.
fn follow(page: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (text, shell) = (std::fs::read_to_string(root.join(page)).unwrap(), Shell::new(Folder::with(&[])));
    shell.run(&format!("cp -R '{}/examples' .", root.display())).says(0, &[]);
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let exchanges: Vec<_> = blocks.flat_map(exchanges).collect();
    assert!(!exchanges.is_empty());
    // Each command has a shell of its own, so those that set a shell up are repeated.
    let mut setup = String::new();
    for (command, shown) in exchanges {
        if command.starts_with("cd ") || command.starts_with("PATH=") {
            setup += &format!("{command}\n");
            continue;
        }
        let ran = shell.run(&format!("{{ {setup}{command}\n}} 2>&1"));
        assert!(matches!(ran.status, Some(0 | 1)), "{command}\n{ran:#?}");
        let mut printed = ran.stdout.lines();
        for line in shown {
            let matches =
                |own: &str| line.strip_suffix("...").map_or(own == line, |start| own.starts_with(start.trim_end()));
            assert!(printed.any(matches), "`{command}` does not print `{line}` there:\n{}", ran.stdout);
        }
    }
}

#[test]
fn the_tutorial_is_true() {
    follow("docs/tutorial.md");
}

#[test]
fn the_page_for_spin_users_is_true() {
    follow("docs/spin.md");
}

#[test]
fn the_page_on_traces_is_true() {
    follow("docs/traces.md");
}

#[test]
fn the_readme_is_true() {
    follow("README.md");
}

#[test]
fn the_page_on_batches_is_true() {
    follow("docs/batch.md");
}
