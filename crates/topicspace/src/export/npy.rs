//! NumPy's array format.

use std::io::{self, Write};
use std::path::Path;

use topicspace_mcmc::Draws;

use crate::output::write_output;
use crate::{OutputKind, Result};

/// Writes draws as a NumPy array `[chains, draws, documents, d]`.
pub fn save_draws(draws: &Draws, path: impl AsRef<Path>) -> Result<()> {
    write_output(path.as_ref(), OutputKind::Array, |out| {
        write_npy(out, &draws.shape, &draws.values)
    })
}

/// NumPy's format 1.0: a magic string, and a header padded so that the data starts aligned.
pub(crate) fn write_npy(out: &mut dyn Write, shape: &[usize], values: &[f32]) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
    let before = MAGIC.len() + size_of::<u16>();
    let width = (before + header.len() + 1).next_multiple_of(64) - before - 1;
    out.write_all(MAGIC)?;
    out.write_all(&(width as u16 + 1).to_le_bytes())?;
    writeln!(out, "{header:width$}")?;
    out.write_all(bytemuck::cast_slice(values))
}
