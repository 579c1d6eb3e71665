//! How a request is signed, as data.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA256, digest};

use super::key::{Algorithm, Encoding, HashKind, KeyForm};
use super::template::{self, Piece};
use crate::json::LazyJson;
use crate::request::{Place, Request};
use crate::{Invalid, Span, Time, check, invalid};

/// `{params}` stands for a form's fields. Any other body has its hash in this query parameter.
const BODY_HASH_PARAMETER: &str = "bodySHA256";
/// Some providers sign the URL with these escapes undone.
const UNDONE_ESCAPES: &str = ":/?@!$'()*,;";
/// As seconds, a larger timestamp would be after the year 5000.
const LEAST_MILLISECONDS: i64 = 100_000_000_000;

/// Why a request is not taken as genuine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Forgery {
    #[error("the {0} is missing")]
    Missing(String),
    #[error("the signed timestamp is not within {} seconds of now", .0.as_seconds())]
    StaleTimestamp(Span),
    #[error("no signature matches the body and secret")]
    BadSignature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeForm {
    Seconds,
    Milliseconds,
    Rfc3339,
}

#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a> {
    pub algorithm: Algorithm,
    /// The first that fits a secret signs. Any that does verifies.
    pub keys: &'a [KeyForm],
    pub encoding: Encoding,
    pub signed: &'a str,
    pub signature: Place<'a>,
    /// What stands at `signature`.
    pub format: &'a str,
    /// Text before that, which a sender may leave out.
    pub prefix: &'a str,
    /// Where the id and the time are, unless they are in `format`.
    pub id: Option<Place<'a>>,
    pub timestamp: Option<Place<'a>>,
    /// For signing. A time is read in any form.
    pub time_form: TimeForm,
    pub tolerance: Span,
    /// For signing: whether `{url}` has some escapes undone. It is verified either way.
    pub unescapes_url: bool,
}

/// What a signature covers, beside the request itself.
#[derive(Default)]
struct Covered {
    id: String,
    timestamp: String,
    params: String,
}

