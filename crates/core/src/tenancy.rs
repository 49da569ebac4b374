//! The limits on openly minted workspaces, which keep a hosted gateway within the free plan: rate limits, and the lease
//! after which an unused workspace is deleted.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Millis, wire::WorkspaceId};

const MINUTE: Millis = 60_000;
/// A lease is written at most this often in its term: four times a day, for a week.
const WRITES_PER_TERM: u64 = 28;

/// A refusal, with the seconds after which the same request would pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryAfter(pub u64);

impl RetryAfter {
    fn millis(wait: Millis) -> Self {
        Self(wait.div_ceil(1000).max(1))
    }
}

/// Allows a minute's requests at once, and refills evenly.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Bucket {
    /// When it will be full again, in microseconds.
    full_at: u64,
}

impl Bucket {
    /// Counts one request.
    ///
    /// # Errors
    /// If it is one too many.
    pub fn take(&mut self, now: Millis, per_minute: u64) -> Result<(), RetryAfter> {
        let full_at = self.full_at.max(now * 1000) + MINUTE * 1000 / per_minute.max(1);
        match full_at.saturating_sub((now + MINUTE) * 1000) {
            0 => self.full_at = full_at,
            over => return Err(RetryAfter::millis(over.div_ceil(1000))),
        }
        Ok(())
    }
}

/// A group of addresses: 16 bits of a hash, which is enough to count by and too little to name anyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressGroup(u16);

impl AddressGroup {
    /// The group of a client's address. One IPv6 customer holds a whole /64.
    pub fn of(address: &str) -> Self {
        let network = match address.parse().map(|address: IpAddr| address.to_canonical()) {
            Ok(IpAddr::V4(address)) => u128::from(address.to_bits()),
            Ok(IpAddr::V6(address)) => address.to_bits() >> 64 << 64,
            Err(_) => 0,
        };
        let [first, second, ..]: [u8; 32] = Sha256::digest(network.to_be_bytes()).into();
        Self(u16::from_be_bytes([first, second]))
    }
}

/// The last minute's open mints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MintLog(Vec<(AddressGroup, Millis)>);

impl MintLog {
    /// Counts one mint.
    ///
    /// # Errors
    /// If the group has had its share of the last minute.
    pub fn admit(&mut self, now: Millis, group: AddressGroup, per_minute: u64) -> Result<(), RetryAfter> {
        self.0.retain(|(_, at)| at + MINUTE > now);
        let times: Vec<_> = self.0.iter().filter(|(other, _)| *other == group).map(|(_, at)| at).collect();
        if times.len() as u64 >= per_minute
            && let Some(oldest) = times.first()
        {
            return Err(RetryAfter::millis(*oldest + MINUTE - now));
        }
        self.0.push((group, now));
        Ok(())
    }
}

/// What the sweep needs to know of an openly minted workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    /// Whose key rows to delete.
    pub workspace: WorkspaceId,
    /// When it was last used, to within one [`WRITES_PER_TERM`]th of the term.
    pub touched_at: Millis,
}

impl Lease {
    /// Notes a use. Returns whether the lease changed, and so must be stored.
    pub fn touch(&mut self, at: Millis, term: Millis) -> bool {
        let overdue = at > self.touched_at + term / WRITES_PER_TERM;
        if overdue {
            self.touched_at = at;
        }
        overdue
    }

    /// When to sweep: a whole term after the latest use that may have gone unrecorded.
    pub fn ends_at(&self, term: Millis) -> Millis {
        self.touched_at + term / WRITES_PER_TERM + term
    }
}
