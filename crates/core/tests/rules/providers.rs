//! Every preset against its own signer, and the answers that providers want.

use reknock_core::json::LazyJson;
use reknock_core::preset::{Answer, Handshake, PRESETS, Preset, Purpose};
use reknock_core::request::{Place, Request};
use reknock_core::signature::{Forgery, Scheme, verify};
use reknock_core::{Span, Time};

use crate::START;

const SECRET: &str = "a text of sixteen bytes!";
const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Clone)]
struct Sent {
    method: &'static str,
    url: String,
    headers: Vec<(String, String)>,
    content_type: &'static str,
    body: String,
}

fn post(body: &str) -> Sent {
    Sent {
        method: "POST",
        url: "https://example.com/in/a?to=a%40b".into(),
        headers: Vec::new(),
        content_type: FORM,
        body: body.into(),
    }
}

impl Sent {
    fn read<T>(&self, read: impl Fn(&Request) -> T) -> T {
        let header = |name: &str| Some(self.headers.iter().find(|it| it.0 == name)?.1.as_str());
        read(&Request {
            method: self.method,
            url: &self.url,
            headers: &header,
            body: &LazyJson::new(self.body.as_bytes(), Some(self.content_type)),
        })
    }

    /// `None` if the scheme needs a private key, or puts a part in the body.
    fn signed(mut self, scheme: &Scheme) -> Option<Sent> {
        if let Some(query) = self.read(|it| scheme.query_for(it.body)) {
            self.url += &format!("&{query}");
        }
        for (place, value) in self.read(|it| scheme.sign(SECRET, "evt_1", it, START))? {
            let Place::Header(name) = place else {
                return None;
            };
            self.headers.push((name.to_owned(), value));
        }
        Some(self)
    }

    fn verdict(&self, scheme: &Scheme, secret: &str, now: Time) -> Result<(), Forgery> {
        self.read(|it| verify(&[*scheme], &[secret.to_owned()], it, now))
    }

    fn at(&self, url: &str) -> Sent {
        Sent {
            url: url.to_owned(),
            ..self.clone()
        }
    }
}

fn scheme_of(preset: &str) -> &'static Scheme<'static> {
    &Preset::find(preset).unwrap().schemes[0]
}

