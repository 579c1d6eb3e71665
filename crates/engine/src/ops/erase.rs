//! Erasure: payloads and answers go; ids stay, so repeats are still known.

use reknock_client::types::{Erased, EventScope, Nothing};
use reknock_core::Id;
use reknock_store::{Access, Changes, DeliveryFilter, IdRange, MessageFilter};

use super::event::{self, Walk};
use crate::writer::command::Action;
use crate::{Call, Engine, Result};

/// Deliveries are stopped before their payload goes, so none is sent without one. The second
/// pass catches one that a replay made in between.
async fn erase(engine: &Engine, messages: Vec<Id>) -> Result<()> {
    let filter = DeliveryFilter { messages: Some(messages.clone()), ..DeliveryFilter::default() };
    engine.act_on_all(&filter, IdRange::ALL, Some(Action::Erase)).await?;
    let mut tx = engine.store.begin(Access::Write).await?;
    tx.erase_messages(&messages).await?;
    tx.commit(Changes::default()).await?;
    engine.act_on_all(&filter, IdRange::ALL, Some(Action::Erase)).await.map(drop)
}

pub async fn event(engine: &Engine, call: &Call, scope: EventScope) -> Result<Erased> {
    let event = event::find(&mut engine.store.read().await?, call, scope).await?;
    erase(engine, vec![event.id]).await?;
    // Reports on its deliveries quote the payload and the answers.
    let reports = engine.store.read().await?.reports_about(&[event.id]).await?;
    erase(engine, reports).await?;
    Ok(Erased { erased: 1 })
}

pub async fn tenant(engine: &Engine, call: &Call, _: Nothing) -> Result<Erased> {
    let filter =
        MessageFilter { tenant: Some(call.tenant(Some(call.id.clone()))?), ..MessageFilter::default() };
    let (mut walk, mut erased) = (Walk::new(engine, filter, IdRange::ALL).await?, 0);
    while let Some(messages) = walk.next(engine).await? {
        erased += messages.iter().filter(|message| !message.erased).count() as u64;
        erase(engine, messages.iter().map(|message| message.id).collect()).await?;
    }
    Ok(Erased { erased })
}
