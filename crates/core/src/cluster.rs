//! Which node owns a lane, and when a node counts as dead.

use std::collections::HashMap;
use std::time::Duration;

use crate::{LaneId, NodeId};

pub const HEARTBEAT_EVERY: Duration = Duration::from_secs(1);
/// Long enough to outlast a wait on a frozen node's locks, short enough to move on within 15 s.
pub const DEAD_AFTER: Duration = Duration::from_secs(8);
/// Looks that must all find a counter unmoved. A watcher that was itself frozen has had only one.
const DEAD_AFTER_LOOKS: u32 = 4;

/// Rendezvous hashing: every node reaches the same answer from the same members, and a change of
/// members moves only the lanes that it must.
pub fn owner(lane: LaneId, members: impl Iterator<Item = NodeId>) -> Option<NodeId> {
    // The SplitMix64 finaliser. Nodes of different releases must agree, so it never changes.
    let mix = |mut x: u64| {
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    members.max_by_key(|node| mix(lane.0.cast_unsigned() ^ mix(node.0.cast_unsigned())))
}

/// What a node knows of its own heartbeat counter, which only it moves, and which starts at random.
///
/// If the database goes back in time, the counter falls, or its number is given to another node.
#[derive(Debug)]
pub struct OwnBeat {
    committed: i64,
    /// Beats since then whose commits may or may not have landed.
    in_doubt: i64,
}

impl OwnBeat {
    pub fn new(first: i64) -> OwnBeat {
        OwnBeat {
            committed: first,
            in_doubt: 0,
        }
    }

    /// Whether `beat`, which was just stored, follows from this node's earlier ones.
    pub fn is_followed_by(&self, beat: i64) -> bool {
        (self.committed + 1..=self.committed + 1 + self.in_doubt).contains(&beat)
    }

    pub fn note_doubt(&mut self) {
        self.in_doubt += 1;
    }
}

/// Watches heartbeat counters on a monotonic clock, so that no clock step can kill a node.
#[derive(Debug, Default)]
pub struct Watch {
    seen: HashMap<NodeId, Sighting>,
}

#[derive(Clone, Copy, Debug)]
struct Sighting {
    beat: i64,
    since: Duration,
    looks: u32,
}

impl Watch {
    /// Takes every node's counter, and returns the dead. `uptime` is the watcher's own.
    pub fn look(&mut self, beats: &[(NodeId, i64)], uptime: Duration) -> Vec<NodeId> {
        let before = std::mem::take(&mut self.seen);
        let mut dead = Vec::new();
        for &(node, beat) in beats {
            let unmoved = before
                .get(&node)
                .copied()
                .filter(|sighting| sighting.beat == beat);
            let mut sighting = unmoved.unwrap_or(Sighting {
                beat,
                since: uptime,
                looks: 0,
            });
            sighting.looks += 1;
            if sighting.looks >= DEAD_AFTER_LOOKS && uptime - sighting.since >= DEAD_AFTER {
                dead.push(node);
            }
            self.seen.insert(node, sighting);
        }
        dead
    }

    /// The database was out of reach, and may have been for the others too.
    pub fn forget(&mut self) {
        self.seen.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_spread_evenly_and_only_a_leaver_s_move() {
        let mut shares = HashMap::new();
        for lane in (0..3000).map(LaneId) {
            let before = owner(lane, (1..=3).map(NodeId)).unwrap();
            let after = owner(lane, (1..=2).map(NodeId)).unwrap();
            assert!(before == after || before == NodeId(3));
            *shares.entry(before).or_insert(0) += 1;
        }
        assert!(
            shares.values().all(|share| (900..1100).contains(share)),
            "{shares:?}"
        );
    }

    #[test]
    fn a_node_knows_its_own_counter_through_commits_in_doubt() {
        let mut own = OwnBeat::new(100);
        let accepted =
            |own: &OwnBeat| Vec::from_iter((0..200).filter(|it| own.is_followed_by(*it)));
        assert_eq!(accepted(&own), [101]);
        own.note_doubt();
        own.note_doubt();
        assert_eq!(accepted(&own), [101, 102, 103]);
    }

    #[test]
    fn only_a_counter_that_stands_still_under_watch_is_dead() {
        let at = Duration::from_secs;
        let mut watch = Watch::default();
        for second in 0..8 {
            assert_eq!(
                watch.look(&[(NodeId(1), second), (NodeId(2), 5)], at(second as u64)),
                []
            );
        }
        assert_eq!(
            watch.look(&[(NodeId(1), 8), (NodeId(2), 5)], at(8)),
            [NodeId(2)]
        );
        assert_eq!(
            watch.look(&[(NodeId(1), 8)], at(100)),
            [],
            "the watcher itself was away"
        );
    }

    #[test]
    fn the_wait_for_a_death_starts_again_after_an_outage() {
        let mut watch = Watch::default();
        let mut dead_at = Vec::new();
        for second in 100..=114 {
            if second == 106 {
                watch.forget();
            }
            let dead = watch.look(&[(NodeId(1), 5)], Duration::from_secs(second));
            dead_at.extend(dead.iter().map(|_| second));
        }
        assert_eq!(dead_at, [114]);
    }
}
