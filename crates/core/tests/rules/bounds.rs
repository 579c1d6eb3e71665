//! Each limit on input takes its last good value, and refuses the first bad one.

use reknock_core::attributes::{self, Attributes};
use reknock_core::destination::Guard;
use reknock_core::json::{LazyJson, count_values};
use reknock_core::locator::check_locator;
use reknock_core::retry::RetryPolicy;
use reknock_core::signature::{Custom, Signer, Verifier};
use reknock_core::{Invalid, Span, check, matching};
use serde_json::{Value, from_value, json};

type Check<'a, T> = &'a dyn Fn(T) -> Result<(), Invalid>;

#[track_caller]
fn assert_divides<T: Clone + std::fmt::Debug>(check: Check<T>, good: &[T], bad: &[T]) {
    for value in good {
        assert_eq!(check(value.clone()), Ok(()), "{value:?}");
    }
    for value in bad {
        assert!(check(value.clone()).is_err(), "{value:?}");
    }
}

fn text(length: usize) -> String {
    "a".repeat(length)
}

#[test]
fn keys_names_lines_and_pointers() {
    assert_divides(
        &|it| check::key("f", it),
        &[" ~", &text(256)],
        &["", "é", &text(257)],
    );
    assert_divides(
        &|it| check::name("f", it),
        &["a_.:-9", &text(128)],
        &["", "a b", &text(129)],
    );
    assert_divides(
        &|it| check::header("f", it),
        &["X-a", &text(128)],
        &["", "a:", &text(129)],
    );
    let long_line = "é".repeat(256);
    assert_divides(
        &|it| check::line("f", it),
        &[&long_line],
        &["", "a\n", &text(257)],
    );
    assert_divides(&|it| check::length("f", it, 2), &["ab"], &["abc"]);
    let optional = |it: Option<String>| check::optional(check::key, "f", &it);
    assert_divides(&optional, &[None, Some(text(1))], &[Some(text(0))]);
    assert_divides(
        &|it| check::pointer("f", it),
        &["", "/a~0~1", &"/a".repeat(32), &format!("/{}", text(511))],
        &["a", "/~2", &"/a".repeat(33), &format!("/{}", text(512))],
    );
    assert_divides(
        &|it| check_locator("f", it),
        &["/a", "header:X"],
        &["", "/~", "header:"],
    );

    let seconds = |it| check::seconds("f", Span(it), Span(1), Span(3));
    assert_eq!([1, 3].map(seconds), [Ok(Span(1)), Ok(Span(3))]);
    assert!(seconds(0).is_err() && seconds(4).is_err());
}

/// Names of two characters, of which the first has the only value that is not empty.
fn with_names(count: usize, first_value: Value) -> Value {
    let mut object = Value::from_iter((0..count).map(|it| (format!("{it:02}"), "")));
    object["00"] = first_value;
    object
}

#[test]
fn attributes_and_their_filters() {
    const MOST: usize = 16 << 10;
    let of_size = |bytes| with_names(2, text(bytes - 4).into());
    let read = |it| from_value::<Attributes>(it).unwrap();
    assert_divides(
        &|it| attributes::check(&read(it)),
        &[with_names(64, "".into()), of_size(MOST)],
        &[
            with_names(65, "".into()),
            of_size(MOST + 1),
            json!({"\n": ""}),
        ],
    );
    let for_queue = |it| attributes::check_for_queue(&read(it), Some(20_000));
    assert_divides(&for_queue, &[of_size(40_000)], &[of_size(40_001)]);
    // Each choice counts one byte more.
    assert_divides(
        &|it| attributes::check_filter(&from_value(it).unwrap()),
        &[of_size(MOST - 2), json!({"a": ["b", "c"]})],
        &[of_size(MOST - 1), json!({"a": []}), json!({"": "a"})],
    );
    let channels =
        |it: Vec<&str>| attributes::check_channels(&from_value::<Vec<_>>(json!(it)).unwrap());
    assert_divides(
        &channels,
        &[vec!["a b"; 64]],
        &[vec!["a"; 65], vec!["a,b"], vec![" a"]],
    );

    // A header counts two bytes more, for the comma that would join it to another.
    let kept = |length| {
        let value = text(length);
        attributes::of_headers(&[("one", b"123"), ("two", value.as_bytes())], None).len()
    };
    assert_eq!([kept(MOST - 13), kept(MOST - 12)], [2, 1]);
}

