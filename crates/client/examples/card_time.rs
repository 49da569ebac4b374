//! Prints the median time, in milliseconds, that a workstation takes to make the card for the hook payload on
//! standard input, and then the card. `bench/cards.mjs` runs it.

use std::{
    error::Error,
    io::{self, Read},
    time::Instant,
};

use slopdeck_client::{Disk, say};
use slopdeck_core::hook::{self, Origin};

const RUNS: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;
    let (mut times, mut card) = (Vec::new(), None);
    for _ in 0..RUNS {
        let began = Instant::now();
        card = hook::read_on(&payload, Origin { holds: true, ..Origin::default() }, &Disk)?.and_then(|hook| hook.card);
        times.push(began.elapsed());
    }
    times.sort();
    let (card, _) = card.ok_or("the payload makes no card")?;
    say!("{}", serde_json::json!({ "ms": times[RUNS / 2].as_secs_f64() * 1000.0, "card": card }));
    Ok(())
}
