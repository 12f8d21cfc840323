//! What is a word in text as people have it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use topicspace_corpus::{Absence, Corpus, Document, Error, TokenSettings, Tokenizer};

fn every_word() -> TokenSettings {
    TokenSettings { min_count: 1, ..TokenSettings::default() }
}

fn build(text: &str, settings: &TokenSettings) -> Result<Corpus, Error> {
    Corpus::build([Ok(Document::new("1", text))], settings)
}

fn words_under(text: &str, settings: &TokenSettings) -> String {
    let corpus = build(text, settings).unwrap();
    let words = corpus.tokens()[0].iter().map(|&word| corpus.vocabulary().word(word as usize));
    Vec::from_iter(words).join(" ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, words) in cases {
        assert_eq!(words_under(text, &every_word()), *words, "{text:?}");
    }
}

#[test]
fn html_is_left_out() {
    check(&[
        ("<div class=\"post\"><p>soup</p><P>bread<br/>rice</div>", "soup bread rice"),
        ("<b>S</b>oup&nbsp;&amp; caf&eacute; &#8217;<a href='a>b'>bread</a>", "soup café bread"),
        ("soup<script>if (a<b) alert('<p>')</script><style>p { color: red }</style>", "soup"),
        ("<!DOCTYPE html><?xml version=\"1.0\"?><!-- a <b>note</b> -->soup<!--> rice", "soup rice"),
        ("<script async>var x</script><td nowrap><![CDATA[soup]]><![endif]>", "soup"),
        ("quot;soup quot; amp; lamp; <img class=\"wide\" sty", "soup lamp"),
        ("<review><o:p>soup</o:p></review>", "soup"),
        ("&lt;p class=&quot;lead&quot;&gt;soup &amp;amp; rice&lt;/p&gt;", "soup rice"),
    ]);
}

#[test]
fn brackets_of_code_and_mathematics_stay_text() {
    check(&[
        ("left < right, vector<int> map<key, value>", "left right vector int map key value"),
        ("low<b and high>top <p>soup</p>", "low high top soup"),
        ("size<limit holds <i>always</i>", "size limit holds always"),
        ("<p>vector&lt;int&gt;</p> ACME <ACM>", "vector int acme acm"),
        ("the <script> element runs code", "script element runs code"),
    ]);
}

#[test]
fn links_addresses_and_handles_are_left_out() {
    check(&[
        ("soup https://example.org/a_b?c=d&amp;e=f, (www.example.org) rice", "soup rice"),
        ("soup example.org/menu pic.example.com/Ab3 ada@example.org rice", "soup rice"),
        ("RT @ada: soup mailto:ada@example.org https:/…", "soup"),
        (".@chef_7 @ada.example.social: #soup @ noon", "soup noon"),
        ("[soup](../recipes/one.md) ![rice](img.png \"title\")", "soup rice"),
        (
            "handlers[0](event) node.js/express salt/pepper",
            "handlers event node.js express salt pepper",
        ),
        ("東京https://example.org/a大阪", "東京 大阪"),
    ]);
    let corpus = build("<p>soup @ada ada@example.org http://example.org", &every_word()).unwrap();
    let markup = corpus.cleaning().markup;
    assert_eq!([markup.tags, markup.handles, markup.addresses, markup.links], [1; 4]);
}

#[test]
fn of_a_mail_header_only_the_subject_stays() {
    check(&[
        (
            "From: Ada <ada@example.org>\r\nSubject: RE: Fwd: lentil\r\n soup\r\nOdd: thing\r\n\r\nrice",
            "lentil soup rice",
        ),
        ("From: Ada\nSubject: soup\nWarning: hot\nrice", "soup warning hot rice"),
        ("From: Ada\nSubject: soup\nX-Mailer: Pine\n    rice", "soup rice"),
        ("rice\n> From: Ada\n> Subject: soup\n>\n> hot", "rice soup hot"),
        ("*Von:* Ada\n*An:* Bo;\nCy\n*Betreff:* AW: Suppe\n\nReis", "suppe reis"),
        ("From: ada@example.org Sent: Monday Subject: =?UTF-8?B?c291cA==?= rice", "rice"),
        ("On Monday, Ada <ada@example.org> wrote: soup", "soup"),
        (
            "Subject: acids\nDate: Monday\nSummary: sour\n\n",
            "subject acids date monday summary sour",
        ),
        ("From: London\nTo: Paris\n\nlate train", "london paris late train"),
    ]);
}

