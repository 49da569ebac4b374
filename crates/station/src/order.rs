//! Puts hooks back in the order in which their agent started them.
//!
//! A hook reads the clock only once its program is loaded, so on a busy machine a later one can read it first. Its
//! process id was given out at once. Identical calls that ask at the same moment can be told apart by nothing else.

use std::collections::VecDeque;

use slopdeck_core::Millis;

/// No hook takes longer than this to load.
const LOADING: Millis = 2000;
/// Process ids that are further apart may have wrapped around.
const NEAR: u32 = 2000;
const REMEMBERED: usize = 64;

/// The rank and the time of each recent hook.
#[derive(Default)]
pub struct Order(VecDeque<(u32, Millis)>);

impl Order {
    /// The time of a hook, moved as little as will put it in its place.
    pub fn place(&mut self, rank: Option<u32>, at: Millis) -> Millis {
        let Some(rank) = rank else { return at };
        let near = || self.0.iter().filter(|(other, then)| other.abs_diff(rank) < NEAR && then.abs_diff(at) < LOADING);
        let after = near().filter(|(other, _)| *other < rank).map(|(_, then)| then + 1).max();
        let before = near().filter(|(other, _)| *other > rank).map(|(_, then)| then.saturating_sub(1)).min();
        let at = at.max(after.unwrap_or(0)).min(before.unwrap_or(Millis::MAX));
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front((rank, at));
        at
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn hooks_are_ordered_by_process_id_unless_it_wrapped_around() {
        let mut order = Order::default();
        let hooks = [(12, 5000), (10, 5040), (15, 4990), (16, 5100), (30_000, 5200), (3, 9000)];
        assert_eq!(hooks.map(|(rank, at)| order.place(Some(rank), at)), [5000, 4999, 5001, 5100, 5200, 9000]);
    }
}
