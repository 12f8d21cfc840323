//! Synthetic documents on eight everyday subjects, for the demo and for tests.

mod subjects;

use rand::RngExt;
use topicspace_corpus::{Document, Record};
use topicspace_run::{Random, stream};

use subjects::{SUBJECTS, Subject};

/// The share of sentences that stray to a document's second subject.
const DIGRESSIONS: f64 = 0.15;

const SENTENCES: [&str; 10] = [
    "The <person> <verb> the <quality> <thing> near the <place>.",
    "<time> a <person> <verb> the <thing> and the <thing>.",
    "At the <place>, every <person> <verb> some <quality> <thing>.",
    "Without the <thing>, no <person> <verb> the <quality> <thing>.",
    "<time> the <place> was full of <quality> <thing>, and the <person> <verb> more.",
    "Our <person> <verb> the <thing> before the <person> <verb> the <thing>.",
    "The <thing> at the <place> was <quality>, but the <thing> was too <quality>.",
    "One <person> <manner> <verb> the <thing> by the <place>.",
    "<time> they <manner> <verb> the <quality> <thing>.",
    "From the <place> to the <place>, the <person> <verb> the <thing>.",
];
const TIMES: &str = "Yesterday Today Later Meanwhile Eventually Afterwards";
const MANNERS: &str = "quickly slowly quietly carefully proudly finally";

/// The subjects' names, which are the documents' labels.
pub fn subjects() -> impl ExactSizeIterator<Item = &'static str> {
    SUBJECTS.iter().map(|subject| subject.name)
}

/// `count` documents with ids from 1, on each subject in turn. One seed gives one corpus.
pub fn documents(count: usize, seed: u64) -> Vec<Document> {
    let document = |number: usize| {
        let mut random = stream(seed, "demo", &[number as u64]);
        let subject = &SUBJECTS[number % SUBJECTS.len()];
        let digression = &SUBJECTS[random.random_range(0..SUBJECTS.len())];
        let title = fill("The <person> and the <quality> <thing>", subject, &mut random);
        let mut text = format!("{title}.");
        for _ in 0..random.random_range(4..12) {
            let about = if random.random_bool(DIGRESSIONS) { digression } else { subject };
            text.push(' ');
            text.push_str(&fill(
                SENTENCES[random.random_range(0..SENTENCES.len())],
                about,
                &mut random,
            ));
        }
        let id = (number + 1).to_string();
        let label = Some(subject.name.into());
        Document { record: Record { id, title: Some(title), label, split: None }, text }
    };
    (0..count).map(document).collect()
}

fn fill(template: &str, subject: &Subject, random: &mut Random) -> String {
    let piece = |piece| match piece {
        "person" => pick(subject.people, random),
        "verb" => pick(subject.verbs, random),
        "quality" => pick(subject.qualities, random),
        "thing" => pick(subject.things, random),
        "place" => pick(subject.places, random),
        "time" => pick(TIMES, random),
        "manner" => pick(MANNERS, random),
        literal => literal,
    };
    template.split(['<', '>']).map(piece).collect()
}

/// One of the words, the earlier ones more often, as in real text.
fn pick(words: &'static str, random: &mut Random) -> &'static str {
    let words: Vec<_> = words.split(' ').collect();
    words[(random.random::<f64>().powf(1.5) * words.len() as f64) as usize]
}
