//! A folder in which a fit saves its stages on the way.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use topicspace_corpus::Corpus;
use topicspace_run::{Run, Snapshots};

use crate::curves::Recorder;
use crate::file::{load_snapshot, save_snapshot};
use crate::output::TEMPORARY_PREFIX;
use crate::{Error, Result, Settings, WordSpace, create_folder, training, write_atomically};

const IDENTITY: &str = "identity.json";
const EXTENSION: &str = "snapshot";
/// Saving waits this many times as long as it last took, so that it costs a small share.
const PATIENCE: u32 = 30;

/// Where [`fit_resumably`](crate::fit_resumably) saves its work.
///
/// A fit takes up whatever the same fit has left there, and ends with the same bits as an unbroken
/// one. What another fit has left is replaced, but not before this one has work of its own to save.
#[derive(Debug)]
pub struct Checkpoint {
    folder: PathBuf,
    /// Refuse another fit's work instead of replacing it.
    pub must_match: bool,
    /// The least time between two saves. At zero, every chance is taken.
    pub interval: Duration,
    /// When the next save is due. It is locked while one is written.
    due: Mutex<Option<Instant>>,
}

impl Checkpoint {
    /// In this folder, which is made when it is needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let interval = Duration::from_secs(1);
        Self { folder: folder.into(), must_match: false, interval, due: Mutex::default() }
    }

    /// Waits for a save that is under way, and holds off the next for as long as the result lives.
    /// A process that exits meanwhile leaves no partial file.
    pub fn pause(&self) -> impl Sized {
        self.lock()
    }

    /// Removes the saved work, once the model is safe. Other files in the folder are left alone.
    pub fn remove(&self) {
        // A temporary file is a save that a kill cut short.
        let is_ours = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name == IDENTITY || is_snapshot(path) || name.starts_with(TEMPORARY_PREFIX)
        };
        self.files().filter(is_ours).for_each(|path| _ = fs::remove_file(path));
        _ = fs::remove_dir(&self.folder);
    }

    /// Whether any work is saved.
    pub fn has_work(&self) -> bool {
        self.files().any(|path| is_snapshot(&path))
    }

    /// Readies the folder for the fit of this corpus.
    pub(crate) fn open<'a>(
        &'a self,
        corpus: &Corpus,
        settings: &Settings,
        run: &Run,
        recorder: &'a Recorder,
    ) -> Result<Session<'a>> {
        let identity = identity(corpus, settings, run);
        let earlier = self.owner().and_then(|json| serde_json::from_str(&json).ok());
        match earlier.map(|earlier| first_difference(&earlier, &identity)) {
            Some(None) => tracing::info!("Resuming from {}", self.folder.display()),
            Some(Some(changed)) if self.must_match => {
                return Err(Error::OtherFit { path: self.folder.clone(), changed });
            }
            Some(Some(changed)) => {
                tracing::warn!(
                    "warning: this will replace the checkpoint of a fit with another {changed}"
                );
            }
            None if self.must_match => {
                tracing::warn!("warning: there is no checkpoint, so the fit starts anew")
            }
            None => {}
        }
        let session = Session { checkpoint: self, identity: identity.to_string(), recorder };
        let mut due = self.lock();
        let claimed = if self.has_work() { Ok(()) } else { session.claim() };
        *due = self.next_due(claimed, Instant::now());
        Ok(session)
    }

    /// When to save again, after a save that `began` then. After a failure it is never.
    fn next_due(&self, saved: Result<()>, began: Instant) -> Option<Instant> {
        saved
            .inspect_err(|error| {
                tracing::warn!("warning: the fit goes on without checkpoints: {error}")
            })
            .ok()?;
        let patience = if self.interval.is_zero() { 0 } else { PATIENCE };
        began.checked_add(self.interval.max(began.elapsed() * patience))
    }

    fn owner(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(IDENTITY)).ok()
    }

    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.due.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }
}

/// One fit's use of a checkpoint.
pub(crate) struct Session<'a> {
    checkpoint: &'a Checkpoint,
    /// Each snapshot repeats it, in case two fits share a folder.
    identity: String,
    recorder: &'a Recorder<'a>,
}

impl Session<'_> {
    /// Makes the folder this fit's, unless it is.
    fn claim(&self) -> Result<()> {
        let Self { checkpoint, identity, .. } = self;
        if checkpoint.owner().as_ref() != Some(identity) {
            checkpoint.remove();
            create_folder(&checkpoint.folder)?;
            write_atomically(&checkpoint.folder.join(IDENTITY), |out| {
                out.write_all(identity.as_bytes())
            })?;
        }
        Ok(())
    }

    fn path(&self, stage: &str) -> PathBuf {
        self.checkpoint.folder.join(stage).with_extension(EXTENSION)
    }
}

impl Snapshots for Session<'_> {
    /// A damaged snapshot is as good as none, since its stage can be run again.
    fn load(&self, stage: &str) -> Option<Vec<u8>> {
        let [identity, curves, state] = load_snapshot(&self.path(stage))?;
        let curves = serde_json::from_slice(&curves).ok();
        self.recorder.restore(curves.filter(|_| identity == self.identity.as_bytes())?);
        Some(state)
    }

    fn offer(&self, stage: &str, state: &dyn Fn() -> Vec<u8>) {
        let mut due = self.checkpoint.lock();
        let began = Instant::now();
        if due.is_none_or(|due| began < due) {
            return;
        }
        let curves = serde_json::to_vec(&self.recorder.curves()).unwrap_or_default();
        let save =
            |()| save_snapshot(&self.path(stage), [self.identity.as_bytes(), &curves, &state()]);
        *due = self.checkpoint.next_due(self.claim().and_then(save), began);
    }
}

fn is_snapshot(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == EXTENSION)
}

/// All that decides a fit's result.
fn identity(corpus: &Corpus, settings: &Settings, run: &Run) -> Value {
    let mut hasher = crc32fast::Hasher::new();
    let described = (corpus.records(), corpus.vocabulary(), &corpus.cleaning().copies);
    hasher.update(&serde_json::to_vec(&described).unwrap_or_default());
    hasher.update(&training::checksum(corpus).to_le_bytes());
    let source = match &settings.words {
        WordSpace::Vectors(file) => stamp(file),
        WordSpace::Encoder(folder) => stamp(&Path::new(folder).join("model.safetensors")),
        _ => None,
    };
    json!({
        "version of topicspace": env!("CARGO_PKG_VERSION"),
        "`backend`": format!("{:?}", run.device),
        "`seed`": run.seed,
        "setting": settings,
        "corpus": hasher.finalize(),
        "file of pre-trained vectors or weights": source,
    })
}

fn stamp(file: &Path) -> Option<String> {
    fs::metadata(file).ok().map(|it| format!("{} {:?}", it.len(), it.modified().ok()))
}

/// The keys that lead to the first value that differs.
fn first_difference(earlier: &Value, now: &Value) -> Option<String> {
    let Value::Object(fields) = now else { return (earlier != now).then(String::new) };
    // A setting that is unset may have no key.
    let earlier_keys = earlier.as_object().into_iter().flat_map(|fields| fields.keys());
    fields.keys().chain(earlier_keys).find_map(|key| {
        Some(format!("{key} {}", first_difference(&earlier[key], &now[key])?).trim_end().into())
    })
}
