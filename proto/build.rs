//! Generates the API's Rust code. protox parses the .proto files, so no `protoc` is needed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost_types::FileDescriptorSet;
use prost_types::field_descriptor_proto::Type;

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

    let mut generator = tonic_prost_build::configure()
        .build_transport(false)
        .field_attribute("Place.setting", "#[serde(skip)]")
        .bytes(".racewalk.v1.ResultPart.step");
    for message in SHOWN_AS_JSON {
        generator = generator.type_attribute(format!(".racewalk.v1.{message}"), "#[derive(serde::Serialize)]");
    }
    let mut files = compiler.file_descriptor_set();
    leave_steps_encoded(&mut files);
    Ok(generator.compile_fds(files)?)
}

/// A trace can have a million steps, which a server only passes on and of which a client may show a hundred. So to Rust
/// the step of a `ResultPart` is bytes. On the wire that is the same as a message.
fn leave_steps_encoded(files: &mut FileDescriptorSet) {
    let messages = files.file.iter_mut().flat_map(|file| &mut file.message_type);
    let fields = messages.filter(|message| message.name() == "ResultPart").flat_map(|message| &mut message.field);
    for step in fields.filter(|field| field.name() == "step") {
        step.set_type(Type::Bytes);
        step.type_name = None;
    }
}
