//! Fetching a model's files from the Hugging Face Hub, once.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

/// The path of one of a model's files, which is downloaded if the model is not a folder.
pub(crate) fn locate(model: &str, file: &str) -> Result<PathBuf, String> {
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(file));
    }
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if model.split('/').count() > 2 || !model.split('/').all(is_plain) {
        return Err(
            "is no folder, and no name such as sentence-transformers/all-MiniLM-L6-v2".into()
        );
    }
    let home = variable("HF_HOME").map(PathBuf::from);
    let home = home.or(env::home_dir().map(|home| home.join(".cache/huggingface")));
    let path =
        home.ok_or("set HF_HOME to a folder for it")?.join("topicspace").join(model).join(file);
    if !path.exists() {
        tracing::info!("Downloading {file} of {model}");
        download(&format!("{model}/resolve/main/{file}"), &path).map_err(|error| {
            format!("is no folder, and its {file} could not be downloaded: {error}")
        })?;
    }
    Ok(path)
}

fn download(address: &str, path: &Path) -> Result<(), Box<dyn Error>> {
    let hub = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let agent = (ureq::Agent::config_builder())
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .timeout_recv_body(Some(Duration::from_secs(3 * 3600)))
        .build()
        .new_agent();
    let mut request = agent.get(format!("{}/{address}", hub.trim_end_matches('/')));
    if let Some(token) = variable("HF_TOKEN") {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let body = request.call()?.into_body();
    if body.mime_type() == Some("text/html") {
        return Err("the answer was a web page, such as a proxy's".into());
    }
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    std::io::copy(&mut body.into_reader(), &mut file)?;
    file.persist(path)?;
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
