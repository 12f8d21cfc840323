//! From text to words.

use topicspace_corpus::{Corpus, Counts, Document, Error, TokenSettings, Tokenizer};

fn every_word() -> TokenSettings {
    TokenSettings { min_count: 1, ..TokenSettings::default() }
}

fn build(texts: &[&str], settings: &TokenSettings) -> Result<Corpus, Error> {
    let documents =
        texts.iter().enumerate().map(|(id, text)| Ok(Document::new(id.to_string(), *text)));
    Corpus::build(documents, settings)
}

fn words(text: &str, settings: &TokenSettings) -> Vec<String> {
    let corpus = build(&[text], settings).unwrap();
    corpus.tokens()[0].iter().map(|&word| corpus.vocabulary().word(word as usize).into()).collect()
}

#[test]
fn defaults_fold_case_and_drop_stop_words_numbers_and_punctuation() {
    let text = "The _Cat_ didn't eat 42 MP3 ﬁles, x!";
    assert_eq!(words(text, &every_word()), ["cat", "eat", "mp3", "files"]);
}

#[test]
fn each_rule_can_be_changed() {
    let text = "The Cat und der Hund Hund";
    let cased = TokenSettings { lowercase: false, ..every_word() };
    assert_eq!(words(text, &cased), ["Cat", "und", "der", "Hund", "Hund"]);
    let german = TokenSettings { language: "de".into(), ..every_word() };
    assert_eq!(words(text, &german), ["the", "cat", "hund", "hund"]);
    let own = TokenSettings { stop_words: Some(vec!["HUND".into()]), ..every_word() };
    assert_eq!(words(text, &own), ["the", "cat", "und", "der"]);
    assert_eq!(words(text, &TokenSettings { min_count: 2, ..every_word() }), ["hund", "hund"]);
    let unknown = TokenSettings { language: "xx".into(), ..every_word() };
    assert!(matches!(build(&[text], &unknown), Err(Error::UnknownLanguage(_))));
}

#[test]
fn pretokenized_text_keeps_every_token() {
    let settings = TokenSettings { pretokenized: true, ..TokenSettings::default() };
    assert_eq!(words("The  a\t42 _x, ", &settings), ["The", "a", "42", "_x,"]);
}

#[test]
fn composed_and_decomposed_accents_are_one_word_in_text_and_queries() {
    assert_eq!(words("donn\u{e9}es Donne\u{301}es", &every_word()), ["données", "données"]);
    assert_eq!(Tokenizer::new(&every_word()).unwrap().normalize("DONNE\u{301}ES"), "données");
}

#[test]
fn words_of_other_scripts_stay_whole() {
    assert_eq!(words("தமிழ் மொழி", &every_word()), ["தமிழ்", "மொழி"]);
    assert_eq!(words("猫 犬 東京", &every_word()), ["猫", "犬", "東京"]);
}

#[test]
fn text_without_spaces_is_refused() {
    let error =
        build(&["吾輩は猫である名前はまだ無い。どこで生れたかとんと見当がつかぬ。"], &every_word());
    assert!(matches!(error, Err(Error::Unsegmented { .. })));
    let headlines = build(&["央行宣布下调利率", "股市大涨，投资者信心回升"], &every_word());
    assert!(matches!(headlines, Err(Error::Unsegmented { .. })));
    let quoted = format!("{} 吾輩は猫である", "mostly english ".repeat(50));
    assert_eq!(build(&[&quoted], &every_word()).unwrap().vocabulary().len(), 2);
}

#[test]
fn a_token_past_the_limit_is_refused() {
    let error = build(&[&"a".repeat(70_000)], &every_word()).unwrap_err();
    assert!(error.to_string().contains("limit of 65536"), "{error}");
}

#[test]
#[ignore = "needs mecab-ipadic"]
fn japanese_is_segmented_as_mecab_does_it() {
    let japanese = TokenSettings { language: "ja".into(), ..every_word() }.loaded().unwrap();
    let all = TokenSettings { stop_words: Some(Vec::new()), ..japanese.clone() };
    let plums = ["すもも", "も", "もも", "も", "もも", "の", "うち"];
    assert_eq!(words("すもももももももものうち", &all), plums);
    assert_eq!(
        words("猫は東京でＰＣとﾃﾚﾋﾞを買った。", &japanese),
        ["猫", "東京", "pc", "テレビ", "買っ"]
    );
}

#[test]
fn the_vocabulary_is_ordered_by_count_and_then_by_word() {
    for texts in [["pear fig", "fig apple kiwi"], ["kiwi apple fig", "fig pear"]] {
        let corpus = build(&texts, &every_word()).unwrap();
        assert_eq!(Vec::from_iter(corpus.vocabulary().words()), ["fig", "apple", "kiwi", "pear"]);
    }
}