#[test]
fn patterns_and_filters() {
    let patterns = |it: Vec<String>| matching::check_patterns(&it);
    assert_divides(
        &patterns,
        &[vec![text(1); 256]],
        &[vec![text(1); 257], vec![text(0)]],
    );
    let of_size = |bytes: usize| json!({"/a": 1, "/bc": text(bytes - 8)});
    assert_divides(
        &|it| matching::check_filter(&from_value(it).unwrap()),
        &[of_size(16 << 10), json!({"/a": [1]})],
        &[of_size((16 << 10) + 1), json!({"/a": []}), json!({"a": 1})],
    );
}

#[test]
fn retry_policies() {
    assert_divides(
        &|it| {
            from_value::<RetryPolicy>(it)
                .unwrap()
                .check(Span::seconds(60))
        },
        &[
            json!({"schedule": vec![60; 100]}),
            json!({"initial_seconds": 5, "max_seconds": 5, "on_status": [300, 599]}),
        ],
        &[
            json!({"schedule": vec![1; 101]}),
            json!({"schedule": [61]}),
            json!({"schedule": [], "max_attempts": 1}),
            json!({"schedule": [], "initial_seconds": 1}),
            json!({"schedule": [], "factor": 1}),
            json!({"schedule": [], "max_seconds": 1}),
            json!({"initial_seconds": 5, "max_seconds": 4}),
            json!({"on_status": [299]}),
        ],
    );
}

#[test]
fn urls_secrets_and_schemes() {
    assert_divides(
        &|it| Guard::default().check_url(it, "t").map(drop),
        &["https://example.com/"],
        &[
            "https://user@example.com/",
            "https://:password@example.com/",
            "http://example.com/",
        ],
    );
    assert_divides(
        &|it| Signer::parse(it).map(drop),
        &[&text(16)],
        &[&text(15), &text(1025)],
    );
    let public_key = |length| format!("whpk_{}", "A".repeat(length));
    assert_divides(
        &|it: String| Verifier::parse(&it).map(drop),
        &[public_key(43)],
        &[public_key(42)],
    );
    let scheme = |(signed, format)| {
        let custom = Custom {
            header: Some("x"),
            signed: Some(signed),
            format: Some(format),
            ..Custom::default()
        };
        custom.scheme("f", None).map(drop)
    };
    assert_divides(
        &scheme,
        &[("{id}{not a name}{}", "{id}:{signature}")],
        &[
            ("text", "{signature}"),
            ("{body}{a_b}", "{signature}"),
            ("{body}", "{id}"),
            ("{body}", "{id}{signature}"),
        ],
    );
}

#[test]
fn values_in_json_and_fields_in_a_form() {
    let json = br#"{"a": [1, -1, 0.5, true, null, "x"], "payload": [1, 2, 3]}"#;
    assert_eq!(count_values(json, &["payload"], 8), Some(8));
    assert_eq!(count_values(json, &["payload"], 7), None);
    assert_eq!(count_values(json, &[], 100), Some(12));

    let part = "--e\r\ncontent-disposition: form-data; name=a\r\n\r\n1\r\n";
    for (content_type, field, end) in [
        ("application/x-www-form-urlencoded", "a=1&", ""),
        ("multipart/form-data; boundary=e", part, "--e--"),
    ] {
        let is_read = |fields| {
            let body = field.repeat(fields) + end;
            LazyJson::new(body.as_bytes(), Some(content_type))
                .at("/a/0")
                .is_some()
        };
        assert_eq!([is_read(10_000), is_read(10_001)], [true, false]);
    }
}

#[test]
fn a_pointer_is_followed_for_32_steps() {
    for (steps, found) in [(32, Some("7")), (33, None)] {
        let nested = format!("{}7{}", "[".repeat(steps), "]".repeat(steps));
        let json = LazyJson::new(nested.as_bytes(), None);
        assert_eq!(json.at(&"/0".repeat(steps)), found);
    }
}
