use tempfile::TempDir;

use super::*;

/// A folder with some files, the first of which is the model, and with `secret` beside them.
struct Scene {
    folder: TempDir,
    files: ModelFiles,
}

impl Scene {
    fn new(contents: &[(&str, &str)], defines: &[&str]) -> Self {
        let folder = TempDir::with_prefix("a b 在庫").unwrap();
        for (name, text) in contents.iter().chain(&[("secret", "private")]) {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let defines = defines.iter().map(|&value| v1::Define { name: "M".to_owned(), value: value.to_owned() });
        let main = folder.path().join(contents[0].0);
        let (defines, include_dirs) = (defines.collect(), vec![folder.path().join("lib")]);
        let files = ModelFiles::open(&ModelArgs { file: main, defines, include_dirs, ..ModelArgs::default() }).unwrap();
        Self { folder, files }
    }

    /// Asks for a file as a server would, and returns what would be sent.
    fn ask(&mut self, name: &str) -> Result<Option<String>, Failure> {
        self.files.supply(&[format!("{}/{name}", wire_path(self.folder.path()))])?;
        Ok(self.files.input().files.pop().unwrap().content.map(|bytes| String::from_utf8(bytes).unwrap()))
    }

    fn refuses(&mut self, name: &str) -> bool {
        matches!(self.ask(name), Err(Failure::NotRun(message)) if message.contains("was not sent"))
    }
}

#[test]
fn a_name_is_looked_for_beside_its_file_and_in_the_include_folders() {
    let mut scene =
        Scene::new(&[("m.pml", "#include \"a.h\""), ("lib/a.h", "#include \"../b.h\""), ("b.h", "byte b")], &[]);
    assert!(scene.refuses("lib/../b.h"), "no file that names it has been sent yet");
    assert_eq!(scene.ask("a.h").unwrap(), None);
    assert!(scene.ask("lib/a.h").unwrap().is_some());
    assert_eq!(scene.ask("lib/../b.h").unwrap().as_deref(), Some("byte b"));
}

#[test]
fn a_file_that_nothing_names_is_not_sent() {
    let model = "#include \"a.h\"\n#define S \"secret\"\ninit { printf(\"secret\") }";
    let mut scene = Scene::new(&[("m.pml", model), ("other/a.h", "private")], &["\"secret\""]);
    for name in ["secret", "lib/../secret", "a.h/../secret", "other/a.h", "./a.h"] {
        assert!(scene.refuses(name), "{name}");
    }
    assert_eq!(scene.files.input().files.len(), 1);
}

#[test]
fn a_macro_can_give_the_name() {
    let model = "#define OWN \"a.h\"\n#include OWN\n#include M";
    let mut scene = Scene::new(&[("m.pml", model), ("a.h", "a"), ("lib/b.h", "b")], &["<b.h>"]);
    assert_eq!(scene.ask("a.h").unwrap().as_deref(), Some("a"));
    assert_eq!(scene.ask("lib/b.h").unwrap().as_deref(), Some("b"));
    assert!(scene.refuses("secret"));
}

#[test]
fn a_file_is_sent_unasked_only_while_the_model_names_it() {
    let mut scene = Scene::new(&[("m.pml", "#include \"b.h\""), ("b.h", "#include \"a.h\""), ("a.h", "a")], &[]);
    let [a, b, secret] = ["a.h", "b.h", "secret"].map(|name| wire_path(&scene.folder.path().join(name)));
    scene.files.anticipate(&[secret, a.clone(), b.clone()]);
    assert_eq!(scene.files.input().files.into_iter().skip(1).map(|file| file.path).collect::<Vec<_>>(), [b, a]);
}

#[test]
fn asking_for_nothing_new_ends_the_exchange() {
    let mut scene = Scene::new(&[("m.pml", "#include \"m.pml\"")], &[]);
    assert!(matches!(scene.ask("m.pml"), Err(Failure::NotRun(message)) if message.contains("asked again")));
}

#[test]
fn an_oversized_file_is_rejected_at_its_include() {
    let mut scene = Scene::new(&[("m.pml", "byte x\r\n  #include \"big.h\"\r\n")], &[]);
    File::create(scene.folder.path().join("big.h")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    let Err(Failure::Rejected(diagnostic)) = scene.ask("big.h") else { panic!("it was not rejected") };
    assert!(diagnostic.message.contains("larger than the limit of 16 MiB"));
    let place = diagnostic.place.unwrap();
    assert_eq!((place.line, place.column, place.end_column, &*place.excerpt), (2, 12, 19, "  #include \"big.h\""));
}
