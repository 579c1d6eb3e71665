//! Core's decisions. Those that depend on time run on a simulated clock.

mod bounds;
mod budgets;
mod claims;
mod counts;
mod cron;
mod endings;
mod fairness;
mod health;
mod inbound;
mod joins;
mod leases;
mod limits;
mod node;
mod order;
mod parsers;
mod permits;
mod presets;
mod providers;
mod ranks;
mod recovery;
mod requests;
mod routing;
mod stored;
mod tenants;

use proptest::test_runner::{Config, RngSeed};
use reknock_core::Time;

/// 2030-01-01.
const START: Time = Time(1_893_456_000_000);

/// The same cases on every run, and no files left behind.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7337),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}
