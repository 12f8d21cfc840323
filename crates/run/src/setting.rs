use std::fmt::Display;
use std::ops::RangeInclusive;

/// A setting whose value cannot work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` {problem}")]
pub struct InvalidSetting {
    /// The setting's key.
    pub name: &'static str,
    /// What is wrong with it.
    pub problem: String,
}

/// Requires a setting to be unset or within a range. NaN is in no range.
pub fn check<T: PartialOrd + Display>(
    name: &'static str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<(), InvalidSetting> {
    match value.into() {
        Some(value) if !range.contains(&value) => {
            let problem = format!("must be from {} to {}, not {value}", range.start(), range.end());
            Err(InvalidSetting { name, problem })
        }
        _ => Ok(()),
    }
}
