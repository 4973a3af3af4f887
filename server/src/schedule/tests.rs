use super::*;
use crate::OVERHEAD_BYTES;

const GIBIBYTE: u64 = 1 << 30;
const SHORT_SLICE: Duration = Duration::from_secs(5);

fn scheduler(lanes: &[Lane]) -> Arc<Scheduler> {
    Arc::new(Scheduler::new(lanes))
}

fn grant(ticket: &mut Ticket) -> Option<Grant> {
    ticket.grants.try_recv().ok()
}

#[test]
fn users_take_turns_as_their_positions_say() {
    let scheduler = scheduler(&[Lane::sole(1)]);
    let running = scheduler.enqueue(9, None);
    let mut waiting = Vec::from([1, 1, 1, 2, 3, 2].map(|user| scheduler.enqueue(user, None)));
    assert_eq!(waiting.iter().map(|ticket| ticket.position().unwrap()).collect::<Vec<_>>(), [1, 4, 6, 2, 3, 5]);
    drop(running);
    let mut served = Vec::new();
    while let Some(next) = waiting.iter_mut().position(|ticket| grant(ticket).is_some()) {
        served.push(waiting.remove(next).entry.user);
    }
    assert_eq!(served, [1, 2, 3, 1, 2, 1]);
}

#[test]
fn a_new_job_takes_the_last_free_lane_and_never_waits_behind_long_ones() {
    let scheduler = scheduler(&Lane::divide(16 * GIBIBYTE, 2, 1, SHORT_SLICE));
    let mut tickets: Vec<_> = (0..5).map(|user| scheduler.enqueue(user, None)).collect();
    assert_eq!(tickets.iter_mut().map(|ticket| grant(ticket).unwrap().lane).collect::<Vec<_>>(), [2, 1, 1, 0, 0]);
    tickets[1..].iter_mut().for_each(|ticket| ticket.requeue(2));
    assert_eq!(scheduler.load()[2].waiting, 4);
    assert!(grant(&mut scheduler.enqueue(7, None)).is_some());
}

#[test]
fn a_user_with_every_long_slot_gives_up_the_youngest_and_no_more() {
    let scheduler = scheduler(&[Lane::sole(3)]);
    let mut hoard: Vec<_> = (0..4).map(|_| scheduler.enqueue(1, None)).collect();
    let grants: Vec<_> = hoard.iter_mut().filter_map(grant).collect();
    let evicted = || grants.iter().map(|grant| grant.evicted.is_cancelled()).collect::<Vec<_>>();
    assert_eq!(evicted(), [false; 3]);

    let [mut first, mut second] = [2, 2].map(|user| scheduler.enqueue(user, None));
    assert_eq!(evicted(), [false, false, true]);
    hoard[2].requeue(0);
    assert!(grant(&mut first).is_some() && grant(&mut second).is_none());
    assert_eq!(evicted(), [false, false, true]);
}

#[test]
fn a_job_that_waits_for_memory_is_not_passed() {
    let pool = Pool { total: 4 * GIBIBYTE, share: GIBIBYTE };
    let scheduler = scheduler(&[Lane { memory: Some(pool), ..Lane::sole(4) }]);
    let [modest, mut greedy, mut late] =
        [(1, None), (2, Some(u64::MAX)), (3, None)].map(|(user, wanted)| scheduler.enqueue(user, wanted));
    assert!(grant(&mut greedy).is_none() && grant(&mut late).is_none());
    drop(modest);
    assert_eq!(grant(&mut greedy).unwrap().memory, Some(4 * GIBIBYTE - OVERHEAD_BYTES));
    assert!(grant(&mut late).is_none());
}

#[test]
fn reservations_never_exceed_the_machine() {
    for memory in [GIBIBYTE / 2, GIBIBYTE, 7 * GIBIBYTE, 900 * GIBIBYTE] {
        for (cores, long_jobs) in [(1, 1), (2, 4), (128, 64)] {
            let scheduler = scheduler(&Lane::divide(memory, cores, long_jobs, SHORT_SLICE));
            let wishes = [None, Some(1), Some(GIBIBYTE), None, Some(u64::MAX)];
            let _tickets: Vec<_> = (0..400).map(|user| scheduler.enqueue(user, wishes[user as usize % 5])).collect();
            let load = scheduler.load();
            assert!(load.iter().all(|lane| lane.running > 0));
            assert!(load.iter().map(|lane| lane.reserved).sum::<u64>() <= memory);
        }
    }
}
