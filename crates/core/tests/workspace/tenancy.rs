//! Rate limits and the lease.

use slopdeck_core::tenancy::{AddressGroup, Bucket, Lease, MintLog, RetryAfter};

use crate::desk::START;

const DAY: u64 = 24 * 3_600_000;

#[test]
fn a_bucket_takes_a_minutes_worth_at_once_and_then_its_rate() {
    let mut bucket = Bucket::default();
    assert_eq!((0..600).filter(|_| bucket.take(START, 60).is_ok()).count(), 60);
    assert_eq!((bucket.take(START + 999, 60), bucket.take(START + 1000, 60)), (Err(RetryAfter(1)), Ok(())));
}

#[test]
fn an_address_gets_ten_mints_in_any_minute() {
    let (mut log, group) = (MintLog::default(), AddressGroup::of("192.0.2.1"));
    assert_eq!((0..20).filter(|second| log.admit(START + second * 1000, group, 10).is_ok()).count(), 10);
    assert_eq!(log.admit(START + 30_000, group, 10), Err(RetryAfter(30)));
    assert_eq!(
        (log.admit(START + 30_000, AddressGroup::of("192.0.2.2"), 10), log.admit(START + 60_000, group, 10)),
        (Ok(()), Ok(()))
    );
}

#[test]
fn an_ipv6_network_is_one_address() {
    assert_eq!(AddressGroup::of("2001:db8::1"), AddressGroup::of("2001:db8::ffff:2"));
    assert_ne!(AddressGroup::of("2001:db8::1"), AddressGroup::of("2001:db8:0:1::1"));
    assert_eq!(AddressGroup::of("::ffff:192.0.2.1"), AddressGroup::of("192.0.2.1"));
}

#[test]
fn a_busy_day_writes_the_lease_four_times_and_it_never_ends_early() {
    let mut lease = Lease { workspace: "open-1".into(), touched_at: START };
    let mut writes = 0;
    for now in (START..START + DAY + 300_000).step_by(30_000) {
        writes += u32::from(lease.touch(now, 7 * DAY));
        assert!((now + 7 * DAY..=now + 7 * DAY + DAY / 4).contains(&lease.ends_at(7 * DAY)));
    }
    assert_eq!(writes, 4);
}
