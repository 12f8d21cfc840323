//! What can be wrong with chains and what to change, in plain words.

use std::fmt;

/// Something that is wrong with some chains.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    TooFewDraws,
    Stuck { documents: usize },
    Unmixed { r_hat: f64, limit: f64 },
    NearlyMixed { r_hat: f64, limit: f64 },
    FewEffectiveDraws { ess: f64 },
    Divergent { proposals: u64 },
    SlowInTheTails { e_bfmi: f64 },
}

/// What to change.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Remedy {
    LongerChains,
    LongerWalkOrHmc,
    TunedWidthOrHmc,
    TunedWidth,
    SmallerSteps,
    LongerWarmUp,
    Seconds(f64),
    FarMoreTime,
    FarMoreTimeOrHmc,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooFewDraws => {
                write!(f, "under four draws cannot show whether the chains have mixed")
            }
            Self::Stuck { documents: 1 } => write!(f, "a chain never moved in 1 document"),
            Self::Stuck { documents } => write!(f, "a chain never moved in {documents} documents"),
            Self::Unmixed { r_hat, limit } => write!(
                f,
                "the chains have not mixed: R-hat is {r_hat:.2}, and should be under {limit}, so the \
                 means and deviations cannot be trusted"
            ),
            Self::NearlyMixed { r_hat, limit } => write!(
                f,
                "the chains have nearly mixed: R-hat is {r_hat:.2}, and should be under {limit}, so \
                 the means and deviations are rough"
            ),
            Self::FewEffectiveDraws { ess } => {
                write!(f, "the draws are worth only {ess:.0} independent ones")
            }
            Self::Divergent { proposals } => {
                write!(
                    f,
                    "{proposals} of the proposals diverged, so part of the posterior may be missed"
                )
            }
            Self::SlowInTheTails { e_bfmi } => {
                write!(f, "a chain's E-BFMI is {e_bfmi:.2}, so it explores the tails slowly")
            }
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LongerChains => "raise `sampler.warmup` and `sampler.draws`",
            Self::LongerWalkOrHmc => {
                r#"raise `sampler.thin` or `sampler.draws`, or use `sampler.kind = "hmc"`"#
            }
            Self::TunedWidthOrHmc => {
                r#"leave `sampler.width` to be tuned, or use `sampler.kind = "hmc"`"#
            }
            Self::TunedWidth => "leave `sampler.width` to be tuned, as tuned MH does",
            Self::SmallerSteps => "raise `sampler.target_acceptance`",
            Self::LongerWarmUp => "raise `sampler.warmup`, or lower `cstm.scale`",
            Self::Seconds(seconds) => {
                return write!(f, "raise `compare.seconds` to about {seconds}");
            }
            Self::FarMoreTime => "give it far more `compare.seconds`, or fewer `compare.documents`",
            Self::FarMoreTimeOrHmc => "give it far more `compare.seconds`, or use HMC",
        })
    }
}
