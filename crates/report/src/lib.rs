//! Self-contained HTML pages from plain data. They load nothing from the network.
//!
//! Values are escaped wherever they are written, so users' text stays text.

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;

pub use minijinja::Error;

const TEMPLATES: [(&str, &str); 10] = [
    ("page.html", include_str!("../templates/page.html")),
    ("page.css", include_str!("../templates/page.css")),
    ("page.js", include_str!("../templates/page.js")),
    ("compare.html", include_str!("../templates/compare.html")),
    ("compare.css", include_str!("../templates/compare.css")),
    ("compare.js", include_str!("../templates/compare.js")),
    ("model.html", include_str!("../templates/model.html")),
    ("model.css", include_str!("../templates/model.css")),
    ("map.js", include_str!("../templates/map.js")),
    ("model.js", include_str!("../templates/model.js")),
];

/// The page of a comparison of samplers, from data in the shape of `compare.json`.
pub fn comparison(data: &impl Serialize) -> Result<String, Error> {
    render("compare.html", data)
}

/// The page of a fitted model: its topics, a map of its words and documents, and how it was trained.
pub fn model(data: &impl Serialize) -> Result<String, Error> {
    render("model.html", data)
}

fn render(page: &str, data: &impl Serialize) -> Result<String, Error> {
    let mut templates = Environment::new();
    TEMPLATES.into_iter().try_for_each(|(name, source)| templates.add_template(name, source))?;
    templates.add_filter("thousands", thousands);
    // The first script is Plotly. The second, for TeX, would only add megabytes.
    let scripts = plotly::Plot::offline_js_sources();
    let plotly = Value::from_safe_string(scripts.split_inclusive("</script>").take(1).collect());
    templates.get_template(page)?.render(context! { plotly, data => Serde(data) })
}

fn thousands(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        rest => format!("{},{:03}", thousands(rest), number % 1000),
    }
}
