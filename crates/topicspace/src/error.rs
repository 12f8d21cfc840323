use std::path::{Path, PathBuf};

/// A result whose error is topicspace's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the file or the setting at fault. A setting stands between
/// backticks, as `key` or `key = value`, so that a front end can put its own name in its place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Corpus(#[from] topicspace_corpus::Error),

    #[error(transparent)]
    Setting(#[from] topicspace_run::InvalidSetting),

    #[error(transparent)]
    Backend(#[from] topicspace_ops::BackendError),

    #[error(transparent)]
    Cbow(topicspace_cbow::Error),

    #[error(transparent)]
    Encoder(topicspace_encoder::Error),

    #[error(transparent)]
    Classifier(topicspace_classify::Error),

    #[error(transparent)]
    NoGradient(#[from] topicspace_mcmc::NoGradient),

    #[error("the run was cancelled")]
    Cancelled,

    #[error("the {module} does not fit this model: {problem}")]
    OtherModule { module: &'static str, problem: String },

    #[error(
        "the pre-trained vectors cover only {percent:.1}% of the tokens; check their language and letter case"
    )]
    Uncovered { percent: f64 },

    #[error(
        "{} is of a fit with another {changed}; undo that change, or leave out `must_match` to start anew",
        path.display()
    )]
    OtherFit { path: PathBuf, changed: String },

    #[error("{origin}: {problem}")]
    Config { origin: String, problem: String },

    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },

    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },

    #[error("{} is an input; choose another name for the output", path.display())]
    ReplacesInput { path: PathBuf },

    #[error(
        "{} exists and is not {kind}; choose another name for the output, or remove it",
        path.display()
    )]
    ReplacesOther { path: PathBuf, kind: crate::OutputKind },

    #[error("{} is not a topicspace model", path.display())]
    NotAModel { path: PathBuf },

    #[error("{} is a topicspace {is}, not a {wanted}", path.display())]
    OtherKind { path: PathBuf, is: &'static str, wanted: &'static str },

    #[error("{} is damaged: {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },

    #[error(
        "{} has format version {version}, and this topicspace reads up to {}; upgrade topicspace",
        path.display(),
        crate::FORMAT_VERSION
    )]
    NewerFormat { path: PathBuf, version: u32 },

    #[error(
        "a table of {rows} by {columns} numbers is past this GPU's limit of {most} in one buffer; \
         lower `dim` or `topics.count`, fit a sample, or use `backend = \"cpu\"`"
    )]
    PastDevice { rows: usize, columns: usize, most: usize },

    #[error("the fit gave {what} that are not finite; {advice}")]
    NotFinite { what: &'static str, advice: &'static str },

    #[error("no document has the id {id:?}; the nearest ids are {near:?}")]
    UnknownDocument { id: String, near: Vec<String> },

    #[error("{word:?} is not in the vocabulary: {reason}; the nearest spellings are {near:?}")]
    UnknownWord { word: String, reason: topicspace_corpus::Absence, near: Vec<String> },

    #[error("{0} has no word that the model knows")]
    NoKnownWord(String),

    #[error(
        "no token of a known word is held out; give text in the model's vocabulary, or a larger `holdout`"
    )]
    NothingHeldOut,

    #[error(
        "the held-out text is the text that the model was fitted on; fit with `holdout` instead"
    )]
    NotHeldOut,

    #[error("cannot make the page: {0}")]
    Page(topicspace_report::Error),

    #[error("the model has no {0}")]
    NotFitted(&'static str),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |cause| Self::Write { path: path.into(), cause }
    }
}

impl From<topicspace_run::Cancelled> for Error {
    fn from(_: topicspace_run::Cancelled) -> Self {
        Self::Cancelled
    }
}

// A cause that any stage can have is one variant here, whichever stage met it.

impl From<topicspace_cbow::Error> for Error {
    fn from(error: topicspace_cbow::Error) -> Self {
        match error {
            topicspace_cbow::Error::Cancelled(_) => Self::Cancelled,
            other => Self::Cbow(other),
        }
    }
}

impl From<topicspace_classify::Error> for Error {
    fn from(error: topicspace_classify::Error) -> Self {
        match error {
            topicspace_classify::Error::Corpus(error) => Self::Corpus(error),
            topicspace_classify::Error::Cancelled(_) => Self::Cancelled,
            other => Self::Classifier(other),
        }
    }
}

impl From<topicspace_cstm::Error> for Error {
    fn from(error: topicspace_cstm::Error) -> Self {
        match error {
            topicspace_cstm::Error::Setting(error) => Self::Setting(error),
            topicspace_cstm::Error::NoGradient(error) => Self::NoGradient(error),
            topicspace_cstm::Error::Cancelled(_) => Self::Cancelled,
        }
    }
}

impl From<topicspace_encoder::Error> for Error {
    fn from(error: topicspace_encoder::Error) -> Self {
        match error {
            topicspace_encoder::Error::Cancelled(_) => Self::Cancelled,
            other => Self::Encoder(other),
        }
    }
}

impl From<topicspace_tmsa::Error> for Error {
    fn from(error: topicspace_tmsa::Error) -> Self {
        match error {
            topicspace_tmsa::Error::Setting(error) => Self::Setting(error),
            topicspace_tmsa::Error::Cancelled(_) => Self::Cancelled,
        }
    }
}
