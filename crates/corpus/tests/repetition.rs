//! What only a whole corpus shows: standing text, copies, phrases, languages and the minimum count.

use topicspace_corpus::{Copied, Corpus, Document, Phrase, Terms, TokenSettings, Vocabulary};

const FOOTERS: [&str; 3] = [
    "This message is confidential. If you are not its recipient, destroy it and tell the sender.",
    "Harbour Wire, all rights reserved worldwide",
    "\nSent from mobile",
];

/// Different texts of so many words, out of 300.
fn bodies(count: usize, length: usize) -> Vec<String> {
    let mut state = 1u64;
    let mut word = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        format!("word{}", (state >> 33) % 300)
    };
    (0..count).map(|_| Vec::from_iter((0..length).map(|_| word())).join(" ")).collect()
}

fn documents(texts: &[String]) -> Vec<Result<Document, topicspace_corpus::Error>> {
    texts.iter().enumerate().map(|(id, text)| Ok(Document::new(id.to_string(), text))).collect()
}

fn every_word() -> TokenSettings {
    TokenSettings { min_count: 1, ..TokenSettings::default() }
}

fn build(texts: &[String]) -> Corpus {
    Corpus::build(documents(texts), &every_word()).unwrap()
}

fn dressed(bodies: &[String], dress: impl Fn(usize, &str) -> String) -> Vec<String> {
    bodies.iter().enumerate().map(|(at, body)| dress(at, body)).collect()
}

#[test]
fn standing_text_is_left_out_of_fitted_and_new_documents() {
    // The largest is more than the search looks at.
    for (count, length) in [(60, 4), (300, 80), (4000, 300)] {
        let bodies = bodies(count, length);
        let texts = dressed(&bodies, |at, body| format!("{body} {}", FOOTERS[at % 3]));
        let clean = build(&bodies);
        let mut corpus = build(&texts);
        assert!(corpus.vocabulary() == clean.vocabulary() && corpus.tokens() == clean.tokens());

        let findings = corpus.take_findings();
        assert_eq!(findings.cleaning.documents_with_standing_text, count);
        assert!(findings.cleaning.copies.is_empty());
        let passages = &findings.cleaning.standing_passages;
        assert!(
            passages.iter().any(|it| it.words == ["mobile", "sent"] && it.documents == count / 3)
        );

        let settings = TokenSettings { standing_text: findings.standing_text, ..every_word() };
        let new = [format!("Sender: {}", FOOTERS[0].replace(", ", "\n"))];
        let vocabulary = Vocabulary::new([("sender".into(), 1)]);
        let read = Corpus::with_vocabulary(documents(&new), &settings, vocabulary).unwrap();
        assert_eq!(read.tokens(), [[0]]);
    }
}

#[test]
fn a_template_goes_from_around_its_slots() {
    let bodies = bodies(200, 6);
    let texts = dressed(&bodies, |at, body| match at % 2 {
        0 => format!("Ticket {at} was opened through the support portal at desk {at}. {body}"),
        _ => body.into(),
    });
    assert!(build(&texts).tokens() == build(&bodies).tokens());
    let kept = TokenSettings { strip_standing_text: false, ..every_word() };
    assert!(
        Corpus::build(documents(&texts), &kept).unwrap().vocabulary().number("portal").is_some()
    );
}

#[test]
fn short_notices_and_labels_go_but_their_words_stay_elsewhere() {
    let bodies = bodies(400, 6);
    for form in [
        "{} Subscribe today for unlimited local journalism. {}",
        "{} {} Copyright Northern Courier Media Group #/#/#",
        "{} Article continues after sponsor message. {}",
        "{} {} Sent from my iPhone",
        "{} {}\nKind regards\n#",
        "Customer name: #\nSummary: {}\nDetails: {}",
        "Customer service # said your order was shipped from our depot. {} {}",
    ] {
        let texts = |form: &str| {
            dressed(&bodies[..200], |at, body| {
                let form = match at % 10 {
                    0..5 => form,
                    5 => "{} customer service {}",
                    _ => "{} {}",
                };
                let filled = form.replacen("{}", body, 1).replace("{}", &bodies[200 + at]);
                filled.replace('#', &at.to_string())
            })
        };
        let noisy = build(&texts(form));
        let clean = build(&texts("{} {}"));
        assert!(noisy.vocabulary() == clean.vocabulary(), "{form}");
    }
}

#[test]
fn a_common_phrase_or_a_formula_is_no_standing_text() {
    let bodies = bodies(400, 8);
    let texts = dressed(&bodies[..200], |at, body| match at % 2 {
        0 => {
            format!("{body} filed with the securities and exchange commission {}", bodies[200 + at])
        }
        _ => format!("{body} profit {at} vs loss {} revenue {} vs {}", at + 1, at + 2, at + 3),
    });
    assert_eq!(build(&texts).cleaning().documents_with_standing_text, 0);
}