#[test]
fn each_scheme_verifies_what_it_signs_with_that_secret_body_and_time() {
    let mut checked = 0;
    for preset in PRESETS {
        for body in [r#"{"id": 1}"#, "b=2&a=1"] {
            let scheme = &preset.schemes[0];
            let Some(sent) = post(body).signed(scheme) else {
                continue;
            };
            let name = preset.name;
            assert!(
                Scheme::check_secret(&[*scheme], "f", SECRET).is_ok(),
                "{name}"
            );
            assert!(Scheme::check_secret(&[*scheme], "f", "").is_err(), "{name}");
            assert!(sent.read(Preset::resembling).contains(&name), "{name}");
            assert_eq!(
                sent.verdict(scheme, SECRET, START + scheme.tolerance),
                Ok(()),
                "{name}"
            );
            let forged = sent.verdict(scheme, "another text of sixteen!", START);
            assert_eq!(forged, Err(Forgery::BadSignature), "{name}");
            let late = sent.verdict(scheme, SECRET, START + scheme.tolerance + Span::seconds(1));
            assert_eq!(late.is_err(), scheme.has_timestamp(), "{name}");
            let altered = Sent {
                body: body.replace('1', "3"),
                ..sent
            };
            let is_token = scheme.algorithm.is_token();
            assert_eq!(
                altered.verdict(scheme, SECRET, START).is_ok(),
                is_token,
                "{name}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 40, "{checked}");
    assert_eq!(post("{}").read(Preset::resembling), [""; 0]);
}

#[test]
fn a_signed_url_may_gain_or_lose_its_port_and_nothing_else() {
    let twilio = scheme_of("twilio");
    for (signed, received, passes) in [
        ("https://a.example/x", "https://a.example:8443/x", true),
        ("https://a.example:443/x", "https://a.example/x", true),
        ("http://a.example:80/x", "http://a.example/x", true),
        ("http://a.example:443/x", "http://a.example/x", false),
        ("https://[::1]:443/x", "https://[::1]/x", true),
        ("https://a.example/x", "https://a.example/y", false),
    ] {
        let sent = post("a=1").at(signed).signed(twilio).unwrap();
        let verdict = sent.at(received).verdict(twilio, SECRET, START);
        assert_eq!(verdict.is_ok(), passes, "{signed} at {received}");
    }
    let signature = |preset, url| {
        post("a=1")
            .at(url)
            .signed(scheme_of(preset))
            .unwrap()
            .headers
    };
    let [escaped, plain] = ["https://a.example/?a%40b", "https://a.example/?a@b"];
    assert_eq!(signature("hubspot", escaped), signature("hubspot", plain));
    assert_ne!(signature("twilio", escaped), signature("twilio", plain));
}

fn answer_to(preset: &str, purpose: Purpose, body: &str) -> Option<String> {
    let preset = Preset::find(preset).unwrap();
    post(body).read(|it| Some(preset.case_of(it, purpose)?.answer(it, "s").body))
}

#[test]
fn a_provider_s_test_is_told_from_an_event_and_gets_its_challenge_back() {
    let test = |body| answer_to("Slack", Purpose::SignedTest, body);
    assert_eq!(
        test(r#"{"type": "url_verification", "challenge": "c"}"#).unwrap(),
        "c"
    );
    assert_eq!(test(r#"{"type": "url_verification"}"#), None);
    assert_eq!(
        test(r#"{"type": "event_callback", "challenge": "c"}"#),
        None
    );
    assert_eq!(answer_to("slack", Purpose::Event, "{}").unwrap(), "");

    let validation = r#"{"event": "endpoint.url_validation", "payload": {"plainToken": "tok"}}"#;
    let proof = "352ffbae29705af2fbb062825e8fd09dc9b42711086dad819f3f3644763f7b7d";
    assert_eq!(
        answer_to("zoom", Purpose::SignedTest, validation).unwrap(),
        format!(r#"{{"plainToken":"tok","encryptedToken":"{proof}"}}"#)
    );
}

#[test]
fn a_handshake_is_answered_only_with_the_right_token_or_a_shared_secret() {
    let answer = |handshake: Handshake, sent: &Sent, secret, token| -> Option<Answer> {
        assert!(sent.read(|it| handshake.is_begun_by(it)));
        assert!(!post("{}").read(|it| handshake.is_begun_by(it)));
        sent.read(|it| handshake.answer(it, secret, token))
    };
    let mut sent = post("").at("https://example.com/?hub.challenge=7&hub.verify_token=mine");
    sent.method = "GET";
    let meta = |token| answer(Handshake::VerifyToken, &sent, "", token).map(|it| it.body);
    assert_eq!(
        [Some("mine"), Some("other"), None].map(meta),
        [Some("7".into()), None, None]
    );
    sent.method = "HEAD";
    assert_eq!(
        answer(Handshake::Head, &sent, "", None).unwrap().status,
        200
    );

    sent.headers
        .push(("webhook-challenge".into(), "abc".into()));
    let proved = answer(Handshake::ChallengeHeader, &sent, SECRET, None).unwrap();
    let proof = "v1,kOSsVuQHMwr8+X74KFF984tPkjK4vs+a/0Lwu2odtjM=".to_owned();
    assert_eq!(
        (proved.status, proved.header),
        (204, Some(("webhook-challenge-response", proof)))
    );
    let public_key = "whpk_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
    assert_eq!(
        answer(Handshake::ChallengeHeader, &sent, public_key, None),
        None
    );
}

#[test]
fn a_body_that_is_no_form_is_signed_through_its_hash_in_the_url() {
    let scheme = &Preset::find("twilio").unwrap().schemes[0];
    let mut sent = Sent {
        content_type: "application/json",
        ..post(r#"{"amount": 1}"#)
    }
    .signed(scheme)
    .unwrap();
    assert_eq!(sent.verdict(scheme, SECRET, START), Ok(()));
    sent.body = r#"{"amount": 9}"#.into();
    assert_eq!(
        sent.verdict(scheme, SECRET, START),
        Err(Forgery::BadSignature)
    );
}
