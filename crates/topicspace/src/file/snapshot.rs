//! A stage's state in a checkpoint, under the model file's checksum.

use std::path::Path;

use super::container::{self, Reader, Writer};
use crate::{Result, write_atomically};

const PARTS: [&str; 3] = ["identity", "curves", "state"];

pub(crate) fn save_snapshot(path: &Path, parts: [&[u8]; 3]) -> Result<()> {
    let mut file = Writer::default();
    PARTS.into_iter().zip(parts).for_each(|(name, bytes)| file.list(name, bytes));
    write_atomically(path, |out| out.write_all(&file.into_bytes()?))
}

pub(crate) fn load_snapshot(path: &Path) -> Option<[Vec<u8>; 3]> {
    let bytes = container::read(path).ok()?;
    let file = Reader::new(&bytes, path).ok()?;
    let [identity, curves, state] = PARTS.map(|name| file.list(name).ok());
    Some([identity?, curves?, state?])
}
