//! The library's messages name settings. Here they get the names of their flags.

/// A setting as the library writes it, and its flag.
const FLAGS: &[(&str, &str)] = &[
    ("autoencoder.epochs", "--epochs"),
    ("autoencoder.learning_rate", "--learning-rate"),
    ("autoencoder.window", "--window"),
    ("backend", "--backend"),
    ("cbow.epochs", "--epochs"),
    ("cbow.learning_rate", "--learning-rate"),
    ("cbow.negative", "--negative"),
    ("cbow.window", "--window"),
    ("chains", "--chains"),
    ("compare.chains", "--chains"),
    ("compare.documents", "--documents"),
    ("compare.holdout", "--holdout"),
    ("compare.samplers", "--samplers"),
    ("compare.seconds", "--seconds"),
    ("compare.target", "--target"),
    ("cstm.enabled = false", "--no-cstm"),
    ("dim", "--dim"),
    ("encoding", "--encoding"),
    ("epochs", "--epochs"),
    ("format", "--format"),
    ("holdout", "--holdout"),
    ("id_column", "--id-column"),
    ("label_column", "--label-column"),
    ("learning_rate", "--learning-rate"),
    ("must_match", "--resume"),
    ("negative", "--negative"),
    ("number_rows = true", "--number-rows"),
    ("quoting", "--quoting"),
    ("sampler.draws", "--draws"),
    ("sampler.kind", "--sampler"),
    ("sampler.path_length", "--path-length"),
    ("sampler.steps", "--steps"),
    ("sampler.target_acceptance", "--target-acceptance"),
    ("sampler.thin", "--thin"),
    ("sampler.warmup", "--warmup"),
    ("seed", "--seed"),
    ("sheet", "--sheet"),
    ("text_column", "--text-column"),
    ("title_column", "--title-column"),
    ("tokens.dictionary", "--dictionary"),
    ("tokens.language", "--language"),
    ("tokens.min_count", "--min-count"),
    ("tokens.stop_words = []", "--keep-stop-words"),
    ("tokens.tokenizer", "--tokenizer"),
    ("topics.count", "--topics"),
    ("words", "--words"),
];

/// Puts its flag in the place of each setting that stands between backticks.
pub fn with_flags(message: &str) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once('`') {
        text += before;
        match after
            .split_once('`')
            .and_then(|(setting, after)| Some((setting, flag_of(setting)?, after)))
        {
            Some((setting, flag, after)) => {
                // A message that opens with a table's key may be about a config file.
                let is_subject = text.is_empty() && setting.contains('.');
                text += &if is_subject { format!("{setting} ({flag})") } else { flag };
                rest = after;
            }
            None => {
                text.push('`');
                rest = after;
            }
        }
    }
    text + rest
}

/// The flag of `key` or of `key = value`.
fn flag_of(setting: &str) -> Option<String> {
    let find = |key| FLAGS.iter().find(|&&(other, _)| other == key).map(|&(_, flag)| flag);
    find(setting).map(String::from).or_else(|| {
        let (key, value) = setting.split_once(" = ")?;
        Some(format!("{} {}", find(key)?, value.trim_matches('"')))
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn settings_become_flags_and_other_text_stays() {
        let cases = [
            ("`sampler.steps` must be 1", "sampler.steps (--steps) must be 1"),
            (
                r#"use `words = "cbow"`, not `cstm.enabled = false`"#,
                "use --words cbow, not --no-cstm",
            ),
            ("a`b.csv: lower `cstm.scale` or `dim`", "a`b.csv: lower `cstm.scale` or --dim"),
        ];
        cases.into_iter().for_each(|(message, shown)| assert_eq!(with_flags(message), shown));
    }

    #[test]
    fn every_flag_exists() {
        let cli = crate::Cli::command();
        let arguments =
            cli.get_subcommands().flat_map(|it| it.get_arguments()).chain(cli.get_arguments());
        let flags = Vec::from_iter(arguments.filter_map(|it| it.get_long()));
        FLAGS.iter().for_each(|(_, flag)| assert!(flags.contains(&&flag[2..]), "{flag}"));
    }
}
