//! Bounds on what a model may ask of the front end. `docs/promela.md` states each.

/// Bytes in one file.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in all files, counting a file again each time that it is included.
pub const TOTAL_BYTES: usize = 64 << 20;
/// Paths that includes may try.
pub const FILES: usize = 4096;
/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens in the preprocessed model, and tokens that all macro calls handle on the way there.
pub const TOKENS: usize = 8_000_000;
/// Tokens that one macro call handles, with the calls that it leads to.
pub const MACRO_CALL_TOKENS: usize = 1_000_000;
/// Tokens that all inline calls produce.
pub const INLINE_TOKENS: usize = 4_000_000;
/// Statements, brackets and operators within one another. Every recursion in this crate is bounded by it.
pub const NESTING: usize = 2500;
/// Structures within structures.
pub const STRUCTURE_DEPTH: usize = 64;
/// Bytes of global variables and channels, and bytes of one process.
pub const STATE_BYTES: u64 = 1 << 20;
/// Messages in one channel.
pub const CHANNEL_CAPACITY: i32 = 65_535;
/// Names in one `mtype` set.
pub const MTYPE_NAMES: usize = 255;
/// Pieces of IR that are copies, and so not bounded by the tokens: edges, structure fields and their operands.
pub const COPIES: usize = 12_000_000;
/// Errors that are reported, and warnings.
pub const DIAGNOSTICS: usize = 50;
/// Characters of a statement that a trace shows.
pub const STATEMENT_TEXT: usize = 160;
