//! Forms, locators and signature schemes that users describe themselves.

use std::collections::BTreeMap;

use proptest::prelude::*;
use reknock_core::json::LazyJson;
use reknock_core::locator::{Locators, check_locator};
use reknock_core::preset::Preset;
use reknock_core::request::{Place, Request};
use reknock_core::signature::{Custom, verify};
use reknock_core::{Span, check};

use crate::{START, seeded};

const URL_ENCODED: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data; boundary=EDGE";

fn with_request<T>(headers: &[(Place<'_>, String)], body: &str, read: impl Fn(&Request) -> T) -> T {
    let header = |name: &str| {
        let (_, value) = headers.iter().find(|it| it.0 == Place::Header(name))?;
        Some(value.as_str())
    };
    read(&Request {
        method: "POST",
        url: "https://example.com/in/source",
        headers: &header,
        body: &LazyJson::new(body.as_bytes(), None),
    })
}

fn as_forms(fields: &BTreeMap<String, String>) -> [(&'static str, String); 2] {
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    encoded.extend_pairs(fields);
    let mut parts = String::new();
    for (name, value) in fields {
        parts += "--EDGE\r\nContent-Disposition: form-data; ";
        parts += &format!("name=\"{name}\"\r\n\r\n{value}\r\n");
    }
    parts += "--EDGE--\r\n";
    [(URL_ENCODED, encoded.finish()), (MULTIPART, parts)]
}

/// The parts of a signature's header, in any order and with any labels.
fn format() -> impl Strategy<Value = String> {
    let parts = Just(vec!["t={timestamp}", "id:\"{id}\"", "v1={signature}"]).prop_shuffle();
    (parts, "[,; ]").prop_map(|(parts, separator)| parts.join(&separator))
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_form_gives_back_its_fields_and_a_cut_one_no_others(
        fields in prop::collection::btree_map("[a-z]{1,4}", "[a-z &=+%;\"\r\né-]{0,12}", 1..5),
        cut in any::<prop::sample::Index>(),
    ) {
        for (content_type, body) in as_forms(&fields) {
            let whole = LazyJson::new(body.as_bytes(), Some(content_type));
            let part = LazyJson::new(&body.as_bytes()[..cut.index(body.len())], Some(content_type));
            for (name, value) in &fields {
                let pointer = format!("/{name}");
                prop_assert_eq!(whole.text_at(&pointer), Some(value.clone()));
                let of_part = part.text_at(&pointer);
                prop_assert!(content_type == URL_ENCODED || of_part.is_none_or(|it| it == *value));
            }
        }
    }

    #[test]
    fn whatever_a_locator_finds_is_usable_or_named_as_a_fault(
        locator in "(header:|/|)[a/~01 é]{0,3}",
        value in "[a1 .:é\t-]{0,6}|2030-01-01T00:00:00Z|a{257}",
    ) {
        if check_locator("subject", &locator).is_err() {
            return Ok(());
        }
        let locators = Locators {
            event_id: std::slice::from_ref(&locator),
            event_type: Some(&locator),
            subject: Some(&locator),
            version: Some(&locator),
            ..Locators::default()
        };
        let body = serde_json::json!({"a": value, "": value}).to_string();
        let preset = Preset::find("stripe").unwrap();
        let headers = [(Place::Header("a"), value.clone())];
        let (found, fault) = with_request(&headers, &body, |it| locators.describe(preset, it));
        prop_assert!(check::key("id", &found.event_id).is_ok());
        prop_assert!(check::optional(check::key, "type", &found.event_type).is_ok());
        prop_assert!(check::optional(check::line, "subject", &found.subject).is_ok());
        if locator == "/a" && !value.is_empty() {
            let is_whole = found.event_type.is_some() && found.version.is_some();
            prop_assert_eq!(fault.is_none(), is_whole);
        }
    }

    #[test]
    fn a_described_scheme_verifies_what_it_signs_and_nothing_else(
        format in format(),
        before in "(\\{(timestamp|id|method|url)\\}|[.:|é]){0,4}",
        body in "[a-z{}\"]{0,12}",
        secret in "[a-z é]{1,20}x",
    ) {
        let signed = format!("{before}{{body}}");
        let custom = Custom {
            header: Some("x-signature"),
            format: Some(&format),
            signed: Some(&signed),
            ..Custom::default()
        };
        let scheme = custom.scheme("verify", None).unwrap();
        let headers = with_request(&[], &body, |it| scheme.sign(&secret, "evt_1", it, START));
        let headers = headers.unwrap();
        let passes = |secret: &str, body: &str, now| {
            with_request(&headers, body, |it| verify(&[scheme], &[secret.into()], it, now).is_ok())
        };
        let other_body = format!("{body} ");
        prop_assert!(passes(&secret, &body, START));
        prop_assert!(!passes("another", &body, START));
        prop_assert!(!passes(&secret, &other_body, START));
        prop_assert!(!passes(&secret, &body, START + Span::minutes(6)));
    }

    #[test]
    fn an_odd_scheme_is_refused_or_accepts_no_odd_header(
        format in "(\\{(signature|timestamp|id|x|)\\}|[{},; =é]){0,6}",
        header in "[0-9a-f{},; =é]{0,12}",
    ) {
        let custom = Custom {
            header: Some("x-signature"),
            format: Some(&format),
            ..Custom::default()
        };
        if let Ok(scheme) = custom.scheme("verify", None) {
            let headers = [(Place::Header("x-signature"), header)];
            let verdict =
                with_request(&headers, "{}", |it| verify(&[scheme], &["secret".into()], it, START));
            prop_assert!(verdict.is_err());
        }
    }
}

#[test]
fn github_s_pushed_at_is_one_time_as_a_date_and_as_seconds() {
    let locators = Locators {
        version: Some("/repository/pushed_at"),
        ..Locators::default()
    };
    let github = Preset::find("github").unwrap();
    for pushed_at in ["\"2026-01-01T00:00:00Z\"", "1767225600"] {
        let body = format!(r#"{{"repository": {{"pushed_at": {pushed_at}}}}}"#);
        let (found, _) = with_request(&[], &body, |it| locators.describe(github, it));
        assert_eq!(found.version, Some(1_767_225_600_000));
    }
}
