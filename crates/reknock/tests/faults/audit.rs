//! Compares what was accepted with what the application did, and with the ledger.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use reknock_testkit::{Api, PATIENCE};
use serde_json::{Value, json};

use crate::application::Application;
use crate::load::STEPS;

/// The label or tenant of deliveries that a test stores beside the load, and checks itself.
pub const BALLAST: &str = "ballast";

/// What one publisher had accepted, in order.
pub struct Stream {
    pub name: String,
    pub numbers: Vec<u32>,
    pub receivers: &'static [&'static str],
    pub is_ordered: bool,
}

#[derive(Debug, Default)]
pub struct Counts {
    pub unanswered: usize,
    pub accepted: usize,
    /// One for each event and receiver.
    pub owed: usize,
    pub recorded: usize,
    pub succeeded: usize,
    pub delivered: usize,
    pub effects: usize,
    pub lost: usize,
    pub out_of_order: usize,
    pub repeated: usize,
    /// The deliveries with a repeat that the ledger does not account for.
    pub unexplained: Vec<Value>,
}

impl Counts {
    /// Prints them, and fails unless every promise held.
    pub fn judge(&self, title: &str) {
        let Counts {
            unanswered,
            accepted,
            owed,
            delivered,
            effects,
            lost,
            out_of_order,
            repeated,
            ..
        } = self;
        println!(
            "{title}: {accepted} accepted, {owed} deliveries owed, {delivered} delivered, \
             {lost} lost, {repeated} repeated ({} unexplained), {effects} effects, \
             {out_of_order} out of order; callers tried again {unanswered} times",
            self.unexplained.len()
        );
        assert_eq!(
            (*lost, *out_of_order, &self.unexplained),
            (0, 0, &Vec::new())
        );
        assert_eq!([*effects, self.recorded, self.succeeded], [*owed; 3]);
        assert!(*unanswered > 0, "the faults met no request");
    }
}

fn owed(streams: &[Stream]) -> usize {
    streams
        .iter()
        .map(|stream| stream.numbers.len() * stream.receivers.len())
        .sum()
}

/// Waits until everything has arrived and been settled, or nothing has happened for a long time.
pub async fn drain(node: &Api, application: &Application, streams: &[Stream]) {
    let (mut effects, mut changed) = (0, Instant::now());
    while changed.elapsed() < PATIENCE {
        if effects != application.effect_count() {
            (effects, changed) = (application.effect_count(), Instant::now());
        }
        let none_is = async |state| {
            node.get(&format!("delivery/list?limit=1&state={state}"))
                .await["items"]
                == json!([])
        };
        // One that goes from running to pending between two looks is seen by the third.
        if effects as usize >= owed(streams)
            && none_is("pending").await
            && none_is("running").await
            && none_is("pending").await
        {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

pub async fn count(node: &Api, application: &Application, streams: &[Stream]) -> Counts {
    let (effects, arrivals) = (application.effects(), application.arrivals());
    let mut ledger = node.list_all("delivery/list?limit=1000").await;
    ledger.retain(|delivery| delivery["label"] != BALLAST && delivery["tenant"] != BALLAST);
    let mut counts = Counts {
        accepted: streams.iter().map(|stream| stream.numbers.len()).sum(),
        owed: owed(streams),
        recorded: ledger.len(),
        succeeded: ledger
            .iter()
            .filter(|delivery| delivery["state"] == "succeeded")
            .count(),
        delivered: arrivals.values().map(Vec::len).sum(),
        effects: effects.values().map(Vec::len).sum(),
        ..Counts::default()
    };
    for stream in streams {
        for receiver in stream.receivers {
            let done = effects
                .get(&((*receiver).into(), stream.name.clone()))
                .map_or(&[][..], Vec::as_slice);
            let mut missing = BTreeMap::<u32, isize>::new();
            for number in &stream.numbers {
                *missing.entry(*number).or_default() += 1;
            }
            for number in done {
                *missing.entry(*number).or_default() -= 1;
            }
            counts.lost += missing
                .values()
                .map(|count| *count.max(&0) as usize)
                .sum::<usize>();
            counts.out_of_order += done
                .windows(2)
                .filter(|pair| stream.is_ordered && pair[0] > pair[1])
                .count();
        }
    }
    for (first, second) in STEPS {
        counts.out_of_order += application.early_count(first, second) as usize;
    }
    // SQS's consumers know a message by its id.
    let mut by_key = HashMap::new();
    for delivery in &ledger {
        for field in ["id", "idempotency_key"] {
            by_key.insert(delivery[field].as_str().unwrap(), &delivery["id"]);
        }
    }
    for (key, attempts) in arrivals.iter().filter(|(_, attempts)| attempts.len() > 1) {
        counts.repeated += attempts.len() - 1;
        let delivery = node
            .get(&format!(
                "delivery/get/{}",
                by_key[key.as_str()].as_str().unwrap()
            ))
            .await;
        if !attempts
            .windows(2)
            .all(|pair| pair[0] < pair[1] && is_in_doubt(&delivery, pair[0]))
        {
            counts
                .unexplained
                .push(json!({"arrived": attempts, "delivery": delivery}));
        }
    }
    counts
}

/// Whether the ledger admits that this attempt may have arrived.
fn is_in_doubt(delivery: &Value, number: u32) -> bool {
    let mut attempts = delivery["attempts"].as_array().unwrap().iter();
    attempts.any(|it| {
        it["number"] == number && (it["outcome"] == "unknown" || it["category"] == "lease_expired")
    })
}