/// Succeeds if any secret verifies the request under any scheme.
pub fn verify(
    schemes: &[Scheme<'_>],
    secrets: &[String],
    request: &Request<'_, '_>,
    now: Time,
) -> Result<(), Forgery> {
    let mut faults = Vec::new();
    for scheme in schemes {
        let keys: Vec<_> = secrets.iter().flat_map(|it| scheme.keys_of(it)).collect();
        if keys.is_empty() {
            continue;
        }
        match scheme.verify(&keys, request, now) {
            Ok(()) => return Ok(()),
            Err(fault) => faults.push(fault),
        }
    }
    // The scheme that the sender uses has more to say than one whose headers are missing.
    faults.sort_by_key(|fault| matches!(fault, Forgery::Missing(_)));
    Err(faults.into_iter().next().unwrap_or(Forgery::BadSignature))
}

impl<'a> Scheme<'a> {
    /// A hexadecimal HMAC-SHA256 of the body, in one header.
    pub const fn in_header(name: &'a str) -> Scheme<'a> {
        Scheme {
            algorithm: Algorithm::Hmac(HashKind::Sha256),
            keys: &[KeyForm::Text],
            encoding: Encoding::Hex,
            signed: "{body}",
            signature: Place::Header(name),
            format: "{signature}",
            prefix: "",
            id: None,
            timestamp: None,
            time_form: TimeForm::Seconds,
            tolerance: Span::minutes(5),
            unescapes_url: false,
        }
    }

    /// The secret itself, in one header.
    pub const fn token_in(name: &'a str) -> Scheme<'a> {
        Scheme {
            algorithm: Algorithm::Token,
            signed: "",
            ..Scheme::in_header(name)
        }
    }

    pub const BASIC: Scheme<'static> = Scheme {
        algorithm: Algorithm::EncodedToken,
        encoding: Encoding::Base64,
        format: "Basic {signature}",
        ..Scheme::token_in("authorization")
    };

    /// Whether it signs `body`, `timestamp`, `id`, `method` or `url`.
    pub fn signs(&self, part: &str) -> bool {
        template::mentions(self.signed, part)
    }

    pub fn has_timestamp(&self) -> bool {
        self.timestamp.is_some() || template::mentions(self.format, "timestamp")
    }

    pub fn has_id(&self) -> bool {
        self.id.is_some() || template::mentions(self.format, "id")
    }

    /// `field` is the setting that holds the secret.
    pub fn check_secret(schemes: &[Scheme<'_>], field: &str, secret: &str) -> Result<(), Invalid> {
        check::length(field, secret, 1024)?;
        if schemes.iter().any(|it| it.keys_of(secret).next().is_some()) {
            return Ok(());
        }
        let usual = schemes.first().and_then(|scheme| scheme.keys.first());
        let description = usual.unwrap_or(&KeyForm::Text).description();
        Err(invalid!("`{field}` must hold {description}"))
    }

    fn keys_of(&self, secret: &str) -> impl Iterator<Item = Vec<u8>> {
        self.keys.iter().filter_map(move |form| form.read(secret))
    }

    fn verify(
        &self,
        keys: &[Vec<u8>],
        request: &Request<'_, '_>,
        now: Time,
    ) -> Result<(), Forgery> {
        let require = |place| request.find(place).ok_or_else(|| missing(place));
        let written = require(self.signature);
        let read = |name, place: Option<Place<'a>>| match place {
            _ if template::mentions(self.format, name) => {
                let written = written.clone()?;
                let values = template::values(self.format, name, &written);
                Ok(Some(values.first().copied().unwrap_or("").to_owned()))
            }
            Some(place) if self.signs(name) => require(place).map(Some),
            place => Ok(place.and_then(|place| request.find(place))),
        };
        let id = read("id", self.id)?;
        let timestamp = read("timestamp", self.timestamp)?;
        let given = self.signatures_in(&written?);
        if let Some(timestamp) = &timestamp {
            self.check_time(timestamp, now)?;
        }
        let covered = Covered {
            id: id.unwrap_or_default(),
            timestamp: timestamp.unwrap_or_default(),
            params: self.params(request).ok_or(Forgery::BadSignature)?,
        };
        for url in self.spellings_of(request.url) {
            let parts = self.signed_parts(&covered, request, &url);
            let verifies = |key: &Vec<u8>| self.algorithm.verifies_any(key, &parts, &given);
            if keys.iter().any(verifies) {
                return Ok(());
            }
        }
        Err(Forgery::BadSignature)
    }

    /// A header that holds nothing else may also have its signature bare, or after `sha256=`.
    fn signatures_in(&self, written: &str) -> Vec<Vec<u8>> {
        let written = written.strip_prefix(self.prefix).unwrap_or(written);
        let mut texts = template::values(self.format, "signature", written);
        if !template::mentions(self.format, "timestamp") {
            texts.push(written);
        }
        let label = match self.algorithm {
            Algorithm::Hmac(hash) => format!("{hash}="),
            _ => String::new(),
        };
        let bare = texts.iter().map(|it| it.strip_prefix(&label).unwrap_or(it));
        bare.filter_map(|text| self.algorithm.decode(self.encoding, text))
            .collect()
    }

    fn check_time(&self, text: &str, now: Time) -> Result<(), Forgery> {
        let seconds = match text.parse::<i64>() {
            Ok(number) if number >= LEAST_MILLISECONDS => Some(number / 1000),
            Ok(seconds) => Some(seconds),
            Err(_) => text.parse().ok().map(Time::unix_seconds),
        };
        let most = (self.tolerance.0 / 1000).unsigned_abs();
        match seconds {
            Some(seconds) if seconds.abs_diff(now.unix_seconds()) <= most => Ok(()),
            _ => Err(Forgery::StaleTimestamp(self.tolerance)),
        }
    }

    /// Each distinct field's name and value, in order. `None` if that would leave the body unsigned.
    fn params(&self, request: &Request<'_, '_>) -> Option<String> {
        if !self.signs("params") {
            return Some(String::new());
        }
        if let Some(hash) = request.query(BODY_HASH_PARAMETER) {
            return (hash == body_hash(request.body)).then(String::new);
        }
        let Some(fields) = request.body.form_fields() else {
            return request.body.bytes().is_empty().then(String::new);
        };
        let sorted = BTreeSet::from_iter(fields);
        Some(
            sorted
                .iter()
                .flat_map(|(name, value)| [&**name, value])
                .collect(),
        )
    }

    /// The query parameter that a URL needs for this body to be signed, if it needs one.
    pub fn query_for(&self, body: &LazyJson<'_>) -> Option<String> {
        let needs_hash =
            self.signs("params") && !body.bytes().is_empty() && body.form_fields().is_none();
        needs_hash.then(|| format!("{BODY_HASH_PARAMETER}={}", body_hash(body)))
    }

    /// Providers sign the URL with or without its port, and with some escapes undone.
    fn spellings_of(&self, url: &str) -> BTreeSet<String> {
        let mut spellings = BTreeSet::from([url.to_owned()]);
        let Some((scheme, rest)) = url.split_once("://").filter(|_| self.signs("url")) else {
            return spellings;
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let other_authority = match authority.rsplit_once(':') {
            Some((host, port)) if port.parse::<u16>().is_ok() => host.to_owned(),
            _ if scheme == "https" => format!("{authority}:443"),
            _ => format!("{authority}:80"),
        };
        spellings.insert(format!("{scheme}://{other_authority}{path}"));
        spellings.insert(unescaped(url));
        spellings
    }

    fn signed_parts<'p>(
        &'p self,
        covered: &'p Covered,
        request: &'p Request<'_, '_>,
        url: &'p str,
    ) -> Vec<&'p [u8]> {
        let part = |piece| match piece {
            Piece::Text(text) => text.as_bytes(),
            Piece::Name("timestamp") => covered.timestamp.as_bytes(),
            Piece::Name("id") => covered.id.as_bytes(),
            Piece::Name("params") => covered.params.as_bytes(),
            Piece::Name("method") => request.method.as_bytes(),
            Piece::Name("url") => url.as_bytes(),
            Piece::Name(_) => request.body.bytes(),
        };
        template::pieces(self.signed).map(part).collect()
    }

    fn timestamp_for(&self, now: Time) -> String {
        match self.time_form {
            TimeForm::Seconds => now.unix_seconds().to_string(),
            TimeForm::Milliseconds => now.0.to_string(),
            TimeForm::Rfc3339 => Time(now.unix_seconds() * 1000)
                .to_string()
                .replace(".000", ""),
        }
    }

    /// What to add to a request, and where. `None` if the secret cannot sign.
    pub fn sign(
        &self,
        secret: &str,
        id: &str,
        request: &Request<'_, '_>,
        now: Time,
    ) -> Option<Vec<(Place<'a>, String)>> {
        let covered = Covered {
            id: id.to_owned(),
            timestamp: self.timestamp_for(now),
            params: self.params(request)?,
        };
        let url = if self.unescapes_url {
            unescaped(request.url)
        } else {
            request.url.to_owned()
        };
        let parts = self.signed_parts(&covered, request, &url);
        let signature = self.algorithm.sign(&self.keys_of(secret).next()?, &parts)?;
        let signature = self.algorithm.encode(self.encoding, &signature);
        let text_of = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Name("timestamp") => &covered.timestamp,
            Piece::Name("id") => id,
            Piece::Name(_) => &signature,
        };
        let mut written = self.prefix.to_owned();
        written.extend(template::pieces(self.format).map(text_of));
        let mut additions = vec![(self.signature, written)];
        additions.extend(self.id.map(|place| (place, covered.id)));
        additions.extend(self.timestamp.map(|place| (place, covered.timestamp)));
        Some(additions)
    }
}

fn unescaped(url: &str) -> String {
    let mut url = url.to_owned();
    for character in UNDONE_ESCAPES.chars() {
        let escape = format!("%{:02X}", u32::from(character));
        url = url.replace(&escape, &character.to_string());
    }
    url
}

fn body_hash(body: &LazyJson<'_>) -> String {
    hex::encode(digest(&SHA256, body.bytes()))
}

fn missing(place: Place<'_>) -> Forgery {
    Forgery::Missing(match place {
        Place::Header(name) => format!("header {}", name.to_ascii_lowercase()),
        other => format!("field {other}"),
    })
}
