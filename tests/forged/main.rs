//! No model file makes the library panic.

mod model_file;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use topicspace::Random;

/// The JSON pointers of a value and its parts. The start of a list stands for the rest.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let parts: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (0..2).map(|key| key.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let below = parts.into_iter().flat_map(|(key, part)| pointers(part, format!("{at}/{key}")));
    below.chain([at.clone()]).collect()
}

#[test]
fn a_description_with_any_value_changed_is_refused_or_harmless() {
    let sound: Value = serde_json::from_slice(&model_file::description()).unwrap();
    let odd = json!([0, 1, -1, 4_000_000_000u32, u64::MAX, 1e300, "", "a b\n", null, true, [], {}]);
    let mut random = Random::seed_from_u64(0);
    let mut loaded = [0, 0];
    for pointer in pointers(&sound, String::new()) {
        for value in odd.as_array().unwrap().sample(&mut random, 4) {
            let mut forged = sound.clone();
            *forged.pointer_mut(&pointer).unwrap() = value.clone();
            println!("{pointer} = {value}");
            loaded[usize::from(model_file::load_and_use(forged.to_string().as_bytes()))] += 1;
        }
    }
    assert!(loaded.iter().all(|&count| count > 20), "{loaded:?}");
}