#[test]
fn documents_keep_their_order_across_chunks() {
    let texts: Vec<_> = (0..300).map(|n| format!("word{n} ").repeat(2000)).collect();
    let corpus = build(&Vec::from_iter(texts.iter().map(String::as_str)), &every_word()).unwrap();
    for (n, tokens) in corpus.tokens().iter().enumerate() {
        assert_eq!(
            tokens,
            &[corpus.vocabulary().number(&format!("word{n}")).unwrap() as u32; 2000]
        );
        assert_eq!(corpus.records()[n].id, n.to_string());
    }
}

#[test]
fn corpora_without_words_name_the_setting() {
    let settings = TokenSettings { min_count: 5, ..TokenSettings::default() };
    let message = |text| build(&[text], &settings).unwrap_err().to_string();
    assert!(message("two words").contains("`tokens.min_count`"));
    assert!(message("the of and").contains("`tokens.stop_words = []`"));
}

#[test]
fn ids_must_be_unique_and_on_one_line() {
    let with_ids =
        |ids: [&str; 2]| Corpus::build(ids.map(|id| Ok(Document::new(id, "cat"))), &every_word());
    assert!(matches!(with_ids(["a", "a"]), Err(Error::DuplicateId(_))));
    assert!(matches!(with_ids(["a", "b\nc"]), Err(Error::Document { .. })));
}

#[test]
fn counts_are_sorted_rows_and_bad_parts_are_refused() {
    let counts = Counts::of(&[vec![3, 1, 3], vec![], vec![0]]);
    assert_eq!(counts.parts(), (&[0, 2, 2, 3][..], &[1, 3, 0][..], &[1, 2, 1][..]));
    let rebuild = |offsets: &[usize], size| {
        Counts::from_parts(offsets.into(), vec![1, 3, 0], vec![1, 2, 1], size)
    };
    assert_eq!(rebuild(&[0, 2, 2, 3], 4), Some(counts));
    assert_eq!(
        [rebuild(&[0, 2, 2, 3], 3), rebuild(&[0, 3], 4), rebuild(&[0, 9, 3], 4)],
        [None, None, None]
    );
}

#[test]
fn cooccurrences_are_weighed_by_distance_and_stay_within_a_document() {
    let documents = [Document::new("1", "a b a c"), Document::new("2", "b a")];
    let settings = TokenSettings { pretokenized: true, ..TokenSettings::default() };
    let corpus = Corpus::build(documents.map(Ok), &settings).unwrap();
    let all =
        [vec![(0, 1.0), (1, 3.0), (2, 1.0)], vec![(0, 3.0), (2, 0.5)], vec![(0, 1.0), (1, 0.5)]];
    assert_eq!(corpus.cooccurrences(&[1.0, 0.5], 3), all);
    assert_eq!(corpus.cooccurrences(&[1.0], 1), [vec![], vec![(0, 3.0)], vec![(0, 1.0)]]);
}

#[test]
fn turkish_capitals_fold_to_their_own_letters_and_numbers_can_be_kept() {
    let settings = TokenSettings {
        language: "tr".into(),
        numbers: true,
        min_count: 1,
        ..TokenSettings::default()
    };
    let document = Document::new("1", "İçin İstanbul istanbul IRMAK ırmak 1453");
    let corpus = Corpus::build([Ok(document)], &settings).unwrap();
    assert_eq!(Vec::from_iter(corpus.vocabulary().words()), ["istanbul", "ırmak", "1453"]);
}

#[test]
fn a_dictionarys_words_are_normalised_as_the_text_is() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("words.csv", "Ｘ線,0,0,1,名詞,一般\nｉｔ,0,0,1,名詞,一般\nｅｍ,0,0,1,名詞,一般\n"),
        ("matrix.def", "1 1\n0 0 0\n"),
        (
            "char.def",
            "DEFAULT 0 1 0\nSPACE 0 1 0\nALPHA 1 1 0\n0x0020 SPACE\n0x0041..0x007A ALPHA\n",
        ),
        ("unk.def", "DEFAULT,0,0,99,記号\nSPACE,0,0,99,記号\nALPHA,0,0,99,名詞\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    for (lowercase, expected) in [(true, "x線"), (false, "X線")] {
        let dictionary = Some(folder.path().into());
        let settings =
            TokenSettings { dictionary, lowercase, min_count: 1, ..TokenSettings::default() };
        let corpus = build(&["Ｘ線 X線 item"], &settings).unwrap();
        assert_eq!(Vec::from_iter(corpus.vocabulary().words()), [expected, "item"]);
        assert_eq!(corpus.tokens(), [[0, 0, 1]]);
    }
}
