//! OAuth2 access tokens, by the client credentials grant of RFC 6749.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST, HeaderValue, USER_AGENT};
use http_body_util::Full;
use reknock_api::types::OAuth2;
use reknock_core::answer::Answer;
use reknock_core::attempt::Category;
use reknock_core::json::LazyJson;
use reknock_core::{Digest, Span, Time};
use tokio::time::{Instant, timeout_at};

use super::request::{AGENT, Request};
use super::target::Passage;
use super::{Reached, Sender, unprepared};
use crate::address::Address;
use crate::json::to_json;
use crate::mutex::locked;

/// For a token that comes without a lifetime, or with a very long one.
const USUAL_LIFETIME: Span = Span::hours(1);
const MAX_LIFETIME: Span = Span::days(1);
/// A token is renewed this long before its end, or a tenth of its lifetime if that is less.
const MARGIN: Span = Span::minutes(1);
const FORM: &str = "application/x-www-form-urlencoded";
const MAX_ANSWER_BYTES: usize = 64 << 10;

pub(super) struct Token {
    pub authorization: HeaderValue,
    renew_at: Time,
}

/// How the client shows its secret. Servers must take the first, and many take only the second.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Basic,
    InBody,
}

#[derive(Default)]
struct Entry {
    token: Option<Arc<Token>>,
    /// Those who were waiting when it came share it, and do not each ask again.
    failure: Option<(Instant, Answer)>,
    style: Style,
}

#[derive(Default)]
pub(super) struct Tokens(Mutex<HashMap<Digest, Arc<tokio::sync::Mutex<Entry>>>>);

impl Tokens {
    /// A token that is good as far as is known, and is not `refused`.
    pub async fn get(
        &self,
        sender: &Sender,
        settings: &OAuth2,
        passage: &Passage<'_>,
        refused: Option<&Arc<Token>>,
    ) -> Reached<Arc<Token>> {
        let asked_at = Instant::now();
        let key = Digest::of(&[to_json(&(passage.tenant, settings, passage.identity)).as_bytes()]);
        let entry = locked(&self.0).entry(key).or_default().clone();
        let Ok(mut entry) = timeout_at(passage.deadline, entry.lock()).await else {
            let error = format!("no answer within {}", passage.timeout);
            return Err(failure(Category::Timeout, &error));
        };
        if let Some(token) = &entry.token
            && token.renew_at > sender.base.now()
            && refused.is_none_or(|refused| !Arc::ptr_eq(refused, token))
        {
            return Ok(token.clone());
        }
        if let Some((failed_at, answer)) = &entry.failure
            && *failed_at > asked_at
        {
            return Err(answer.clone());
        }
        let fetched = fetch(sender, settings, passage, &mut entry.style).await;
        let fetched = fetched.map(Arc::new);
        entry.token = fetched.clone().ok();
        entry.failure = fetched.clone().err().map(|it| (Instant::now(), it));
        fetched
    }

    pub fn forget_expired(&self, now: Time) {
        let is_good = |entry: &Entry| entry.token.as_ref().is_some_and(|it| it.renew_at > now);
        locked(&self.0).retain(|_, entry| {
            Arc::strong_count(entry) > 1 || entry.try_lock().is_ok_and(|entry| is_good(&entry))
        });
    }
}

/// Nothing has gone to the receiver, whatever became of the request for a token.
fn failure(category: Category, error: &str) -> Answer {
    Answer::Unreached {
        category,
        error: format!("no OAuth2 token from `token_url`: {error}"),
    }
}

async fn fetch(
    sender: &Sender,
    settings: &OAuth2,
    receiver: &Passage<'_>,
    style: &mut Style,
) -> Reached<Token> {
    let address = Address::parse(&settings.token_url)
        .ok_or_else(|| unprepared("`token_url` cannot be used in a request"))?;
    let passage = Passage {
        address: &address,
        fresh_connection: true,
        kept_bytes: MAX_ANSWER_BYTES,
        ..*receiver
    };
    let now = sender.base.now();
    let ask = async |style| -> Reached<Answer> {
        let request = request(settings, &address, style).map_err(unprepared)?;
        Ok(sender.carry(&passage, request).await)
    };
    let first = ask(*style).await?;
    if !matches!(
        first,
        Answer::Status {
            status: 400 | 401 | 403,
            ..
        }
    ) {
        return read(first, now);
    }
    let other = match style {
        Style::Basic => Style::InBody,
        Style::InBody => Style::Basic,
    };
    match read(ask(other).await?, now) {
        Ok(token) => {
            *style = other;
            Ok(token)
        }
        Err(_) => read(first, now),
    }
}

