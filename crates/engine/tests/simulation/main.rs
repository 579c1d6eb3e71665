//! Real engines on real databases, driven by a seeded schedule and checked against a model.
//! `docs/internals/simulation.md` describes it.

mod callers;
mod disk;
mod ending;
#[allow(dead_code, reason = "the engine's other tests use the rest")]
#[path = "../engine/faulty.rs"]
mod faulty;
mod history;
mod model;
mod outbox;
mod plan;
mod process;
mod receivers;
mod run;
mod troubles;
mod world;

use std::collections::BTreeMap;
use std::sync::Mutex;

use history::History;

/// Enough for each of the hard cases to come up.
const USUAL_SEEDS: u64 = 150;
const USUAL_SEEDS_IN_A_CLUSTER: u64 = 6;
/// They mostly wait, on the real clock.
const CLUSTERS_AT_ONCE: usize = 6;
/// It stops once so many seeds have broken a promise.
const MOST_REPORTED: usize = 10;

fn variable(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a number")),
    )
}

fn check_seeds(usual_count: u64, at_once: usize, simulate: fn(u64) -> History) {
    let first = variable("SIMULATION_SEED");
    let count = variable("SIMULATION_COUNT").unwrap_or(first.map_or(usual_count, |_| 1));
    let seeds = Mutex::new((first.unwrap_or(0)..).take(count as usize));
    let met = Mutex::new(BTreeMap::from(model::HARD_CASES.map(|(name, _)| (name, 0))));
    let broken = Mutex::new(Vec::new());
    let next_seed = || {
        seeds
            .lock()
            .unwrap()
            .next()
            .filter(|_| broken.lock().unwrap().len() < MOST_REPORTED)
    };
    let play = || {
        while let Some(seed) = next_seed() {
            let history = std::panic::catch_unwind(|| simulate(seed));
            let Ok(history) = history else {
                return broken.lock().unwrap().push((seed, "a panic".to_owned()));
            };
            let verdict = model::check(&history);
            if count == 1 || (verdict.is_err() && !history.is_exact) {
                println!("{history}");
            }
            broken
                .lock()
                .unwrap()
                .extend(verdict.err().map(|why| (seed, why)));
            for (name, is_met) in model::HARD_CASES {
                *met.lock().unwrap().entry(name).or_default() += u64::from(is_met(&history));
            }
        }
    };
    std::thread::scope(|threads| (0..at_once).for_each(|_| drop(threads.spawn(play))));

    let mut broken = broken.into_inner().unwrap();
    broken.sort();
    let report = Vec::from_iter(
        broken
            .iter()
            .map(|(seed, why)| format!("seed {seed}: {why}")),
    );
    assert!(
        broken.is_empty(),
        "SIMULATION_SEED plays one again, and prints its trace:\n{}",
        report.join("\n")
    );
    let met = met.into_inner().unwrap();
    println!("of {count} seeds, these many had: {met:#?}");
    assert!(
        count < USUAL_SEEDS || met.values().all(|seeds| *seeds > 0),
        "the schedules have become too tame"
    );
}

#[test]
fn promises_hold_on_one_node() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    check_seeds(USUAL_SEEDS, cores, run::alone);
}

#[test]
fn promises_hold_on_several_nodes() {
    check_seeds(
        USUAL_SEEDS_IN_A_CLUSTER,
        CLUSTERS_AT_ONCE,
        run::in_a_cluster,
    );
}

#[test]
fn a_seed_repeats_exactly() {
    let trace = |seed| run::alone(seed).to_string();
    let traces = Vec::from_iter((0..20).map(trace));
    // Another thread has other hash keys, and here other seeds come first.
    let again = std::thread::spawn(move || Vec::from_iter((0..20).rev().map(trace)))
        .join()
        .unwrap();
    for (seed, (first, second)) in traces.iter().zip(again.iter().rev()).enumerate() {
        assert_eq!(
            first.lines().zip(second.lines()).find(|(a, b)| a != b),
            None,
            "seed {seed}"
        );
        assert_eq!(first.len(), second.len(), "seed {seed}");
    }
    assert_ne!(traces[0], traces[1]);
}
