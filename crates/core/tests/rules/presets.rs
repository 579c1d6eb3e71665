//! The presets whose providers have no package that signs or verifies. Each recorded request says
//! what vouches for it. The others are tested in `crates/reknock/tests/interop`.

use std::collections::BTreeMap;

use reknock_core::Span;
use reknock_core::json::LazyJson;
use reknock_core::locator::Locators;
use reknock_core::preset::{PRESETS, Preset};
use reknock_core::request::Request;
use reknock_core::signature::{Forgery, verify};

use crate::START;

#[derive(serde::Deserialize)]
struct Recorded {
    preset: String,
    secret: String,
    headers: BTreeMap<String, String>,
    body: String,
    id: Option<String>,
    r#type: String,
}

fn recorded() -> Vec<Recorded> {
    serde_json::from_str(include_str!("recorded.json")).unwrap()
}

impl Recorded {
    fn with_body<T>(&self, body: &str, read: impl Fn(&Request) -> T) -> T {
        read(&Request {
            method: "POST",
            url: "https://example.com/in/source",
            headers: &|name| self.headers.get(name).map(String::as_str),
            body: &LazyJson::new(body.as_bytes(), None),
        })
    }
}

#[test]
fn a_recorded_request_verifies_only_as_it_is_and_gives_its_id_and_type() {
    for it in recorded() {
        let preset = Preset::find(&it.preset).unwrap();
        let check = |body: &str, secret: &str, now| {
            it.with_body(body, |request| {
                verify(preset.schemes, &[secret.to_owned()], request, now)
            })
        };
        assert_eq!(check(&it.body, &it.secret, START), Ok(()), "{}", it.preset);
        assert!(
            check(&it.body, "another secret, as long", START).is_err(),
            "{}",
            it.preset
        );
        let scheme = preset.schemes[0];
        let altered = check(&format!("{} ", it.body), &it.secret, START);
        assert_eq!(
            altered.is_ok(),
            scheme.algorithm.is_token(),
            "{}",
            it.preset
        );
        let late = check(&it.body, &it.secret, START + Span::days(2));
        let is_timed = ["calendly", "zendesk"].contains(&preset.name);
        assert_eq!(
            matches!(late, Err(Forgery::StaleTimestamp(_))),
            is_timed,
            "{}",
            it.preset
        );

        let (found, fault) = it.with_body(&it.body, |request| {
            Locators::default().describe(preset, request)
        });
        assert_eq!((found.event_type, fault), (Some(it.r#type.clone()), None));
        match &it.id {
            Some(id) => assert_eq!(found.event_id, *id),
            None => assert!(found.event_id.starts_with("evt_"), "{}", it.preset),
        }
    }
}

#[test]
fn every_preset_has_a_proof_and_a_row_in_the_manual() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = std::fs::read_to_string(root.join("docs/reference/sources.md")).unwrap();
    for Preset { name, .. } in PRESETS {
        let module = root.join(format!("crates/reknock/tests/interop/providers/{name}.js"));
        assert!(
            module.exists() || recorded().iter().any(|it| it.preset == *name),
            "{name}"
        );
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
}
