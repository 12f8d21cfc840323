//! word2vec's text and binary formats.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::output::write_output;
use crate::{OutputKind, Result, WordVectors};

impl WordVectors {
    /// Writes word2vec's binary format if the name ends in `.bin`, and otherwise its text format.
    /// A further `.gz` compresses it.
    pub fn save_word2vec(&self, path: impl AsRef<Path>) -> Result<()> {
        let name = path.as_ref().to_string_lossy().to_lowercase();
        let binary = name.trim_end_matches(".gz").ends_with(".bin");
        write_output(path.as_ref(), OutputKind::Vectors, |out| {
            if !name.ends_with(".gz") {
                return self.write_word2vec(out, binary);
            }
            let mut compressed = GzEncoder::new(out, Compression::fast());
            self.write_word2vec(&mut compressed, binary)?;
            compressed.try_finish()
        })
    }

    pub(super) fn write_word2vec(&self, out: &mut dyn Write, binary: bool) -> io::Result<()> {
        let record = |word: usize| -> io::Result<Vec<u8>> {
            // A space ends a word in these formats.
            let mut bytes = self.vocabulary.word(word).replace(' ', "_").into_bytes();
            let vector = self.vectors.row(word);
            if binary {
                bytes.push(b' ');
                bytes.extend_from_slice(bytemuck::cast_slice(vector));
            } else {
                vector.iter().try_for_each(|value| write!(bytes, " {value}"))?;
            }
            bytes.push(b'\n');
            Ok(bytes)
        };
        let [words, dim] = self.vectors.shape();
        writeln!(out, "{words} {dim}")?;
        for first in (0..words).step_by(4096) {
            let records: Vec<_> =
                (first..words.min(first + 4096)).into_par_iter().map(record).collect();
            records.into_iter().try_for_each(|record| out.write_all(&record?))?;
        }
        Ok(())
    }
}
