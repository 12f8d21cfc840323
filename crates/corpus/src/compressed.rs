//! A file's bytes, out of whatever compression its first ones show.

use std::fs::File;
use std::io::{self, BufReader, Cursor, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use zip::ZipArchive;

/// The endings that compression adds to a file's name.
pub(crate) const ENDINGS: [&str; 6] = ["gz", "zst", "zstd", "xz", "bz2", "zip"];

pub(crate) type Bytes = Box<dyn Read + Send>;

/// The content of a file or of standard input, and its own name if it lies in a zip archive.
pub(crate) fn open(path: &Path) -> io::Result<(Bytes, Option<PathBuf>)> {
    let raw: Bytes = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (magic, raw) = peek(raw, 10)?;
    let bytes: Bytes = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(raw)),
        // The second is a frame to skip, with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(raw)?)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(XzReader::new(BufReader::new(raw), true)),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', b'S', b'Y'] => {
            Box::new(MultiBzDecoder::new(raw))
        }
        [b'P', b'K', 3, 4, ..] => return unzip(path),
        _ => return Ok((raw, None)),
    };
    Ok((Box::new(Unpacked(bytes)), None))
}

/// The first bytes of a stream, and the whole stream again.
pub(crate) fn peek(mut bytes: Bytes, length: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Names the cause of a decoder's error, whose own words would pass for one of the text.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(damaged)
    }
}

fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("cannot be decompressed, and may be damaged or cut short: {error}"))
}

/// The one file in an archive.
fn unzip(path: &Path) -> io::Result<(Bytes, Option<PathBuf>)> {
    if path == "-" || !path.is_file() {
        return Err(io::Error::other("a zip archive or a workbook cannot be piped; give a file"));
    }
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    if archive.index_for_name("xl/workbook.xml").is_some() {
        return Err(io::Error::other("is an Excel workbook; use `format = \"xlsx\"`"));
    }
    let is_content = |name: &str| {
        let is_clutter = |part: &str| part == "__MACOSX" || part == ".DS_Store";
        !name.ends_with('/') && !name.split('/').any(is_clutter)
    };
    let names = archive.file_names().map(|name| name.unwrap_or_default().into_owned());
    let files = Vec::from_iter(names.enumerate().filter(|(_, name)| is_content(name)));
    let [(index, name)] = <[_; 1]>::try_from(files).map_err(|files| {
        let count = files.len();
        io::Error::other(format!("is a zip archive of {count} files, not of one; unzip it"))
    })?;
    // An entry borrows its archive, so a thread holds the two.
    let (pipe, mut writer) = io::pipe()?;
    let copy = move || io::copy(&mut archive.by_index(index)?, &mut writer);
    let entry = Entry { pipe, thread: Some(thread::Builder::new().spawn(copy)?) };
    Ok((Box::new(Unpacked(entry)), Some(name.into())))
}

struct Entry {
    pipe: PipeReader,
    thread: Option<JoinHandle<io::Result<u64>>>,
}

impl Read for Entry {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.pipe.read(buffer)?;
        if let Some(thread) = self.thread.take_if(|_| length == 0 && !buffer.is_empty()) {
            thread.join().map_err(|_| io::Error::other("the decoder failed"))??;
        }
        Ok(length)
    }
}
