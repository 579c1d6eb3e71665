//! The scheduler's counts, step by step: bytes, tenants' limits, and what other nodes have out.

use reknock_core::pace::Pace;
use reknock_core::scheduler::{Gate, Limits, Load, Scheduler, TurnEnd};
use reknock_core::sharing::{Company, Rota};
use reknock_core::{LaneId, Span, TenantId};

use crate::START;

const MIB: u64 = 1 << 20;
const TENANT: TenantId = TenantId(1);
const A: LaneId = LaneId(1);
const B: LaneId = LaneId(2);
const OPEN: Limits = Limits {
    max_concurrency: 10,
    rate_per_second: None,
    gate: Gate::Open,
    tenant_concurrency: None,
};

fn with_work_in(lanes: &[LaneId]) -> Scheduler {
    let mut scheduler = Scheduler::new(Load {
        requests: 1000,
        bytes: 128 * MIB,
    });
    for lane in lanes {
        scheduler.offer(*lane, TENANT);
    }
    scheduler
}

/// Gives each lane in line a turn, in which it starts all that it may. Returns who started what.
fn send(scheduler: &mut Scheduler, limits: Limits, size: u64) -> Vec<(LaneId, usize)> {
    let mut started = Vec::new();
    for (lane, _) in scheduler.take_turns(100, START) {
        let room = scheduler.room(lane, &limits, START);
        let count = (0..room)
            .take_while(|_| scheduler.try_start(lane, size))
            .count();
        scheduler.end_turn(lane, TurnEnd::Stalled);
        started.push((lane, count));
    }
    started
}

#[test]
fn one_lane_takes_at_most_a_quarter_of_the_bytes() {
    for (size, count) in [(8 * MIB, 4), (8 * MIB + 1, 3), (200 * MIB, 1)] {
        let mut scheduler = with_work_in(&[A]);
        assert_eq!(send(&mut scheduler, OPEN, size), [(A, count)]);
        assert_eq!(scheduler.out().bytes, size * count as u64);
    }
}

#[test]
fn a_tenant_s_limit_holds_over_its_lanes_and_a_freed_place_goes_to_the_one_that_waits() {
    let one_at_a_time = Limits {
        tenant_concurrency: Some(1),
        ..OPEN
    };
    let mut scheduler = with_work_in(&[A, B]);
    assert_eq!(send(&mut scheduler, one_at_a_time, 1), [(A, 1), (B, 0)]);
    assert_eq!(scheduler.next_deadline(START), None);
    scheduler.offer(B, TENANT);
    assert_eq!(send(&mut scheduler, one_at_a_time, 1), []);

    scheduler.finish(A, TENANT, 1);
    assert_eq!(scheduler.next_deadline(START), Some(START));
    send(&mut scheduler, one_at_a_time, 1);
    assert_eq!(scheduler.out().requests, 1);
}

#[test]
fn what_a_former_owner_has_out_counts_until_it_is_back() {
    let of_tenant = Limits {
        tenant_concurrency: Some(5),
        ..OPEN
    };
    for (limits, elsewhere, at_first) in [(OPEN, A, 7), (of_tenant, B, 2)] {
        let mut scheduler = with_work_in(&[A]);
        scheduler.set_elsewhere(&[(elsewhere, TENANT); 3]);
        assert!(scheduler.waits_on_other_nodes());
        assert_eq!(send(&mut scheduler, limits, 1), [(A, at_first)]);
        scheduler.set_elsewhere(&[]);
        scheduler.reconsider();
        assert!(!scheduler.waits_on_other_nodes());
        assert_eq!(send(&mut scheduler, limits, 1), [(A, 3)]);
    }
}

#[test]
fn an_inherited_lane_has_no_burst() {
    let paced = Limits {
        rate_per_second: Some(4.0),
        ..OPEN
    };
    assert_eq!(send(&mut with_work_in(&[A]), paced, 1), [(A, 4)]);
    let mut scheduler = with_work_in(&[]);
    scheduler.inherit(A, TENANT, START);
    assert_eq!(send(&mut scheduler, paced, 1), [(A, 0)]);
    assert_eq!(scheduler.next_deadline(START), Some(START + Span(250)));
}

#[test]
fn a_lane_is_forgotten_once_it_has_no_work_and_nothing_out() {
    let mut scheduler = with_work_in(&[A]);
    assert!(scheduler.has_backlog(A));
    scheduler.take_turns(1, START);
    assert!(scheduler.try_start(A, 1));
    scheduler.end_turn(A, TurnEnd::Drained);
    assert_eq!(
        (scheduler.has_backlog(A), scheduler.tenant_of(A)),
        (false, Some(TENANT))
    );
    scheduler.finish(A, TENANT, 1);
    assert_eq!(scheduler.tenant_of(A), None);
}

#[test]
fn a_round_gives_each_tenant_the_same_weight_and_a_heavy_item_waits_for_several() {
    let mut rota = Rota::default();
    for (tenant, weight) in [(1, 25), (2, 4), (2, 6), (2, 7), (2, 3), (2, 2), (3, 1)] {
        rota.push(TenantId(tenant), weight);
    }
    let mut round = |most| rota.pop_round(10, most, |weight| *weight);
    assert_eq!(round(10), [4, 6]);
    assert_eq!(round(100), [1, 7, 3]);
    assert_eq!(round(100), [25, 2]);
    assert!(rota.is_empty());
}

#[test]
fn a_node_has_company_for_five_seconds_after_working_for_another_tenant() {
    let mut company = Company::default();
    for (tenant, is_present) in [(1, false), (1, false), (2, true)] {
        company.note(TenantId(tenant), START);
        assert_eq!(company.is_present(START), is_present);
    }
    assert!(!company.is_present(START + Span::seconds(5)));
}

#[test]
fn a_stream_of_large_payloads_does_not_starve_one_that_needs_the_whole_node() {
    for tenant_of_b in [TENANT, TenantId(2)] {
        let mut scheduler = with_work_in(&[A]);
        assert_eq!(send(&mut scheduler, OPEN, 8 * MIB), [(A, 4)]);
        scheduler.offer(B, tenant_of_b);
        let has_started = (0..12).any(|_| {
            for (lane, _) in scheduler.take_turns(100, START) {
                let size = if lane == B { 200 * MIB } else { 8 * MIB };
                while scheduler.try_start(lane, size) {
                    if lane == B {
                        return true;
                    }
                }
                scheduler.end_turn(lane, TurnEnd::Stalled);
            }
            scheduler.finish(A, TENANT, 8 * MIB);
            false
        });
        assert!(has_started, "{tenant_of_b:?}");
    }
}

#[test]
fn an_answer_wakes_nobody_while_no_lane_waits() {
    let mut scheduler = with_work_in(&[A]);
    scheduler.take_turns(1, START);
    assert!(scheduler.try_start(A, 1));
    scheduler.end_turn(A, TurnEnd::Drained);
    scheduler.finish(A, TENANT, 1);
    assert_eq!(scheduler.next_deadline(START), None);
}

#[test]
fn a_shared_rate_has_a_second_s_worth_at_once() {
    let mut pace = Pace::new(0, 4.0, START);
    assert_eq!(pace.available(), 4);
    pace.take(4);
    assert_eq!(pace.available(), 0);
    assert_eq!(pace.next_at(START), START + Span(250));
}
