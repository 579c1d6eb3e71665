//! Attributes: named texts that travel with a message, beside its payload.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::matching::type_matches;
use crate::{Invalid, check, invalid};

const MAX_ATTRIBUTES: usize = 64;
const MAX_BYTES: usize = 16 << 10;
/// The attribute that lists an event's channels, with commas between them.
pub const CHANNELS: &str = "channels";
const MAX_CHANNELS: usize = 64;

/// They are about one connection, or about the body as it travelled on it.
const CONNECTION_HEADERS: [&str; 12] = [
    "connection",
    "content-encoding",
    "content-length",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

const CREDENTIAL_HEADERS: [&str; 14] = [
    "*authorization*",
    "*-auth",
    "*cookie",
    "*token",
    "*secret*",
    "*password*",
    "*api-key",
    "*apikey",
    "*auth-key",
    "*access-key",
    "*functions-key",
    "*subscription-key",
    "*jwt*",
    "x-amzn-oidc-*",
];

pub type Attributes = BTreeMap<String, String>;

/// Names of attributes, each to what it must be.
pub type AttributeFilter = BTreeMap<String, Wanted>;

/// One value, or a list of choices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "a text, or a list of texts")]
#[schemars(inline)]
pub enum Wanted {
    One(String),
    AnyOf(Vec<String>),
}

impl Wanted {
    fn choices(&self) -> &[String] {
        match self {
            Wanted::One(value) => std::slice::from_ref(value),
            Wanted::AnyOf(values) => values,
        }
    }
}

pub fn size_of(attributes: &Attributes) -> usize {
    let sizes = attributes.iter();
    sizes.map(|(name, value)| name.len() + value.len()).sum()
}

fn check_size(field: &str, names: usize, bytes: usize, most: usize) -> Result<(), Invalid> {
    if names > MAX_ATTRIBUTES || bytes > most {
        return Err(invalid!(
            "`{field}` may have at most {MAX_ATTRIBUTES} names, and {most} bytes in all"
        ));
    }
    Ok(())
}

fn check_name(field: &str, name: &str) -> Result<(), Invalid> {
    check::line(field, name).map_err(|_| {
        invalid!("a name in `{field}` must be 1 to 256 characters, with no control character")
    })
}

pub fn check(attributes: &Attributes) -> Result<(), Invalid> {
    check_within(attributes, MAX_BYTES)
}

/// A queue with a size limit of its own has room for them beside it, even in base64.
pub fn check_for_queue(attributes: &Attributes, own_limit: Option<u32>) -> Result<(), Invalid> {
    check_within(
        attributes,
        MAX_BYTES.max(2 * own_limit.unwrap_or(0) as usize),
    )
}

fn check_within(attributes: &Attributes, bytes: usize) -> Result<(), Invalid> {
    check_size("attributes", attributes.len(), size_of(attributes), bytes)?;
    for name in attributes.keys() {
        check_name("attributes", name)?;
    }
    Ok(())
}

pub fn check_filter(filter: &AttributeFilter) -> Result<(), Invalid> {
    let mut bytes = 0;
    for (name, wanted) in filter {
        check_name("attribute_filter", name)?;
        if wanted.choices().is_empty() {
            return Err(invalid!(
                "`attribute_filter` has an empty list for {name}, which nothing can match"
            ));
        }
        bytes += name.len();
        bytes += wanted
            .choices()
            .iter()
            .map(|it| it.len() + 1)
            .sum::<usize>();
    }
    check_size("attribute_filter", filter.len(), bytes, MAX_BYTES)
}

pub fn check_channels(channels: &[String]) -> Result<(), Invalid> {
    check::range("the length of channels", channels.len(), 0, MAX_CHANNELS)?;
    for channel in channels {
        check::line("channels", channel)?;
        if channel.contains(',') || channel.trim() != channel {
            return Err(invalid!(
                "a name in `channels` has no comma, and no space at either end"
            ));
        }
    }
    Ok(())
}

/// Whether an event is in one of the channels. With none, every event is.
pub fn is_in_a_channel(channels: &[String], attributes: &Attributes) -> bool {
    if channels.is_empty() {
        return true;
    }
    let listed = attributes.get(CHANNELS).map_or("", String::as_str);
    let mut named = listed.split(',').map(str::trim);
    named.any(|name| channels.iter().any(|channel| channel == name))
}

/// A name may be written as its header is, such as `X-GitHub-Event`.
pub fn filter_matches(filter: &AttributeFilter, attributes: &Attributes) -> bool {
    filter.iter().all(|(name, wanted)| {
        let of_header = || attributes.get(&name.to_ascii_lowercase());
        let found = attributes.get(name).or_else(of_header);
        found.is_some_and(|value| wanted.choices().contains(value))
    })
}

pub fn governs_connection(lower_case_name: &str) -> bool {
    CONNECTION_HEADERS.contains(&lower_case_name)
}

fn holds_credential(name: &str) -> bool {
    let matches = |pattern: &&str| type_matches(pattern, name);
    CREDENTIAL_HEADERS.iter().any(matches) && !name.contains("idempotency")
}

/// An inbound request's attributes, from its headers with their names in lower case. Those that
/// come after the limits are reached are left out. `own_credential` is the source's token header.
pub fn of_headers(headers: &[(&str, &[u8])], own_credential: Option<&str>) -> Attributes {
    let mut attributes = Attributes::new();
    let mut for_this_hop = Vec::new();
    for (_, value) in headers.iter().filter(|(name, _)| *name == "connection") {
        for_this_hop.extend(value.split(|byte| *byte == b',').map(<[u8]>::trim_ascii));
    }
    let mut bytes = 0;
    for &(name, value) in headers {
        let is_left_out = governs_connection(name)
            || holds_credential(name)
            || own_credential.is_some_and(|own| own.eq_ignore_ascii_case(name))
            || for_this_hop
                .iter()
                .any(|named| named.eq_ignore_ascii_case(name.as_bytes()));
        let value = String::from_utf8_lossy(value);
        let size = name.len() + value.len() + ", ".len();
        if is_left_out || bytes + size > MAX_BYTES {
            continue;
        }
        bytes += size;
        if let Some(earlier) = attributes.get_mut(name) {
            *earlier = format!("{earlier}, {value}");
        } else if attributes.len() < MAX_ATTRIBUTES {
            attributes.insert(name.to_owned(), value.into_owned());
        }
    }
    attributes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_become_attributes_without_credentials_or_those_of_the_connection() {
        let kept = "x-github-event x-hub-signature-256 i-twilio-idempotency-token user-agent";
        let left_out = "host te x-hop authorization proxy-authorization cookie x-gitlab-token \
            x-telegram-bot-api-secret-token x-api-key cf-access-jwt-assertion x-own \
            x-functions-key ocp-apim-subscription-key";
        let names = kept.split(' ').chain(left_out.split(' '));
        let mut headers: Vec<(&str, &[u8])> = names.map(|name| (name, &b"1"[..])).collect();
        headers.extend([
            ("connection", &b"close, X-Hop"[..]),
            ("user-agent", b"\xff"),
        ]);
        let attributes = of_headers(&headers, Some("X-Own"));
        assert!(kept.split(' ').all(|name| attributes.contains_key(name)));
        assert_eq!(attributes.len(), 4, "{attributes:?}");
        assert_eq!(attributes["user-agent"], "1, \u{fffd}");
    }

    #[test]
    fn any_number_of_headers_makes_attributes_within_the_limits() {
        let names: Vec<String> = (0..100).map(|number| format!("x-{number}")).collect();
        for value in [&[b'a'; 1][..], &[0xff; 150]] {
            let headers: Vec<_> = names.iter().map(|name| (name.as_str(), value)).collect();
            let attributes = of_headers(&headers, None);
            assert_eq!(check(&attributes), Ok(()));
            assert!(attributes.contains_key("x-0"));
        }
    }
}
