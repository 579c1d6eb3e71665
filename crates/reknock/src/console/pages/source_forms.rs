//! Changing sources.

use reknock_core::preset::PRESETS;

use super::dangling;
use super::prelude::*;

fn preset_field() -> Field {
    let mut names = Vec::from_iter(PRESETS.iter().map(|preset| preset.name.to_owned()));
    names.sort_unstable();
    field("preset", "Provider", Kind::OneOf(names))
        .example("another")
        .hint("For one that is not listed, say under More settings how it signs.")
        .emptied(Emptied::Unset)
}

fn secrets_field() -> Field {
    field("secrets", "Secrets", Kind::Lines)
}

fn advanced_fields() -> [Field; 12] {
    let place = |name, label, kind| field(name, label, kind).emptied(Emptied::Unset);
    [
        place("event_id", "Where the event id is", Kind::Lines)
            .example("/id")
            .hint(
                "A JSON Pointer or `header:Name`, as are the next three. \
                 Several lines together make one id.",
            ),
        place("event_type", "Where the type is", Kind::Text).example("/type"),
        place("subject", "Where the subject is", Kind::Text),
        place("version", "Where the version is", Kind::Text),
        field(
            "version_is_time",
            "A version that is a number is",
            Kind::Either("Unix seconds", "A counter"),
        ),
        place("verify", "How requests are checked", Kind::Json)
            .example(r#"{"header": "X-Signature"}"#)
            .hint("A scheme, or `token_header`, or `basic`."),
        place("verify_token", "Verify token", Kind::Text)
            .hint("For `meta`: what its handshake presents."),
        place("schema", "JSON Schema", Kind::Json)
            .hint("A body that does not meet it is refused, and kept for you to admit."),
        field("header", "Signature header", Kind::Text)
            .hint("With the next three: a plain HMAC of the body, if no provider is chosen.")
            .emptied(Emptied::ReplacedBy(&["preset", "verify"])),
        field("hash", "Hash", Kind::OneOf(words::<HashKind>())).example("sha256"),
        field("encoding", "Encoding", Kind::OneOf(words::<Encoding>())).example("hex"),
        place("prefix", "Text before the signature", Kind::Text),
    ]
    .map(Field::advanced)
}

pub async fn create(visit: &Visit) -> Result<Screen> {
    Form::new("New source", "Create source", "sources")
        .fields([
            field("name", "Name", Kind::Text)
                .example("stripe")
                .hint("Requests come to `/in/` and this name.")
                .required(),
            preset_field(),
            secrets_field()
                .hint("From the provider, one on each line. Any of them verifies a request.")
                .required(),
            field("url", "Forward to a URL", Kind::Text).example("https://example.com/webhooks"),
            field("queue", "Or put in a queue", Kind::Text)
                .hint("Either one makes a subscriber. You can add more later."),
            field(
                "forward_headers",
                "Headers to pass on to the URL",
                Kind::Lines,
            )
            .example("x-github-*")
            .hint("One pattern on each line.")
            .advanced(),
            field("tenant", "Tenant", Kind::Text)
                .example("default")
                .advanced(),
        ])
        .fields(advanced_fields())
        .suggesting(&serde_json::json!({ "preset": visit.query.given("preset") }))
        .expecting(Expected::Absent)
        .run::<SourceCreate>(visit, |source| {
            Screen::done(url_of("source", &source.name), "Created.")
        })
        .await
}

pub async fn edit(visit: &Visit) -> Result<Screen> {
    let source = visit.call::<SourceGet>(visit.id(), Nothing {}).await?;
    Form::new(format!("Edit {}", source.name), "Save", visit.to("source"))
        .fields([
            preset_field(),
            secrets_field().hint(
                "Empty keeps the present ones. \
                 To rotate, give the old and the new, one on each line.",
            ),
        ])
        .fields(advanced_fields())
        .about(source.created_at)
        .editing(&source)
        .run::<SourceUpdate>(visit, |_| Screen::done(visit.to("source"), "Saved."))
        .await
}

fn taken(beginning: &str, is_duplicate: bool, deliveries: u64) -> String {
    if is_duplicate {
        return "An event with its id had come before, so nothing new is sent.".to_owned();
    }
    format!("{beginning}, making {}.", format::deliveries(deliveries))
}

pub async fn test(visit: &Visit) -> Result<Screen> {
    Form::new(
        format!("Test {}", visit.id()),
        "Send sample",
        visit.to("source"),
    )
    .intro("The source gets a sample as if from its provider, and its subscribers get the event.")
    .fields([
        field("type", "Type", Kind::Text).example("reknock.test"),
        field("payload", "Payload", Kind::Json).hint("Leave it empty for a small sample."),
    ])
    .run::<SourceTest>(visit, |tested| {
        let notice = taken(
            "The sample was taken",
            tested.duplicate,
            tested.deliveries.len() as u64,
        );
        Screen::done(visit.to("source"), notice)
    })
    .await
}

pub async fn admit(visit: &Visit) -> Result<Screen> {
    let back = url_of("source", visit.query.text("source"));
    Form::new("Admit this request?", "Admit", back.clone())
        .run::<SourceAdmit>(visit, |event| {
            Screen::done(
                back,
                taken("Admitted", event.duplicate, event.delivery_count),
            )
        })
        .await
}

pub async fn delete(visit: &Visit) -> Result<Screen> {
    let source = visit.call::<SourceGet>(visit.id(), Nothing {}).await?;
    Form::new(
        format!("Delete {}?", visit.id()),
        "Delete",
        visit.to("source"),
    )
    .about(source.created_at)
    .intro("The provider's requests will be refused. Its subscribers and events stay.")
    .dangerous()
    .run::<SourceDelete>(visit, |reply| {
        let notice = dangling::after_delete("Deleted.", &reply.dangling, reply.dangling_count);
        Screen::done("sources", notice)
    })
    .await
}
