use anyhow::Result;
use serde_json::json;
use topicspace::Backend;

use super::Context;
use crate::print;

pub fn run(context: &Context) -> Result<()> {
    let found = Backend::ALL.map(|backend| match backend.describe() {
        Ok(detail) => (backend.name(), true, detail),
        Err(error) => (backend.name(), false, error.to_string()),
    });
    let json = found
        .iter()
        .map(|(name, ready, detail)| json!({ "name": name, "available": ready, "detail": detail }));
    let rows = found.iter().map(|(name, ready, detail)| {
        [*name, if *ready { "yes" } else { "no" }, detail].map(String::from)
    });
    context.show(Vec::from_iter(json), || print::table(&["backend", "available", "detail"], rows))
}
