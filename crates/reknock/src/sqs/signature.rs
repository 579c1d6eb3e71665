//! AWS Signature Version 4, in a request's headers or in its URL.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use http::header::{AUTHORIZATION, DATE};
use http::request::Parts;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::TimeZone;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode, utf8_percent_encode};
use reknock_core::{Span, Time};

use super::fault::{Fault, Kind, Result};
use super::form::decode;
use crate::web::header;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const TIME_FORMAT: &str = "%Y%m%dT%H%M%SZ";
const ALLOWED_SKEW: Span = Span::minutes(15);
const LONGEST_PRESIGNED: Span = Span::days(7);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

pub struct Signature {
    pub access_key_id: String,
    pub region: String,
    /// The day, the region, the service and a fixed word.
    scope: String,
    signed_headers: String,
    signature: Vec<u8>,
    signed_at: jiff::Timestamp,
    lasts: Span,
}

fn incomplete(what: &str) -> Fault {
    Fault::new(
        Kind::IncompleteSignature,
        format!("The request's signature must have {what}."),
    )
}

fn mismatch(message: impl AsRef<str>) -> Fault {
    Fault::new(Kind::SignatureDoesNotMatch, message)
}

fn parameters_of(head: &Parts) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
    let pairs = head.uri.query().unwrap_or_default().split('&');
    pairs.filter(|pair| !pair.is_empty()).map(|pair| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        (decode(name.as_bytes()), decode(value.as_bytes()))
    })
}

fn parse_time(text: &str) -> Option<jiff::Timestamp> {
    let time = jiff::civil::DateTime::strptime(TIME_FORMAT, text).ok()?;
    TimeZone::UTC.to_timestamp(time).ok()
}

impl Signature {
    pub fn of(head: &Parts) -> Result<Signature> {
        match header(&head.headers, AUTHORIZATION.as_str()) {
            Some(authorization) => Signature::in_headers(head, authorization),
            None => Signature::in_url(head),
        }
    }

    fn in_headers(head: &Parts, authorization: &str) -> Result<Signature> {
        let parts = authorization.strip_prefix(ALGORITHM);
        let parts = parts.ok_or_else(|| incomplete("the algorithm AWS4-HMAC-SHA256"))?;
        let part = |name: &str| {
            let mut all = parts.split(',').filter_map(|it| it.trim().split_once('='));
            all.find(|(found, _)| *found == name)
                .map(|(_, value)| value.to_owned())
        };
        let signed_at = match header(&head.headers, "x-amz-date") {
            Some(time) => parse_time(time),
            None => header(&head.headers, DATE.as_str()).and_then(|time| {
                parse_time(time).or(DateTimeParser::new().parse_timestamp(time).ok())
            }),
        };
        Signature::new(part, signed_at, ALLOWED_SKEW)
    }

    fn in_url(head: &Parts) -> Result<Signature> {
        let part = |name: &str| {
            let wanted = format!("X-Amz-{name}").into_bytes();
            let (_, value) = parameters_of(head).find(|(found, _)| *found == wanted)?;
            String::from_utf8(value).ok()
        };
        match part("Algorithm") {
            Some(algorithm) if algorithm == ALGORITHM => {}
            Some(_) => return Err(incomplete("the algorithm AWS4-HMAC-SHA256")),
            None => {
                return Err(Fault::new(
                    Kind::MissingAuthenticationToken,
                    "The request is not signed. GET /v1/key/aws_credentials gives credentials.",
                ));
            }
        }
        let seconds = part("Expires").and_then(|text| text.parse::<u32>().ok());
        let lasts = seconds.map_or(ALLOWED_SKEW, |it| Span::seconds(it.into()));
        let signed_at = part("Date").and_then(|time| parse_time(&time));
        Signature::new(part, signed_at, lasts.min(LONGEST_PRESIGNED))
    }

    fn new(
        part: impl Fn(&str) -> Option<String>,
        signed_at: Option<jiff::Timestamp>,
        lasts: Span,
    ) -> Result<Signature> {
        let credential = part("Credential").unwrap_or_default();
        let [access_key_id, day, region, service, "aws4_request"] =
            Vec::from_iter(credential.split('/'))[..]
        else {
            return Err(incomplete(
                "a Credential such as KEY/DAY/REGION/sqs/aws4_request",
            ));
        };
        let signed_headers = part("SignedHeaders").unwrap_or_default();
        if !signed_headers.split(';').any(|name| name == "host") {
            return Err(incomplete("SignedHeaders, with host among them"));
        }
        let signature = part("Signature").filter(|it| !it.is_empty());
        let signature = signature.ok_or_else(|| incomplete("a Signature"))?;
        let signed_at =
            signed_at.ok_or_else(|| incomplete("an X-Amz-Date such as 20300131T090000Z"))?;
        if service != "sqs" {
            return Err(mismatch(
                "Credential should be scoped to correct service: 'sqs'.",
            ));
        }
        if signed_at.strftime("%Y%m%d").to_string() != day {
            return Err(mismatch(
                "The day in the Credential is not that of X-Amz-Date.",
            ));
        }
        Ok(Signature {
            access_key_id: access_key_id.to_owned(),
            region: region.to_owned(),
            scope: credential[access_key_id.len() + 1..].to_owned(),
            signature: hex::decode(signature).unwrap_or_default(),
            signed_headers,
            signed_at,
            lasts,
        })
    }

