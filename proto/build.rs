//! Generates the API's Rust code. protox parses the .proto files, so no `protoc` is needed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// The messages that `racewalk check --json` prints field for field.
const SHOWN_AS_JSON: [&str; 11] = [
    "Action",
    "Binding",
    "Change",
    "Choice",
    "Coverage",
    "Insight",
    "Interleavings",
    "Place",
    "Standing",
    "Step",
    "Transfer",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=racewalk");
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_source_info(true).include_imports(true);
    compiler.open_files(["racewalk/v1/assignments.proto", "racewalk/v1/guests.proto"])?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), compiler.encode_file_descriptor_set())?;

    let mut generator =
        tonic_prost_build::configure().build_transport(false).field_attribute("Place.setting", "#[serde(skip)]");
    for message in SHOWN_AS_JSON {
        generator = generator.type_attribute(format!(".racewalk.v1.{message}"), "#[derive(serde::Serialize)]");
    }
    Ok(generator.compile_fds(compiler.file_descriptor_set())?)
}
