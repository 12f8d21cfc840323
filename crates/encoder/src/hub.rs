//! A model's files, from a folder or from the Hugging Face Hub and its cache.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hf_hub::{HFClient, HFError, HFRepositorySync, RepoTypeModel, split_id};

use crate::pretrained::in_file;
use crate::proxy;

const PUBLIC_HUB: &str = "https://huggingface.co";
/// A request that stands still for this many seconds has failed.
const PATIENCE: u64 = 60;

/// Where a model's files are.
pub(crate) enum Files {
    Folder(PathBuf),
    Hub(Hub),
}

impl Files {
    /// Of the folder of this name, or else of the model of this name.
    pub fn of(name: &str) -> Result<Self, String> {
        if Path::new(name).is_dir() {
            return Ok(Self::Folder(name.into()));
        }
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if name.split('/').count() > 2 || !name.split('/').all(is_plain) {
            return Err(
                "is no folder, and no name such as sentence-transformers/all-MiniLM-L6-v2".into()
            );
        }
        let hub = Hub::open(name).map_err(|error| format!("cannot use the hub: {error}"))?;
        Ok(Self::Hub(hub))
    }

    /// Parses one file. A cached copy that does not parse is downloaded again.
    pub fn read<T, E: Display>(
        &self,
        file: &str,
        parse: impl Fn(&Path) -> Result<T, E>,
    ) -> Result<T, String> {
        let parse = |path: PathBuf| parse(&path).map_err(in_file(file));
        let hub = match self {
            Self::Folder(folder) => return parse(folder.join(file)),
            Self::Hub(hub) => hub,
        };
        match hub.cached(file).map(parse) {
            Some(parsed) if parsed.is_ok() || is_offline() => parsed,
            None if is_offline() => {
                Err(format!("is no folder, its {file} is not cached, and HF_HUB_OFFLINE is set"))
            }
            cached => parse(hub.download(file, cached.is_some())?),
        }
    }
}

/// One model on the hub.
pub(crate) struct Hub {
    endpoint: String,
    repository: HFRepositorySync<RepoTypeModel>,
}

impl Hub {
    /// Unlike the hub's Python library, `hf_hub` takes a `~` or an empty variable literally, and
    /// knows no home on Windows. So it is told where things are.
    fn open(name: &str) -> Result<Self, HFError> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or(PUBLIC_HUB.into());
        let caches = path_in("XDG_CACHE_HOME").unwrap_or_else(|| expanded("~/.cache"));
        let home = path_in("HF_HOME").unwrap_or(caches.join("huggingface"));
        let cache = path_in("HF_HUB_CACHE").or(path_in("HUGGINGFACE_HUB_CACHE"));
        let patience = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let patience = Duration::from_secs(patience.unwrap_or(PATIENCE));
        let client = reqwest::Client::builder().user_agent("topicspace").read_timeout(patience);
        let mut builder = (HFClient::builder().client(client.build()?))
            .endpoint(&endpoint)
            .cache_dir(cache.unwrap_or(home.join("hub")));
        if let Some(token) = token(&home) {
            builder = builder.token(token);
        }
        let (owner, name) = split_id(name);
        Ok(Self { repository: builder.build_sync()?.model(owner, name), endpoint })
    }

    fn cached(&self, file: &str) -> Option<PathBuf> {
        self.repository.download_file().filename(file).local_files_only(true).send().ok()
    }

    fn download(&self, file: &str, replace: bool) -> Result<PathBuf, String> {
        proxy::check(&self.endpoint)?;
        tracing::info!("Downloading {file} of {}", self.repository.repo_path());
        let failed = |error| {
            format!("is no folder, and its {file} could not be downloaded: {}", explained(&error))
        };
        // A download's own first request has no time limit, so this one tries the way.
        self.repository.file_exists().filename(file).send().map_err(failed)?;
        let download =
            || self.repository.download_file().filename(file).force_download(replace).send();
        match download() {
            // `hf_hub` repeats a request that fails, but not one that breaks off.
            Err(HFError::Request { .. }) => download(),
            result => result,
        }
        .map_err(failed)
    }
}

/// The error with its first cause, which tells a refused connection from a bad certificate.
fn explained(error: &dyn std::error::Error) -> String {
    match std::iter::successors(error.source(), |cause| cause.source()).last() {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    }
}

fn token(home: &Path) -> Option<String> {
    if variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_some() {
        return None;
    }
    let file = path_in("HF_TOKEN_PATH").unwrap_or(home.join("token"));
    let token = variable("HF_TOKEN").or_else(|| std::fs::read_to_string(file).ok())?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

fn is_offline() -> bool {
    let value = variable("HF_HUB_OFFLINE").or(variable("TRANSFORMERS_OFFLINE"));
    value.is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

fn path_in(name: &str) -> Option<PathBuf> {
    variable(name).map(|path| expanded(&path))
}

fn expanded(path: &str) -> PathBuf {
    shellexpand::tilde(path).into_owned().into()
}

pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