    /// Clients know these two messages, and set their clocks by the reply's `Date`.
    pub fn check_time(&self, now: Time) -> Result<()> {
        let signed_at = Time::from(self.signed_at);
        let problem = if signed_at + self.lasts < now {
            "Signature expired"
        } else if signed_at - ALLOWED_SKEW > now {
            "Signature not yet current"
        } else {
            return Ok(());
        };
        Err(mismatch(format!(
            "{problem}: it was made at {signed_at}, and it is now {now}."
        )))
    }

    /// The body is always hashed, whatever the request says of its hash. `origin` ends in a path if
    /// a proxy takes one off.
    pub fn verify(&self, head: &Parts, body: &[u8], secret: &str, origin: &str) -> Result<()> {
        let is_signed = |name| self.signed_headers.split(';').any(|it| it == name);
        if head.headers.contains_key(super::wire::TARGET) && !is_signed(super::wire::TARGET) {
            return Err(incomplete("x-amz-target among its SignedHeaders"));
        }
        let mut key = hmac::Key::new(hmac::HMAC_SHA256, format!("AWS4{secret}").as_bytes());
        for part in self.scope.split('/') {
            key = hmac::Key::new(
                hmac::HMAC_SHA256,
                hmac::sign(&key, part.as_bytes()).as_ref(),
            );
        }
        let after_path = format!(
            "{}\n{}\n{}\n{}",
            canonical_query(head),
            self.canonical_headers(head),
            self.signed_headers,
            hex::encode(digest(&SHA256, body)),
        );
        let time = self.signed_at.strftime(TIME_FORMAT);
        let was_signed_for = |path: &str| {
            let path = utf8_percent_encode(path, ESCAPED_IN_PATH);
            let request = format!("{}\n{path}\n{after_path}", head.method);
            let request = hex::encode(digest(&SHA256, request.as_bytes()));
            let text = format!("{ALGORITHM}\n{time}\n{}\n{request}", self.scope);
            let expected = hmac::sign(&key, text.as_bytes());
            verify_slices_are_equal(expected.as_ref(), &self.signature).is_ok()
        };
        let path = head.uri.path();
        let with_prefix = || {
            let (start, _) = origin.match_indices('/').nth(2)?;
            let whole = format!("{}{path}", &origin[start..]);
            Some(was_signed_for(&whole) || was_signed_for(whole.trim_end_matches('/')))
        };
        if was_signed_for(path) || with_prefix() == Some(true) {
            return Ok(());
        }
        Err(mismatch(
            "The signature is not the one that this request has with your secret access key. A \
             proxy must pass the Host header on unchanged.",
        ))
    }

    fn canonical_headers(&self, head: &Parts) -> String {
        let mut lines = String::new();
        for name in self.signed_headers.split(';') {
            lines += name;
            lines.push(':');
            for (index, value) in head.headers.get_all(name).iter().enumerate() {
                if index > 0 {
                    lines.push(',');
                }
                let value = String::from_utf8_lossy(value.as_bytes());
                lines += &Vec::from_iter(value.split_ascii_whitespace()).join(" ");
            }
            lines.push('\n');
        }
        lines
    }
}

fn canonical_query(head: &Parts) -> String {
    let encode = |bytes: &[u8]| percent_encode(bytes, ESCAPED).to_string();
    let signed = parameters_of(head).filter(|(name, _)| name != b"X-Amz-Signature");
    let mut pairs = Vec::from_iter(signed.map(|(name, value)| (encode(&name), encode(&value))));
    pairs.sort_unstable();
    let pairs = pairs.iter().map(|(name, value)| format!("{name}={value}"));
    Vec::from_iter(pairs).join("&")
}

#[cfg(test)]
mod tests {
    use reknock_testkit::AwsSigner;
    use reknock_testkit::fuzz::{cases, damaged, odd_text};

    use super::*;

    const HOST: &str = "queues.example.com";

    /// The access key that has signed.
    fn verified(headers: &[(&str, String)], body: &str) -> Option<String> {
        let mut request = http::Request::post("/").header("host", HOST);
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let (head, ()) = request.body(()).ok()?.into_parts();
        let signature = Signature::of(&head).ok()?;
        signature
            .verify(&head, body.as_bytes(), "secret", "")
            .ok()?;
        Some(signature.access_key_id)
    }

    #[test]
    fn a_signature_holds_only_for_its_body_time_and_action() {
        let signer = AwsSigner::new("KEY", "secret");
        for mut rng in cases() {
            let body = odd_text(&mut rng);
            let headers = signer.headers(HOST, "SendMessage", &body);
            assert_eq!(verified(&headers, &body).as_deref(), Some("KEY"));
            assert_eq!(verified(&headers, &damaged(&mut rng, &body)), None);

            let mut altered = headers.clone();
            let (name, value) = &mut altered[rng.usize(..headers.len())];
            let before = std::mem::take(value);
            *value = damaged(&mut rng, &before);
            // White space is not signed, and another access key would have another secret.
            let is_signed = *name != "authorization" && value.trim() != before;
            let access_key = verified(&altered, &body);
            assert!(!is_signed || access_key.is_none(), "{altered:?}");
        }
    }
}
