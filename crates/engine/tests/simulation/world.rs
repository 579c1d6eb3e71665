//! What surrounds the engines and outlives their crashes: time, the schedule and the history.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fastrand::Rng;
use reknock_core::{Span, Time};
use reknock_engine::Clock;
use tokio::sync::watch;

use crate::history::{History, Line, Moment};
use crate::outbox::Outbox;
use crate::plan::{Change, Plan, Turn, millis};
use crate::troubles::Troubles;

/// 2030-01-01T00:00:00Z.
const START: Time = Time(1_893_456_000_000);
/// A writer may have begun this many batches by the time that an earlier one's attempts are seen.
const BATCHES_IN_DOUBT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    SettingUp,
    Playing,
    /// The schedule is over, so nothing fails and receivers accept everything.
    Calm,
    Over,
}

/// What a node is to do next.
pub enum Cue {
    SetUp,
    Play(Turn),
    Finish,
    Leave,
}

#[derive(Default)]
pub struct Node {
    /// While it is not, nothing that its process still does is seen, or reaches the disk.
    pub is_up: bool,
    pub is_stopping: bool,
    pub troubles: Troubles,
    last_batches: VecDeque<Moment>,
}

/// A lane's changes that have had their turn and no answer yet.
#[derive(Default)]
pub struct Errands {
    pub waiting: VecDeque<Change>,
    /// The node on which they are being made.
    pub runner: Option<usize>,
}

pub struct World {
    pub history: History,
    pub rng: Rng,
    pub clock: Clock,
    steady: Clock,
    /// When the last process ended, by each of the two clocks.
    ended_at: (Time, Time),
    pub stage: Stage,
    /// The faults are so long past that no call may fail any more.
    pub has_caught_up: bool,
    pub nodes: Vec<Node>,
    pub errands: Vec<Errands>,
    pub outbox: Option<Outbox>,
    turns_taken: usize,
    /// The node whose turn it is.
    player: Option<usize>,
    cues: watch::Sender<()>,
}

/// The world, as one node has it.
#[derive(Clone)]
pub struct Shared {
    world: Arc<Mutex<World>>,
    pub node: usize,
}

impl World {
    pub fn uptime(&self) -> Span {
        self.steady.now() - START
    }

    pub fn note(&mut self, text: String) -> Moment {
        self.history.lines.push(Line {
            uptime: self.uptime(),
            wall: self.clock.now(),
            text,
        });
        self.history.end()
    }

    pub fn complain(&mut self, complaint: String) {
        self.note(complaint.clone());
        self.history.complaints.push(complaint);
    }

    pub fn jump(&mut self, by: Span) {
        self.note(format!("the clock jumps by {} ms", by.0));
        self.clock.step(by);
        self.history.clock_went_back |= by < Span::ZERO;
        self.note("the clock has jumped".into());
    }

    pub fn begin_process(&mut self, node: usize) {
        if self.history.is_exact {
            // Each process has a paused runtime of its own, so the clocks are carried over to it.
            let (wall, steady) = self.ended_at;
            let away = millis(&mut self.rng, &[1, 1, 400]);
            self.clock = Clock::starting_at(wall + away);
            self.steady = Clock::starting_at(steady + away);
        }
        self.nodes[node].is_up = true;
        self.nodes[node].is_stopping = false;
        self.note(format!("node {node} starts"));
    }

    pub fn note_departure(&mut self, node: usize) {
        self.nodes[node].is_stopping = true;
        self.history.departures.push((node, self.history.end()));
    }

    pub fn strike_down(&mut self, node: usize) {
        self.note_departure(node);
        self.nodes[node].is_up = false;
        self.cues.send_replace(());
    }

    pub fn end_process(&mut self, node: usize) {
        if self.stage < Stage::Over {
            let at = self.note(format!("node {node} is gone"));
            self.history.lapses.push(at);
        }
        self.ended_at = (self.clock.now(), self.steady.now());
        self.strike_down(node);
        self.end_turn(node);
        for errands in &mut self.errands {
            errands.runner.take_if(|runner| *runner == node);
        }
    }

    pub fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.cues.send_replace(());
    }

    pub fn end_turn(&mut self, node: usize) {
        self.player.take_if(|player| *player == node);
        self.cues.send_replace(());
    }

    fn cue_for(&mut self, node: usize) -> Option<Cue> {
        if !self.nodes[node].is_up || self.stage == Stage::Over {
            return Some(Cue::Leave);
        }
        let turn = self.history.plan.turns.get(self.turns_taken).copied();
        match (self.stage, self.player, turn) {
            (Stage::SettingUp, ..) if node == 0 => Some(Cue::SetUp),
            (Stage::Playing, None, Some(turn)) if turn.node % self.nodes.len() == node => {
                self.turns_taken += 1;
                self.player = Some(node);
                Some(Cue::Play(turn))
            }
            (Stage::Playing, None, None) if node == 0 => {
                self.note("the faults end".into());
                self.enter(Stage::Calm);
                Some(Cue::Finish)
            }
            _ => None,
        }
    }

    pub fn note_batch(&mut self, node: usize) {
        let batches = &mut self.nodes[node].last_batches;
        batches.push_back(self.history.end());
        if batches.len() > BATCHES_IN_DOUBT {
            batches.pop_front();
        }
    }

    /// For an attempt of this node's that is seen now.
    pub fn claimed_after(&self, node: usize) -> Moment {
        if self.history.is_exact {
            return self.history.start_of_instant(self.history.end());
        }
        self.nodes[node].last_batches[0]
    }
}

impl Shared {
    /// One node alone runs on a paused clock.
    pub fn new(seed: u64, nodes: usize) -> Shared {
        let mut rng = Rng::with_seed(seed);
        let plan = Plan::new(&mut rng);
        let world = World {
            errands: Vec::from_iter(plan.lanes.iter().map(|_| Errands::default())),
            outbox: plan.uses_the_outbox().then(Outbox::new),
            history: History::new(plan, nodes == 1),
            rng,
            clock: Clock::starting_at(START),
            steady: Clock::starting_at(START),
            ended_at: (START, START),
            stage: Stage::SettingUp,
            has_caught_up: false,
            nodes: Vec::from_iter((0..nodes).map(|_| Node::default())),
            turns_taken: 0,
            player: None,
            cues: watch::Sender::new(()),
        };
        Shared {
            world: Arc::new(Mutex::new(world)),
            node: 0,
        }
    }

    pub fn for_node(&self, node: usize) -> Shared {
        Shared {
            node,
            ..self.clone()
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The world, unless the process that wants to be heard in it has died.
    pub fn if_up(&self) -> Option<MutexGuard<'_, World>> {
        Some(self.lock()).filter(|world| world.nodes[self.node].is_up)
    }

    pub async fn next_cue(&self) -> Cue {
        let mut cues = self.lock().cues.subscribe();
        loop {
            if let Some(cue) = self.lock().cue_for(self.node) {
                return cue;
            }
            cues.changed().await.unwrap();
        }
    }

    pub fn into_history(self) -> History {
        let world = Arc::into_inner(self.world).expect("nothing of an engine outlives its runtime");
        world
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .history
    }
}

/// Paused time moves only when every task is idle, so any wait lets the engine finish what it can.
pub async fn pass(time: Span) {
    if time > Span::ZERO {
        tokio::time::sleep(time.as_duration()).await;
    }
}
