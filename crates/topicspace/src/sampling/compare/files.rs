//! A comparison's folder.

use std::path::Path;

use serde::Deserialize;

use crate::export::write_npy;
use crate::{CompareSettings, Comparison, Error, Outcome, OutputFolder, OutputKind, Result};

const FIGURES: &str = "compare.json";

impl CompareSettings {
    /// Refuses, before any work, a folder in which the comparison could not be saved.
    pub fn check_folder(
        &self,
        folder: impl AsRef<Path>,
        inputs: &[impl AsRef<Path>],
    ) -> Result<()> {
        self.validate()?;
        let draws = Vec::from_iter(self.samplers.iter().map(|sampler| draws_file(sampler.name())));
        let mut files = vec![(FIGURES, OutputKind::Results), (Comparison::PAGE, OutputKind::Page)];
        files.extend(draws.iter().map(|name| (name.as_str(), OutputKind::Array)));
        OutputFolder::check(&folder, &files, inputs)?;
        let mut uncommitted = OutputFolder::new(&folder)?;
        let outdated = earlier_draws(&folder.as_ref().join(FIGURES));
        outdated.iter().try_for_each(|file| uncommitted.remove(file, OutputKind::Array))
    }
}

impl Comparison {
    /// The name of the page in the folder.
    pub const PAGE: &str = "compare.html";

    /// Writes the figures, the page and each sampler's draws into a folder, all or none. The draws
    /// of an earlier comparison there are removed.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let html = topicspace_report::comparison(self).map_err(Error::Page)?;
        let mut outdated = earlier_draws(&folder.as_ref().join(FIGURES));
        let mut folder = OutputFolder::new(folder)?;
        folder.write(FIGURES, OutputKind::Results, |out| Ok(serde_json::to_writer(out, self)?))?;
        folder.write(Self::PAGE, OutputKind::Page, |out| out.write_all(html.as_bytes()))?;
        for Outcome { name, draws, .. } in &self.samplers {
            let file = draws_file(name);
            folder.write(&file, OutputKind::Array, |out| {
                write_npy(out, &draws.shape, &draws.values)
            })?;
            outdated.retain(|earlier| *earlier != file);
        }
        outdated.iter().try_for_each(|file| folder.remove(file, OutputKind::Array))?;
        folder.commit()
    }
}

/// A name's letters and digits in lower case, with hyphens between its words.
pub(super) fn file_stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_lowercase()
}

fn draws_file(name: &str) -> String {
    file_stem(name) + ".npy"
}

fn earlier_draws(figures: &Path) -> Vec<String> {
    #[derive(Deserialize)]
    struct Earlier {
        samplers: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let is_ours = OutputKind::of(figures) == Some(OutputKind::Results);
    let bytes = is_ours.then(|| std::fs::read(figures).ok()).flatten();
    let earlier = bytes.and_then(|bytes| serde_json::from_slice::<Earlier>(&bytes).ok());
    earlier.iter().flat_map(|it| &it.samplers).map(|it| draws_file(&it.name)).collect()
}
