//! Writing files so that nothing is lost: not the user's files, and not an earlier output.

mod file;
mod folder;
mod guard;
mod stream;
mod unfinished;

pub(crate) use file::write_output;
pub use file::{check_writable, write_atomically};
pub use folder::{OutputFolder, create_folder};
pub use guard::check_output;
pub use stream::{is_standard_output, is_stream};
pub(crate) use unfinished::TEMPORARY_PREFIX;
pub use unfinished::abandon_outputs;