#[test]
fn exact_and_edited_copies_are_found_and_are_no_standing_text() {
    let mut texts = bodies(100, 60);
    for copy in 0..50 {
        let mut words = Vec::from_iter(texts[7].split(' ').map(String::from));
        words[copy] = format!("edit{copy}");
        texts.push(format!("RT @reader{copy}: {}", words.join(" ")));
    }
    texts.extend(["No idea", "no idea!", "Idea", "", ""].map(String::from));
    let corpus = build(&texts);
    let reposts = (100..150).map(|copy| Copied { copy, original: 7 });
    let expected = Vec::from_iter(reposts.chain([Copied { copy: 151, original: 150 }]));
    assert_eq!(corpus.cleaning().copies, expected);
    assert_eq!(corpus.cleaning().documents_with_standing_text, 0);

    let kept = TokenSettings { merge_copies: false, ..every_word() };
    assert!(Corpus::build(documents(&texts), &kept).unwrap().cleaning().copies.is_empty());
}

#[test]
fn phrases_and_lettered_names_are_found() {
    let bodies = bodies(400, 8);
    let middles = ["customer service", "Mac OS X", "salt, pepper", "bread and butter"];
    let texts = dressed(&bodies[..200], |at, body| {
        format!("{body} {} {}", middles[at % 4], bodies[200 + at])
    });
    let mut corpus = build(&texts);
    let findings = corpus.take_findings();
    let phrases = Vec::from_iter(findings.phrases.iter().map(Phrase::text));
    assert_eq!(phrases, ["customer service", "mac os x"]);
    assert_eq!(findings.phrase_counts.unwrap().words(1), [1]);

    let vocabulary = corpus.vocabulary().clone();
    assert!(vocabulary.number("os x").is_some() && vocabulary.number("os").is_none());
    let again = Corpus::with_vocabulary(documents(&texts), &every_word(), vocabulary).unwrap();
    assert!(again.tokens() == corpus.tokens());
}

#[test]
fn a_ranking_shows_phrases_and_one_form_of_each_word() {
    let words = ["cars", "service", "car", "customer", "services", "engine", "oil"];
    let vocabulary = Vocabulary::from(Vec::from(words.map(|word| (word.to_owned(), 30))));
    let phrases =
        [["customer", "service"], ["engine", "oil"]].map(|it| it.map(String::from).into());
    let shown = |languages: &[String]| {
        let terms = Terms::new(&vocabulary, &phrases, languages);
        Vec::from_iter(terms.of(0..7, |_| 30, [(0, 10), (1, 9)].into_iter()).map(|term| term.text))
    };
    assert_eq!(shown(&["en".into()]), ["cars", "customer service", "engine", "oil"]);
    assert_eq!(shown(&[]), ["cars", "customer service", "car", "services", "engine", "oil"]);
}

#[test]
fn the_languages_that_are_present_lose_their_stop_words() {
    let sentences = [
        "The train to the coast was late again, and the men die of boredom in this war",
        "Der Zug an die Küste war schon wieder zu spät, und wir mussten auf dem Bahnsteig warten",
        "El tren de la costa llegó tarde otra vez y los viajeros tuvieron que esperar en el andén",
    ];
    let settings = TokenSettings { strip_standing_text: false, ..every_word() };
    let corpus = |languages: usize| {
        let texts = Vec::from_iter((0..90).map(|at| format!("{} {at}", sentences[at % languages])));
        Corpus::build(documents(&texts), &settings).unwrap()
    };
    assert_eq!(corpus(1).cleaning().languages, ["en"]);
    assert!(corpus(1).vocabulary().number("war").is_some());
    let mixed = corpus(3);
    assert_eq!(mixed.cleaning().languages, ["en", "de", "es"]);
    assert!(["the", "und", "los"].iter().all(|word| mixed.vocabulary().number(word).is_none()));
}

#[test]
fn the_minimum_count_follows_the_corpus() {
    let min_count = |count| {
        let corpus = Corpus::build(documents(&bodies(count, 6)), &TokenSettings::default());
        corpus.unwrap().cleaning().min_count
    };
    assert_eq!([5, 50, 1000].map(min_count), [1, 2, 5]);
}

#[test]
fn only_a_stock_answers_copies_bring_words_into_the_vocabulary() {
    let mut texts = bodies(1000, 6);
    for _ in 0..9 {
        texts.extend(["Not applicable".into(), format!("{} quokka", texts[0].repeat(2))]);
    }
    let corpus = Corpus::build(documents(&texts), &TokenSettings::default()).unwrap();
    assert!(corpus.vocabulary().number("applicable").is_some());
    assert!(corpus.vocabulary().number("quokka").is_none());
}
