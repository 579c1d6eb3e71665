//! `/in/{source}`: check the signature, decode the body, check its shape, then commit.

mod decode;
mod diagnosis;
pub mod sample;
mod shape;

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Method};
use reknock_api::types::{ErrorCode, EventPublished, Provider, RejectionReason};
use reknock_core::attributes::{self, Attributes};
use reknock_core::json::LazyJson;
use reknock_core::locator::Description;
use reknock_core::preset::{Answer, Purpose};
use reknock_core::request::{Place, Request};
use reknock_core::signature::{Forgery, verify};
use reknock_core::{TenantId, Time, check};
use reknock_store::Message;

use self::decode::Decoded;
pub(super) use self::decode::Decoder;
use super::Context;
use super::publish::event_published;
use super::rejection_log::Details;
use crate::catalog::Item;
use crate::catalog::objects::Source;
use crate::trace::TraceHeaders;
use crate::visibility::Viewer;
use crate::writer::{Draft, Recipients};
use crate::{Error, Result};

/// A request to a source.
#[derive(Clone)]
pub struct Inbound<'a> {
    pub method: &'a Method,
    /// Whole, as the provider knows it.
    pub url: &'a str,
    pub headers: &'a HeaderMap,
    pub body: Bytes,
}

pub enum Received {
    /// The provider takes any answer.
    Event(EventPublished),
    /// It wants this one, to an event or to its test of the URL.
    Answer(Answer),
}

/// What a genuine request is.
enum Meaning {
    TestOfUrl(Answer),
    Event {
        description: Description,
        /// Why it must be refused, if it must.
        fault: Option<String>,
        answer: Option<Answer>,
    },
}

impl Inbound<'_> {
    fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    fn content_type(&self) -> String {
        self.header("content-type").unwrap_or_default().to_owned()
    }

    fn inspect<T>(&self, look: impl FnOnce(&Request<'_, '_>) -> T) -> T {
        look(&Request {
            method: self.method.as_str(),
            url: self.url,
            headers: &|name| self.header(name),
            body: &LazyJson::new(&self.body, self.header("content-type")),
        })
    }
}

impl Source {
    fn check_signature(
        &self,
        request: &Request<'_, '_>,
        now: Time,
    ) -> std::result::Result<(), Forgery> {
        verify(
            &self.schemes().unwrap_or_default(),
            &self.secrets,
            request,
            now,
        )
    }

    /// The one that a genuine request was signed with.
    fn secret_of(&self, request: &Request<'_, '_>, now: Time) -> &str {
        let schemes = self.schemes().unwrap_or_default();
        let mut secrets = self.secrets.chunks(1);
        let found = secrets.find(|secret| verify(&schemes, secret, request, now).is_ok());
        found.map_or("", |secret| &secret[0])
    }

    /// The answer to a test of the URL that comes without a signature.
    fn unsigned_test(&self, request: &Request<'_, '_>) -> Option<Result<Answer>> {
        let preset = self.preset();
        if let Some(handshake) = preset.handshake.filter(|it| it.is_begun_by(request)) {
            let token = self.verify_token.as_deref();
            let mut secrets = self.secrets.iter();
            let answer = secrets.find_map(|secret| handshake.answer(request, secret, token));
            return Some(answer.ok_or_else(|| Error::forbidden(handshake.requirement())));
        }
        let case = preset.case_of(request, Purpose::UnsignedTest)?;
        Some(Ok(case.answer(request, "")))
    }

    fn attributes_of(&self, headers: &HeaderMap) -> Attributes {
        let schemes = self.schemes().unwrap_or_default();
        let own_credential = schemes.iter().find_map(|scheme| match scheme.signature {
            Place::Header(name) if scheme.algorithm.is_token() => Some(name),
            _ => None,
        });
        let headers = headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_bytes()));
        attributes::of_headers(&Vec::from_iter(headers), own_credential)
    }

    fn meaning(&self, context: &Context, request: &Request<'_, '_>) -> Result<Meaning> {
        let preset = self.preset();
        if let Some(case) = preset.case_of(request, Purpose::SignedTest) {
            let secret = self.secret_of(request, context.now());
            return Ok(Meaning::TestOfUrl(case.answer(request, secret)));
        }
        let (description, fault) = self.locators().describe(preset, request);
        let shape_fault = self.shape_fault(context, request.body)?;
        // Programs that post to a `provider: slack` read the usual reply, and Slack itself does not.
        let is_slack_itself =
            (request.headers)("user-agent").is_some_and(|it| it.starts_with("Slackbot"));
        let case = preset.case_of(request, Purpose::Event);
        let case = case.filter(|_| self.provider != Provider::Slack || is_slack_itself);
        Ok(Meaning::Event {
            description,
            fault: shape_fault.or(fault.map(|fault| fault.0)),
            answer: case.map(|case| case.answer(request, "")),
        })
    }
}

