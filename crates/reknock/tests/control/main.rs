//! Containing trouble and recovering from it: order, limits, unknown outcomes, replay, reports,
//! erasure, push subscriptions and cron, each once through HTTP.

mod cron;
mod dead_letters;
mod erasure;
mod limits;
mod order;
mod push_subscriptions;
mod recovery;
mod refusals;
mod reports;
mod support;
mod unknown;