fn request(settings: &OAuth2, address: &Address, style: Style) -> http::Result<Request> {
    let mut builder = http::Request::post(address.path.clone())
        .header(HOST, &address.host_header)
        .header(USER_AGENT, AGENT)
        .header(ACCEPT, "application/json")
        .header(CONTENT_TYPE, FORM);
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.append_pair("grant_type", "client_credentials");
    form.extend_pairs(settings.scope.iter().map(|scope| ("scope", scope)));
    form.extend_pairs(settings.audience.iter().map(|it| ("audience", it)));
    if style == Style::InBody {
        form.append_pair("client_id", &settings.client_id);
        form.append_pair("client_secret", &settings.client_secret);
    } else {
        let encoded =
            |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
        let pair = format!(
            "{}:{}",
            encoded(&settings.client_id),
            encoded(&settings.client_secret)
        );
        builder = builder.header(AUTHORIZATION, format!("Basic {}", STANDARD.encode(pair)));
    }
    builder.body(Full::new(form.finish().into()))
}

/// Of a refusal only the error's own fields are recorded, since the rest may quote a secret.
fn read(answer: Answer, now: Time) -> Reached<Token> {
    let (status, body) = match answer {
        Answer::Status { status, body, .. } => (status, body),
        Answer::Unreached { category, error }
        | Answer::Unanswered {
            category, error, ..
        } => return Err(failure(category, &error)),
        other @ (Answer::Abandoned | Answer::Withheld) => return Err(other),
    };
    // Some servers answer with a form.
    let body = LazyJson::new(&body, Some(FORM));
    let token = body
        .text_at("/access_token")
        .filter(|token| !token.is_empty());
    let authorization = token.and_then(|it| HeaderValue::try_from(format!("Bearer {it}")).ok());
    let Some(authorization) = authorization.filter(|_| (200..300).contains(&status)) else {
        let mut error = format!("it answered {status}");
        let fields = ["/error", "/error_description"].map(|pointer| body.text_at(pointer));
        if (200..300).contains(&status) {
            error += " without a usable access_token";
        }
        for text in fields.into_iter().flatten() {
            error += ": ";
            error.extend(text.chars().filter(|it| !it.is_control()).take(300));
        }
        return Err(failure(Category::HttpStatus, &error));
    };
    let seconds = body.text_at("/expires_in").and_then(|it| it.parse().ok());
    let lifetime = seconds
        .map(Span::from_seconds)
        .filter(|it| *it > Span::ZERO);
    let lifetime = lifetime.unwrap_or(USUAL_LIFETIME).min(MAX_LIFETIME);
    Ok(Token {
        authorization,
        renew_at: now + Span(lifetime.0 - MARGIN.0.min(lifetime.0 / 10)),
    })
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, damaged, pick, text_of};

    use super::*;

    fn token_in(body: &str) -> Option<Token> {
        let answer = Answer::Status {
            status: 200,
            retry_after: None,
            wish: None,
            body: body.into(),
        };
        read(answer, Time(0)).ok()
    }

    #[test]
    fn a_token_is_read_in_each_form_and_never_kept_beyond_a_day() {
        for mut rng in cases() {
            let token = text_of(&mut rng, "aZ09._~-", 1..40);
            let seconds = rng.i64(600..80_000);
            for body in [
                format!(r#"{{"access_token": "{token}", "expires_in": {seconds}}}"#),
                format!(r#"{{"expires_in": "{seconds}", "access_token": "{token}"}}"#),
                format!("access_token={token}&expires_in={seconds}"),
            ] {
                let read = token_in(&body).unwrap();
                assert_eq!(read.authorization, format!("Bearer {token}"));
                assert_eq!(read.renew_at, Time(0) + Span::seconds(seconds - 60));

                let odd = pick(
                    &mut rng,
                    &["-1", "0", "1e400", "NaN", "inf", "9223372036854775807"],
                );
                for body in [
                    damaged(&mut rng, &body),
                    body.replace(&seconds.to_string(), odd),
                ] {
                    let kept_for = token_in(&body).map(|it| it.renew_at - Time(0));
                    assert!(kept_for.is_none_or(|it| (Span::ZERO..MAX_LIFETIME).contains(&it)));
                }
            }
        }
    }
}