/// The draft of an inbound event. It has no fingerprint: a repeat is a repeat whatever its body.
pub(super) fn draft(
    source: &Item<Source>,
    description: Description,
    attributes: Attributes,
    content_type: String,
    body: Bytes,
) -> Draft {
    let message = Message {
        tenant: source.tenant.clone(),
        source: Some(source.name.clone()),
        event_type: description.event_type,
        subject: description.subject,
        version: description.version,
        content_type: Some(content_type),
        attributes,
        body: Some(body),
        ..Message::default()
    };
    let mut draft = Draft::new(message, Recipients::MatchingSubscribers);
    draft.identify(description.event_id);
    draft
}

impl Context {
    /// Fails unless there is such a source, so that the caller need not read a body for nothing.
    pub async fn tenant_of_source(&self, name: &str) -> Result<TenantId> {
        let source = match self.catalog.current().readable::<Source>(name) {
            Some(source) => source.clone(),
            None => {
                check::name("source", name).map_err(|_| Error::not_found("source", name))?;
                self.catalog.fresh().await?.require::<Source>(name)?
            }
        };
        Ok(TenantId::of(&source.tenant))
    }

    /// Records that a request to a source was refused for its size.
    pub async fn note_oversized(&self, name: &str, error: &Error) {
        let details = Details::new(RejectionReason::TooLarge, name, &error.message);
        self.log_refusal(details).await;
    }

    pub async fn receive(&self, name: &str, inbound: Inbound<'_>) -> Result<Received> {
        let source = self.catalog.current().require::<Source>(name)?;
        if let Some(answer) = inbound.inspect(|request| source.unsigned_test(request)) {
            if let Err(error) = &answer {
                let details = Details::new(RejectionReason::BadSignature, name, &error.message);
                self.log_refusal(details.because(diagnosis::HANDSHAKE.to_owned()))
                    .await;
            }
            return answer.map(Received::Answer);
        }
        if inbound.method != Method::POST {
            let message = format!("use POST for this path, not {}", inbound.method);
            return Err(Error::new(ErrorCode::MethodNotAllowed, message));
        }
        let source = self.verified(source, &inbound).await?;
        let decoded = self.decoder.decode(self, &source.tenant, &inbound).await;
        if let Err(error) = &decoded
            && error.code == ErrorCode::TooLarge
        {
            self.note_oversized(name, error).await;
        }
        let Decoded {
            body,
            fault: coding_fault,
            memory: _memory,
        } = decoded?;
        let inbound = Inbound { body, ..inbound };
        let (description, fault, answer) = match inbound.inspect(|it| source.meaning(self, it))? {
            Meaning::TestOfUrl(answer) => return Ok(Received::Answer(answer)),
            Meaning::Event {
                description,
                fault,
                answer,
            } => (description, fault, answer),
        };
        let attributes = source.attributes_of(inbound.headers);
        let content_type = inbound.content_type();
        if let Some(fault) = coding_fault.or(fault) {
            let details = Details {
                content_type: Some(content_type),
                event: Some(description),
                attributes,
                ..Details::new(RejectionReason::InvalidShape, name, &fault)
            };
            self.keep_refused(details, inbound.body).await?;
            return Err(Error::invalid(fault));
        }
        let draft = draft(&source, description, attributes, content_type, inbound.body);
        let trace = TraceHeaders::of_request(inbound.headers);
        let accepted = self.accept_one(draft, trace.as_ref()).await?;
        Ok(match answer {
            Some(answer) => Received::Answer(answer),
            None => Received::Event(event_published(self, Viewer::Operator, accepted)),
        })
    }

    /// The source, with the settings under which the request is genuine.
    async fn verified(
        &self,
        source: Arc<Item<Source>>,
        inbound: &Inbound<'_>,
    ) -> Result<Arc<Item<Source>>> {
        let check = |source: &Source| inbound.inspect(|it| source.check_signature(it, self.now()));
        let Err(forgery) = check(&source) else {
            return Ok(source);
        };
        // Another node may have just been given the secret.
        let newest = self
            .catalog
            .fresh()
            .await?
            .require::<Source>(&source.name)?;
        if newest.value != source.value && check(&newest).is_ok() {
            return Ok(newest);
        }
        let message = forgery.to_string();
        let cause = inbound.inspect(|request| diagnosis::of(&source, &forgery, request));
        let details = Details::new(RejectionReason::BadSignature, &source.name, &message);
        self.log_refusal(details.because(cause)).await;
        Err(Error::new(ErrorCode::Unauthorized, message))
    }
}
