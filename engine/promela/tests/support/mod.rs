//! What the test programs share. Each uses only some of it.
#![allow(dead_code)]

use std::path::{Path, PathBuf};

use racewalk_model::ir::Model;
use racewalk_promela::{STACK_BYTES, Translation, translate};
use racewalk_report::{Diagnostic, Index, Input};

/// Runs `work` with half the stack that the front end asks for, which leaves a margin for other compilers.
pub fn on_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES / 2).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Translates as a client would, answering each request for a file with `read`.
pub fn translate_with(mut input: Input, read: impl Fn(&str) -> Option<Vec<u8>>) -> Translation {
    loop {
        match translate(&input) {
            Translation::NeedFiles(paths) => {
                for path in paths {
                    let contents = read(&path);
                    assert!(input.files.insert(path, contents).is_none(), "a file was asked for twice");
                }
            }
            translation => return translation,
        }
    }
}

#[track_caller]
pub fn accepted(source: impl Into<Vec<u8>>) -> Box<Model> {
    match translate(&Input::single("m.pml", source)) {
        Translation::Accepted(model, _) => model,
        other => panic!("not accepted: {other:?}"),
    }
}

/// The first diagnostic of a translation that must have failed.
#[track_caller]
pub fn refusal(translation: Translation) -> Diagnostic {
    match translation {
        Translation::Rejected(mut diagnostics) => diagnostics.remove(0),
        Translation::Accepted(..) => panic!("accepted"),
        Translation::NeedFiles(paths) => panic!("needs {paths:?}"),
    }
}

/// Checks what an index promises, whatever the model.
pub fn assert_sound(index: &Index) {
    for (position, symbol) in index.symbols.iter().enumerate() {
        assert!(
            !symbol.name.is_empty() && symbol.parent.is_none_or(|parent| (parent as usize) < position),
            "{symbol:?}"
        );
        if let Some((place, extent)) = symbol.place.zip(symbol.extent) {
            assert!(place.file == extent.file && extent.start <= place.start && place.end <= extent.end, "{symbol:?}");
        }
    }
    let uses =
        index.references.iter().map(|reference| reference.range).chain(index.slots.iter().map(|slot| slot.range));
    for range in uses.chain(index.symbols.iter().flat_map(|symbol| symbol.extent.into_iter().chain(symbol.scope))) {
        assert!((range.file as usize) < index.files.len() && range.start <= range.end, "{range:?}");
    }
}

/// The models in a folder of `tests`, in order.
pub fn models_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "pml"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}
