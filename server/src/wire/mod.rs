//! Conversion between the API's messages and the engine's values. Nothing else knows the fields of both.

mod fit;
mod index;
mod reply;
mod request;
mod trace;

pub use fit::list;
pub use index::index;
pub use reply::{answer, details, diagnostic, failure, need_files, progress};
pub use request::{LANGUAGES, MAX_TIMEOUT, job};
