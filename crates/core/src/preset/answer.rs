//! What providers want to be answered: to their tests of a URL, and to their events.

use subtle::ConstantTimeEq;

use crate::request::{Place, Request};
use crate::signature::{Algorithm, Encoding, HashKind, KeyForm};

const HMAC: Algorithm = Algorithm::Hmac(HashKind::Sha256);
pub(super) const TEXT: &str = "text/plain; charset=utf-8";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
    pub header: Option<(&'static str, String)>,
}

impl Answer {
    fn text(body: String) -> Answer {
        Answer {
            status: 200,
            content_type: TEXT,
            body,
            header: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Event,
    /// It tests the URL, and is no event.
    SignedTest,
    UnsignedTest,
}

/// One kind of POST, and its answer.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub purpose: Purpose,
    /// JSON Pointers, each with what is there, or `None` if nothing must be.
    pub when: &'static [(&'static str, Option<&'static str>)],
    /// Where the text is that `{challenge}`, `{challenge_json}` and `{challenge_hmac}` stand for.
    pub challenge: Option<Place<'static>>,
    pub status: u16,
    pub content_type: &'static str,
    pub body: &'static str,
}

impl Case {
    pub(super) fn fits(&self, request: &Request<'_, '_>) -> bool {
        let holds = |&(pointer, wanted): &(&str, Option<&str>)| match wanted {
            Some(_) => request.body.text_at(pointer).as_deref() == wanted,
            None => request.body.at(pointer).is_none(),
        };
        self.when.iter().all(holds) && self.challenge.is_none_or(|it| request.find(it).is_some())
    }

    /// `secret` is the one that verified the request.
    pub fn answer(&self, request: &Request<'_, '_>, secret: &str) -> Answer {
        let mut body = self.body.to_owned();
        if let Some(challenge) = self.challenge.and_then(|place| request.find(place)) {
            let hmac = HMAC.sign(secret.as_bytes(), &[challenge.as_bytes()]);
            body = body.replace("{challenge_hmac}", &hex::encode(hmac.unwrap_or_default()));
            // Only one of these, so that nothing in the challenge is replaced in its turn.
            body = if body.contains("{challenge_json}") {
                let quoted = serde_json::Value::from(challenge).to_string();
                body.replace("{challenge_json}", &quoted)
            } else {
                body.replace("{challenge}", &challenge)
            };
        }
        Answer {
            status: self.status,
            content_type: self.content_type,
            body,
            header: None,
        }
    }
}

/// A test of the URL that is not signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handshake {
    /// A GET with `hub.verify_token` and `hub.challenge`.
    VerifyToken,
    Head,
    /// Standard Webhooks' `webhook-challenge`.
    ChallengeHeader,
}

impl Handshake {
    pub fn is_begun_by(self, request: &Request<'_, '_>) -> bool {
        match self {
            Handshake::VerifyToken => request.method == "GET",
            Handshake::Head => request.method == "HEAD",
            Handshake::ChallengeHeader => (request.headers)("webhook-challenge").is_some(),
        }
    }

    /// What to tell a sender whose request does not pass.
    pub fn requirement(self) -> &'static str {
        match self {
            Handshake::VerifyToken | Handshake::Head => {
                "the handshake needs hub.challenge, and the source's `verify_token` as \
                 hub.verify_token"
            }
            Handshake::ChallengeHeader => {
                "a challenge is answered with a shared secret, and this source has only public keys"
            }
        }
    }

    /// `None` if the request does not pass.
    pub fn answer(
        self,
        request: &Request<'_, '_>,
        secret: &str,
        verify_token: Option<&str>,
    ) -> Option<Answer> {
        match self {
            Handshake::Head => Some(Answer::text(String::new())),
            Handshake::VerifyToken => {
                let given = request.query("hub.verify_token")?;
                let is_right = given.as_bytes().ct_eq(verify_token?.as_bytes());
                let challenge = request.query("hub.challenge")?;
                bool::from(is_right).then(|| Answer::text(challenge))
            }
            Handshake::ChallengeHeader => {
                let forms = [KeyForm::Base64, KeyForm::LongText];
                let key = forms.iter().find_map(|form| form.read(secret))?;
                // A key of its own, so that no answer is ever an event's signature.
                let key = HMAC.sign(&key, &[b"wev-v1"])?;
                let challenge = (request.headers)("webhook-challenge")?;
                let proof = HMAC.sign(&key, &[challenge.as_bytes()])?;
                let proof = format!("v1,{}", HMAC.encode(Encoding::Base64, &proof));
                Some(Answer {
                    status: 204,
                    header: Some(("webhook-challenge-response", proof)),
                    ..Answer::text(String::new())
                })
            }
        }
    }
}
