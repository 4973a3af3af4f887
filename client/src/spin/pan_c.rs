//! The `pan.c` of `spin -a`. Compiled and run, it hands its macros and its arguments to this program.

use std::ffi::OsStr;
use std::fmt::Write;
use std::io;
use std::path::absolute;

use super::flags::{Flags, HEEDED_MACROS, LACKING_MACROS, TUNING_MACROS};

/// The name under which it starts this program.
pub const PROGRAM: &str = "racewalk-pan";

/// Paths are absolute, since `pan` may be run from anywhere.
pub fn source(flags: &Flags) -> io::Result<String> {
    let mut words = vec![literal(PROGRAM.as_ref())];
    words.extend(
        flags.model.defines().iter().map(|define| literal(format!("-D{}={}", define.name, define.value).as_ref())),
    );
    for folder in &flags.model.include_dirs {
        words.push(format!("\"-E-I\" {}", literal(absolute(folder)?.as_os_str())));
    }
    if let Some(claim) = &flags.claim_file {
        words.extend([literal("-N".as_ref()), literal(absolute(claim)?.as_os_str())]);
    }
    if let Some(formula) = &flags.formula {
        words.extend([literal("-f".as_ref()), literal(formula.as_ref())]);
    }
    words.push(literal(absolute(&flags.model.file)?.as_os_str()));
    let mut words: String = words.iter().map(|word| format!("\t{word},\n")).collect();
    for name in TUNING_MACROS.iter().chain(&HEEDED_MACROS).chain(&LACKING_MACROS) {
        _ = writeln!(words, "#ifdef {name}\n\t\"-D{name}=\" VALUE({name}),\n#endif");
    }
    let program = literal(std::env::current_exe()?.as_os_str());
    Ok(format!(
        r#"/* Written by racewalk. The search is not here: this starts racewalk, which reads the model again. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPELT(text) #text
#define VALUE(macro) SPELT(macro)

static const char *program = {program};
static const char *fixed[] = {{
{words}}};

int main(int argc, char **argv) {{
	size_t count = sizeof fixed / sizeof *fixed;
	char **all = (char **)calloc(count + argc + 1, sizeof *all);
	if (all) {{
		memcpy(all, fixed, sizeof fixed);
		memcpy(all + count, argv + 1, (argc > 0 ? argc - 1 : 0) * sizeof *all);
		execv(program, all);
	}}
	perror(program);
	return 1;
}}
"#
    ))
}

/// A C string. Octal escapes keep quotes, backslashes and trigraphs from meaning anything.
fn literal(text: &OsStr) -> String {
    let spell = |&byte: &u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.as_encoded_bytes().iter().map(spell).collect::<String>())
}
