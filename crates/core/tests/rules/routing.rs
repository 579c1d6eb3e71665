//! Which events a subscriber's filters let through.

use reknock_core::attributes::{self, Attributes};
use reknock_core::json::LazyJson;
use reknock_core::matching;
use serde_json::{from_value, json};

fn attributes() -> Attributes {
    from_value(json!({"x-event": "push", "Region": "eu", "channels": "a, b"})).unwrap()
}

#[test]
fn every_name_of_an_attribute_filter_must_match_and_may_be_written_as_its_header() {
    for (filter, matches) in [
        (json!({}), true),
        (json!({"X-Event": "push", "Region": ["uk", "eu"]}), true),
        (json!({"x-event": "push", "Region": "uk"}), false),
        (json!({"region": "eu"}), false),
        (json!({"absent": ""}), false),
    ] {
        let read = from_value(filter.clone()).unwrap();
        assert_eq!(
            attributes::filter_matches(&read, &attributes()),
            matches,
            "{filter}"
        );
    }
}

#[test]
fn one_shared_channel_is_enough_and_no_channel_means_all() {
    let is_in = |channels: &[&str]| {
        let channels = Vec::from_iter(channels.iter().map(|it| it.to_string()));
        attributes::is_in_a_channel(&channels, &attributes())
    };
    assert!(is_in(&[]) && is_in(&["c", "b"]));
    assert!(!is_in(&["c"]));
}

#[test]
fn the_longest_value_of_a_filter_is_found_with_every_character_escaped() {
    let filter = from_value(json!({"/a": "a".repeat(16_000)})).unwrap();
    let payload = format!(r#"{{"a": "{}"}}"#, r"\u0061".repeat(16_000));
    assert!(matching::filter_matches(
        &filter,
        &LazyJson::new(payload.as_bytes(), None)
    ));
}
