//! The keypad's requests, and the merging of those that queue up while the accessibility tree is slow.

use serde::Deserialize;

/// A menu of the composer's toolbar.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Picker {
    Model,
    Effort,
    Mode,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(tag = "do", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Request {
    Status,
    Turn {
        control: Picker,
        ticks: i32,
    },
    Pick {
        control: Picker,
        value: Option<String>,
    },
    Cycle {
        #[serde(default = "one")]
        steps: usize,
    },
    Scroll {
        ticks: i32,
    },
    Session {
        ticks: i32,
    },
    Fork,
    Archive {
        #[serde(default)]
        held_ms: u64,
    },
    Draft {
        text: String,
    },
    Send {
        text: Option<String>,
    },
    Stop,
    Microphone {
        on: Option<bool>,
    },
    TerminalKey {
        key: String,
    },
}

fn one() -> usize {
    1
}

impl Request {
    /// Folds the request that follows into this one, if doing the result once serves for both.
    pub fn absorb(&mut self, next: &Self) -> bool {
        match (&mut *self, next) {
            (Self::Turn { control: a, .. }, Self::Turn { control: b, .. }) if a != b => false,
            (Self::Turn { ticks, .. }, Self::Turn { ticks: more, .. })
            | (Self::Scroll { ticks }, Self::Scroll { ticks: more })
            | (Self::Session { ticks }, Self::Session { ticks: more }) => {
                *ticks = ticks.saturating_add(*more);
                true
            }
            (Self::Cycle { steps }, Self::Cycle { steps: more }) => {
                *steps = steps.saturating_add(*more);
                true
            }
            // Two of these mean something other than one.
            (Self::Draft { .. } | Self::Microphone { on: None } | Self::TerminalKey { .. }, _) => false,
            (same, _) => same == next,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn coalesce(requests: &[Request]) -> Vec<Request> {
        let mut merged = requests.to_vec();
        merged.dedup_by(|next, kept| kept.absorb(next));
        merged
    }

    fn request() -> impl Strategy<Value = Request> {
        prop_oneof![
            (-3..4).prop_map(|ticks| Request::Turn { control: Picker::Model, ticks }),
            (-3..4).prop_map(|ticks| Request::Turn { control: Picker::Mode, ticks }),
            (-3..4).prop_map(|ticks| Request::Scroll { ticks }),
            Just(Request::Pick { control: Picker::Model, value: None }),
            Just(Request::Draft { text: "again".into() }),
        ]
    }

    /// Where each knob stands whenever something else is done, and at the end.
    fn positions(requests: &[Request]) -> Vec<([i32; 3], bool)> {
        let mut at = [0; 3];
        let mut seen = Vec::new();
        for request in requests {
            match request {
                Request::Turn { control, ticks } => at[usize::from(*control == Picker::Mode)] += ticks,
                Request::Scroll { ticks } => at[2] += ticks,
                Request::Draft { .. } => seen.push((at, true)),
                _ if seen.last() == Some(&(at, false)) => {}
                _ => seen.push((at, false)),
            }
        }
        seen.push((at, true));
        seen
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]
        #[test]
        fn coalescing_loses_no_tick_and_moves_none_past_a_press(requests in prop::collection::vec(request(), 0..30)) {
            prop_assert_eq!(positions(&coalesce(&requests)), positions(&requests));
        }
    }

    #[test]
    fn a_spun_knob_and_a_hammered_key_are_one_action_each() {
        let mut requests = vec![Request::Scroll { ticks: 1 }; 40];
        requests.extend(vec![Request::Fork; 3]);
        assert_eq!(coalesce(&requests), [Request::Scroll { ticks: 40 }, Request::Fork]);
    }
}
