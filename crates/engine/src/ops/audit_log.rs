//! What the audit log says of a call, and reading that log.

use reknock_api::operations::Policy;
use reknock_api::types::{AuditEntry, AuditQuery, Json, Page};
use reknock_core::check;
use reknock_store::{Access, AuditFilter, AuditRecord};

use super::Context;
use super::auth::ENVIRONMENT;
use super::call::Call;
use super::paging::Window;
use crate::Result;
use crate::address::origin_in;
use crate::audit::Trail;
use crate::catalog::objects::Subscriber;
use crate::json::Fields;

/// The fields of a request that can name what it acts on, the best first.
const NAMING: [&str; 4] = ["id", "name", "subscriber_id", "tenant"];
/// The fields of a bulk action whose values are not written down.
const UNRECORDED: [&str; 3] = ["note", "idempotency_key", "dry_run"];

fn text_of(value: &Json) -> String {
    value.parse().unwrap_or_else(|_| value.text().to_owned())
}

fn filters_in(given: &Fields) -> String {
    let mut filters = Vec::new();
    for (name, value) in given {
        let value = match name.as_str() {
            // It may have been given as a whole URL, with a token in it.
            "origin" => origin_in(&text_of(value)).unwrap_or_default(),
            name if UNRECORDED.contains(&name) => continue,
            _ => text_of(value),
        };
        filters.push(format!("{name}={value}"));
    }
    filters.join(" ")
}

impl Context {
    /// `None` for a dry run.
    pub(crate) fn trail_for<O: Policy>(&self, call: &Call, mut given: Fields) -> Option<Trail> {
        given.retain(|_, value| value.text() != "null");
        if given.get("dry_run").is_some_and(|it| it.text() == "true") {
            return None;
        }
        let named = |name: &str| given.get(name).map(text_of);
        let target = if O::PATH_ID.is_some() {
            Some(call.id.clone())
        } else if O::HANDLING.shares_path_with.is_some() {
            Some(filters_in(&given))
        } else {
            NAMING.into_iter().find_map(named)
        };
        let principal = &call.principal;
        let concerned = match O::PATH_ID {
            Some("tenant") => target.clone(),
            _ if O::ID.starts_with("subscriber.") => self.tenant_of_subscriber(&call.id),
            _ => named("subscriber_id").and_then(|id| self.tenant_of_subscriber(&id)),
        };
        let tenant = principal.tenant.clone().or(named("tenant")).or(concerned);
        let unset = given.remove("unset").and_then(|it| it.parse().ok());
        let mut fields: Vec<String> = unset.unwrap_or_default();
        fields.extend(given.into_keys());
        fields.sort_unstable();
        let via = if principal.is_portal {
            "portal"
        } else {
            call.via
        };
        Some(Trail::new(AuditRecord {
            id: self.new_ids(1, self.now()),
            operation: O::ID.to_owned(),
            key_id: Some(principal.key_id.clone()).filter(|id| id != ENVIRONMENT),
            key_name: principal.name.clone(),
            via: via.to_owned(),
            target,
            tenant,
            fields,
        }))
    }

    fn tenant_of_subscriber(&self, id: &str) -> Option<String> {
        let catalog = self.catalog.current();
        Some(catalog.get::<Subscriber>(id)?.tenant.clone())
    }

    /// For a call that has committed nothing, as when it only read a secret.
    pub(crate) async fn store_rest_of(&self, trail: &Trail) -> Result<()> {
        if !trail.unstored().is_empty() {
            let transaction = self.catalog.begin(Access::Write).await?;
            trail.during(transaction.commit()).await?;
        }
        Ok(())
    }
}

pub async fn list(context: &Context, _: &Call, query: AuditQuery) -> Result<Page<AuditEntry>> {
    let window = Window::new(query.paging())?;
    for (field, value) in [
        ("operation", &query.operation),
        ("target", &query.target),
        ("tenant", &query.tenant),
        ("key_name", &query.key_name),
        ("via", &query.via),
    ] {
        check::optional(check::line, field, value)?;
    }
    let filter = AuditFilter {
        target: query.target,
        tenant: query.tenant,
        operation: query.operation,
        key_name: query.key_name,
        via: query.via,
    };
    let mut tx = context.store.read().await?;
    let found = tx
        .audit_records(&filter, window.range, window.to_read())
        .await?;
    let Page { items, next_cursor } = window.cut(found, |record| (record.id, 0));
    let view = |record: AuditRecord| AuditEntry {
        id: record.id.text("aud"),
        at: record.id.created_at(),
        operation: record.operation,
        target: record.target,
        key_name: record.key_name,
        tenant: record.tenant,
        via: record.via,
        fields: record.fields,
        key_id: record.key_id,
    };
    Ok(Page {
        items: items.into_iter().map(view).collect(),
        next_cursor,
    })
}
