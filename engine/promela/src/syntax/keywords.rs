//! The words that cannot be names.

macro_rules! keywords {
    ($($word:literal)*) => {
        pub const KEYWORDS: &[&str] = &[$($word),*];

        pub fn is_keyword(word: &str) -> bool {
            matches!(word, $($word)|*) || is_embedded_c(word)
        }
    };
}

keywords!(
    "active" "assert" "atomic" "bit" "bool" "break" "byte" "chan" "D_proctype" "d_step" "do" "else" "empty" "enabled"
    "eval" "false" "fi" "for" "full" "get_priority" "goto" "hidden" "if" "init" "inline" "int" "len" "local" "ltl"
    "mtype" "nempty" "never" "nfull" "notrace" "np_" "od" "of" "pc_value" "pid" "printf" "printm" "priority" "proctype"
    "provided" "return" "run" "select" "set_priority" "short" "show" "skip" "timeout" "trace" "true" "typedef" "unless"
    "unsigned" "xr" "xs"
);

/// Operators in a formula, and names anywhere else.
pub const TEMPORAL_WORDS: [&str; 13] = [
    "always",
    "equivalent",
    "eventually",
    "implies",
    "next",
    "release",
    "stronguntil",
    "until",
    "weakuntil",
    "U",
    "V",
    "W",
    "X",
];

pub fn is_embedded_c(word: &str) -> bool {
    matches!(word, "c_code" | "c_decl" | "c_expr" | "c_state" | "c_track")
}

pub fn is_basic_type(word: &str) -> bool {
    matches!(word, "bit" | "bool" | "byte" | "chan" | "int" | "mtype" | "pid" | "short" | "unsigned")
}

/// Whether it can only begin something outside every process.
pub fn starts_unit(word: &str) -> bool {
    matches!(
        word,
        "active" | "proctype" | "D_proctype" | "init" | "never" | "ltl" | "trace" | "notrace" | "typedef" | "inline"
    )
}
