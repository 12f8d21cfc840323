//! Headers, quotes, empty rows and columns.

use topicspace_corpus::{Document, Quoting, ReadSettings};

use crate::{documents, ids, read_with, refusal, refusal_with, texts};

#[test]
fn a_cell_that_says_text_does_not_make_its_row_the_header() {
    let body = ReadSettings { text_column: "body".into(), ..ReadSettings::default() };
    for table in [
        "id,type,body\n1,image,cat\n2,text,dog\n",
        "id,type,body\n\n1,text,cat\n\n2,image,dog\n",
        "id,type,body\na,image,\"cat\"\nb,text,dog\n",
        ",type,body\n0,text,cat\n1,image,dog\n",
        "id,type,body\n\na,text,cat\n\nb,image,dog\n",
        "field,type,body\ntitle,text,cat\nlogo,image,dog\n",
        "type;body\ntext;cat\nimage;dog\n",
        "Survey\n\ntype,body\n\ntext,cat\ntext,dog\n",
    ] {
        let message = refusal("a.csv", table);
        assert!(message.contains("\"type\", \"body\"]; name the right one"), "{table}: {message}");
        assert_eq!(texts(read_with("a.csv", table.as_bytes(), &body).unwrap()), ["cat", "dog"]);
    }
    assert!(
        refusal("a.csv", "Call or write?\ncall\ntext\ncall\n").contains("if line 3 is the header")
    );
}

#[test]
fn titles_above_the_header_are_passed_over() {
    for above in ["Survey\n", "Survey,,\n", "Made by,Survey tool\n", "a,b,c\n,,\n", "a,b,c\n\n"] {
        let table = format!("{above}day,who,text\nMay,me,cat\n");
        assert_eq!(documents("a.csv", &table), [Document::new("1", "cat")], "{table}");
    }
}

#[test]
fn a_tsv_that_can_be_read_in_two_ways_names_the_line_and_the_setting() {
    let table = "id\ttext\n1\tfine\n2\t\"Never again\n3\tlost\n4\ta pizza of 12\"\n";
    let message = refusal("a.tsv", table);
    assert!(message.contains("line 3: ") && message.contains("`quoting = \"none\"`"), "{message}");
    assert!(
        refusal("a.tsv", table.replace("lost", "a\tragged row")).contains("`quoting = \"none\"`")
    );
    let read = |quoting| {
        let settings = ReadSettings { quoting: Some(quoting), ..ReadSettings::default() };
        texts(read_with("a.tsv", table.as_bytes(), &settings).unwrap())
    };
    assert_eq!(read(Quoting::None), ["fine", "\"Never again", "lost", "a pizza of 12\""]);
    assert_eq!(read(Quoting::Csv), ["fine", "Never again\n3\tlost\n4\ta pizza of 12"]);
}

#[test]
fn a_tsv_that_can_be_read_in_one_way_needs_no_flag() {
    let cases: [(&str, &[&str]); 5] = [
        ("1\t\"a\n2\tb \"c\" d\n3\t\"e\n4\tf\"\n", &["\"a", "b \"c\" d", "\"e", "f\""]),
        ("1\ta\r\n2\t\"never closed\r\n3\tb", &["a", "\"never closed", "b"]),
        ("1\t\"a \"\"b\"\"\"\n", &["a \"b\""]),
        ("1\t\"a\nb\"\n2\t\"c\nd\te\"\n", &["a\nb", "c\nd\te"]),
        ("1\t\"a\tb\"\n", &["a\tb"]),
    ];
    for (rows, expected) in cases {
        assert_eq!(texts(documents("a.tsv", format!("id\ttext\n{rows}"))), expected);
    }
    assert!(refusal("a.tsv", "id\ttext\n\n1\t\"a\n2\tb\n3\tc\td\n").contains("line 5: 3 fields"));
}

#[test]
fn a_stray_quote_in_a_tsv_may_be_followed_by_more_than_a_documents_limit() {
    let rows = format!("1\t{}\n", "word ".repeat(200_000)).repeat(35);
    assert_eq!(documents("a.tsv", format!("id\ttext\n1\t\"stray\n{rows}")).len(), 36);
}

#[test]
fn without_ids_a_row_of_empty_cells_keeps_its_number() {
    for table in ["label,text\n,a\n,\n\n \n, \n,b\n,\n", "text\na\n\"\"\n\n \nb\n\"\"\n"] {
        let found = documents("a.csv", table);
        assert_eq!(ids(&found), ["1", "2", "3", "4", "5"]);
        assert_eq!(texts(found), ["a", "", "", "b", ""]);
    }
    assert_eq!(ids(&documents("a.csv", "id,text\nx,a\n,\ny,b\n")), ["x", "y"]);
}

#[test]
fn a_whole_number_is_one_class_however_it_is_written() {
    let table = "id,label,text\n1.0,4.0,a\nb,4,a\nc,-4.00,a\nd,4.5,a\ne,v4.0,a\nf,40,a\n";
    let found = documents("a.csv", table);
    let labels = Vec::from_iter(found.iter().filter_map(|it| it.record.label.as_deref()));
    assert_eq!((ids(&found)[0], labels), ("1.0", vec!["4", "4", "-4", "4.5", "v4.0", "40"]));
}

#[test]
fn any_column_can_be_named_and_a_wrong_name_is_an_error() {
    let named = |id: &str| ReadSettings {
        id_column: Some(id.into()),
        title_column: Some("subject".into()),
        label_column: Some("stars".into()),
        ..ReadSettings::default()
    };
    let json =
        "{\"id\":1,\"key\":\"k\",\"text\":\"a\"}\n{\"Subject\":\"S\",\"stars\":5,\"text\":\"b\"}";
    for (name, file) in
        [("a.csv", "id,key,Subject,stars,text\n1,k,,,a\n,,S,5,b"), ("a.jsonl", json)]
    {
        let found = read_with(name, file.as_bytes(), &named("key")).unwrap();
        let fields = [&found[1].record.title, &found[1].record.label].map(Option::as_deref);
        assert_eq!((ids(&found), fields), (vec!["k", "2"], [Some("S"), Some("5")]));
        let message = refusal_with(name, file, &named("kye"));
        assert!(
            message.contains("no \"kye\" column") && message.contains("`id_column`"),
            "{message}"
        );
    }
    assert!(refusal("a.csv", "text,text\na,b").contains("more than one column"));
}

#[test]
fn a_repeated_id_names_both_lines_and_a_way_on() {
    let table = "id,text\n7,a\n8,\"b\nc\"\n7,d\n";
    let unique = ReadSettings { unique_ids: true, ..ReadSettings::default() };
    let message = refusal_with("a.csv", table, &unique);
    for part in ["a.csv, line 5: the id \"7\"", "a.csv, line 2;", "`number_rows = true`"] {
        assert!(message.contains(part), "{message}");
    }
    let numbered = ReadSettings { number_rows: true, ..unique };
    assert_eq!(ids(&read_with("a.csv", table.as_bytes(), &numbered).unwrap()), ["1", "2", "3"]);
}
