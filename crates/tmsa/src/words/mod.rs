//! The autoencoder half (Eq. 4.6 to 4.9).

mod adam;
mod decoder;
mod guide;
mod input;
mod model;
mod settings;
mod spelling;
mod training;

pub use decoder::Decoder;
pub use guide::Guide;
pub use input::Input;
pub use model::{Autoencoder, AutoencoderConfig, Losses};
pub use settings::{AutoencoderSettings, DecoderKind, Guidance, InputKind, Start};
pub use spelling::spelling_rows;
pub(crate) use training::{Trainer, svd_start};