#[test]
fn names_stay_whole() {
    check(&[
        ("C++, C#. (.NET) ASP.NET C++11", "c++ c# .net asp.net c++"),
        (
            "F-16 IL‑6 COVID–19 SARS-CoV-2 node.js AT&T",
            "f-16 il-6 covid-19 sars cov-2 node.js at&t",
        ),
        ("e-mail U.S. Objective-C top-up rent-a-car e.g.", "e-mail u.s objective-c top rent car"),
        ("soup.Rice 1-2 salt+pepper", "soup rice salt pepper"),
        ("O’Brien's can’t weʼve l'homme", "o'brien homme"),
    ]);
}

#[test]
fn decorations_split_and_multiply_no_word() {
    check(&[
        ("mort\u{ad}gage Acme™ Acme® İstanbul", "mortgage acme acme istanbul"),
        ("❤\u{fe0f}bank ℹ\u{fe0f}bank 1\u{fe0f}\u{20e3}bank 👨\u{200d}bank", "bank bank bank bank"),
        ("كِتَاب كتـــاب", "كتاب كتاب"),
    ]);
}

#[test]
fn each_step_has_a_setting() {
    let text = "<div>COVID-19</div>";
    let with_markup = TokenSettings { strip_markup: false, ..every_word() };
    assert_eq!(words_under(text, &with_markup), "div covid-19 div");
    assert_eq!(words_under(text, &TokenSettings { whole_names: false, ..every_word() }), "covid");
    let rare = TokenSettings { pretokenized: true, min_count: 2, ..every_word() };
    assert_eq!(words_under("<p> The <p> the", &rare), "<p> <p>");
}

#[test]
fn own_stop_words_go_through_the_tokenizer() {
    let extra_stop_words = ["E-Mail", "well-known", "Amazon.com"].map(String::from).into();
    let settings = TokenSettings { extra_stop_words, ..every_word() };
    let text = "the well-known e-mail of amazon.com, by mail";
    assert_eq!(words_under(text, &settings), "mail");
    let alone = TokenSettings { stop_words: Some(Vec::new()), ..settings };
    assert_eq!(words_under(text, &alone), "the of by mail");
}

#[test]
fn several_languages_can_be_named_and_greek_matches_with_accents() {
    let settings = TokenSettings { language: "en, de-AT,el".into(), ..every_word() };
    assert_eq!(words_under("the Hund und είναι από της στις θάλασσα", &settings), "hund θάλασσα");
}

#[test]
fn a_query_is_read_as_the_corpus_was() {
    let corpus = build("C++ soup", &every_word()).unwrap();
    let tokenizer = Tokenizer::new(&every_word()).unwrap();
    let rare = Absence::Rare { min_count: 1, is_cleaned: false };
    for (query, expected) in [
        ("c++", Ok(0)),
        (" #So\u{ad}up! ", Ok(1)),
        ("soup’s", Ok(1)),
        ("rice", Err(rare)),
        ("The", Err(Absence::StopWord)),
        ("42", Err(Absence::NoWord)),
        ("@soup", Err(Absence::Markup)),
        ("hot soup", Err(Absence::SeveralWords)),
    ] {
        assert_eq!(
            tokenizer.look_up(query, corpus.vocabulary(), corpus.cleaning()).unwrap(),
            expected,
            "{query}"
        );
    }
}

const PIECES: &[&str] = &[
    "<", ">", "</", "<!--", "-->", "<?xml", "<![", "RT ", "mailto:", "On ", " wrote:", "=?", "?=",
    "*", ":", "img", "script", "p", "b", "=", "\"", "&", "amp;", "lt;", "#", "](", ")", "@",
    "http://", "www.", ".", "net", "/", "-", "+", "'", "_", "\n", "\r", " ", "\0", "From:",
    "Subject:", "Re:", "soup", "é", "猫", "İ", "\u{200d}", "™", "6", "x",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_reads_the_same_when_it_is_new(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
    ) {
        let document = Document::new("1", format!("bread\n{}", pieces.concat()));
        let Ok(corpus) = build(&document.text, &every_word()) else { return Ok(()) };
        let tokenizer = Tokenizer::new(&every_word()).unwrap();
        let words = tokenizer.known_words(&document, corpus.vocabulary()).unwrap();
        prop_assert_eq!(&words, &corpus.tokens()[0]);
    }
}
