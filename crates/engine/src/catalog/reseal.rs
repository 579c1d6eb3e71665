//! Changing the encryption key, or beginning to have one.
//!
//! Nodes go on sealing with the key before until every one of them has the new one. Then all turn
//! to that in one change of the catalog, and what is stored is sealed again, a page at a time.

use reknock_store::{Access, CatalogKind, Changes, Resealing, SEALED_COLUMNS};

use super::objects::Installation;
use super::{Cache, Catalog, INSTALLATION, Transaction};
use crate::Result;
use crate::vault::{NO_KEY, Vault};

fn put_key_ids(edit: &mut Transaction<'_>, keys: Vec<String>) -> Result<()> {
    let installation = Installation {
        keys,
        ..edit.catalog.installation().value.clone()
    };
    edit.put(INSTALLATION, installation)?;
    Ok(())
}

/// The first node to bring a key writes down which one the installation has so far.
pub async fn note_present_key(edit: &mut Transaction<'_>) -> Result<()> {
    let vault = &edit.base.vault;
    if !vault.has_key() || !edit.catalog.key_ids().is_empty() {
        return Ok(());
    }
    let stored = edit.tx.catalog_page(CatalogKind::Installation, "", 1);
    let id = match stored.await?.first() {
        Some(entry) => vault.key_id_of(&entry.settings)?,
        None => vault.own_key_id(),
    };
    vault.seal_with(id);
    put_key_ids(edit, vec![id.to_owned()])
}

/// Whether another key than this node's still seals, and need not. A first key waits for no other
/// node: one that has a key must never store a secret in the clear.
pub fn is_agreed(catalog: &Catalog, vault: &Vault) -> bool {
    let own = vault.own_key_id();
    let Some(sealing) = catalog.key_ids().first().filter(|id| *id != own) else {
        return false;
    };
    sealing == NO_KEY || catalog.members().iter().all(|member| member.key == own)
}

/// Returns whether it began.
pub async fn begin_if_agreed(edit: &mut Transaction<'_>) -> Result<bool> {
    let vault = &edit.base.vault;
    if !is_agreed(&edit.catalog, vault) {
        return Ok(false);
    }
    let own = vault.own_key_id().to_owned();
    let mut keys = edit.catalog.key_ids().to_vec();
    keys.retain(|id| *id != own);
    keys.insert(0, own);
    put_key_ids(edit, keys)?;
    let mut changes = Changes::default();
    changes.put_resealing(Resealing::default());
    edit.tx.apply(changes).await?;
    tracing::info!("sealing the stored secrets with the new encryption key");
    Ok(true)
}

pub fn is_under_way(catalog: &Catalog) -> bool {
    catalog.key_ids().len() > 1
}

/// Seals one page again. What the values say stays the same, so that is no change of the catalog.
/// Returns whether settings may be left.
pub async fn step(cache: &Cache) -> Result<bool> {
    let mut transaction = cache.begin(Access::Write).await?;
    if !is_under_way(&transaction.catalog) {
        return Ok(false);
    }
    let mut progress = transaction.tx.lock_resealing().await?;
    let Some(column) = SEALED_COLUMNS.get(progress.column) else {
        drop(transaction);
        finish(cache).await?;
        return Ok(false);
    };
    let page = transaction.tx.sealed_page(column, progress.next).await?;
    match page.next {
        Some(next) => progress.next = next,
        None => {
            progress.column += 1;
            progress.next = 0;
        }
    }
    let mut changes = Changes::default();
    for (key, sealed) in page.values {
        if let Some(renewed) = cache.base.vault.renewed(&sealed) {
            changes.swap_sealed(column, key, sealed, renewed);
            progress.done += 1;
        }
    }
    changes.put_resealing(progress);
    transaction.commit_with(changes).await?;
    Ok(column.has_settings)
}

async fn finish(cache: &Cache) -> Result<()> {
    let mut edit = cache.edit().await?;
    let is_at_end = edit.tx.resealing().await?.column >= SEALED_COLUMNS.len();
    if is_at_end && is_under_way(&edit.catalog) {
        let only = edit.catalog.key_ids()[..1].to_vec();
        put_key_ids(&mut edit, only)?;
        edit.commit().await?;
        tracing::info!("every secret is sealed with the new encryption key; the old key can go");
    }
    Ok(())
}
