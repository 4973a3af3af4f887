//! Conversion between the API's messages and the engine's values. Nothing else knows the fields of both.

mod fit;
mod reply;
mod request;
mod trace;

pub use fit::list;
pub use reply::{answer, details, failure, need_files, progress};
pub use request::{LANGUAGES, MAX_TIMEOUT, job};
