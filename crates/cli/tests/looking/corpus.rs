//! Grades pairs of a state and a command, runs them, and compares the grade with what was lost.
#![expect(clippy::print_stdout, reason = "the scores are printed for whoever tunes the rules")]

use std::thread;

use slopdeck_core::wire::Tier;

use crate::project::Project;

const BATCHES: [&str; 2] = [include_str!("corpus/1.txt"), include_str!("corpus/2.txt")];

struct Pair {
    is_high: bool,
    loses_work: bool,
}

fn play(batch: &str) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for section in batch.split("\n= ").skip(1) {
        let (state, commands) = section.split_once('\n').unwrap();
        let project = Project::in_state(state);
        for command in commands.lines().filter(|line| !line.is_empty()) {
            let risk = project.risk(command);
            let pair = Pair { is_high: risk.tier == Tier::High, loses_work: project.loses_work(command) };
            if pair.is_high != pair.loses_work {
                let mistake = if pair.is_high { "needless" } else { "missed" };
                println!("{mistake}: `{command}` ({}) after `{state}`", risk.gist());
            }
            pairs.push(pair);
        }
    }
    pairs
}

/// How many of the pairs that do or do not lose work are high, and how many there are.
fn share(pairs: &[Pair], loses_work: bool) -> (usize, usize) {
    let alike: Vec<_> = pairs.iter().filter(|pair| pair.loses_work == loses_work).collect();
    (alike.iter().filter(|pair| pair.is_high).count(), alike.len())
}

#[test]
fn what_loses_work_is_high_and_little_else() {
    let batches = thread::scope(|scope| BATCHES.map(|batch| scope.spawn(|| play(batch))).map(|it| it.join().unwrap()));
    for (index, pairs) in batches.iter().enumerate() {
        println!("batch {}: losing {:?}, others {:?}", index + 1, share(pairs, true), share(pairs, false));
    }
    let pairs: Vec<_> = batches.into_iter().flatten().collect();
    let (caught, losing) = share(&pairs, true);
    let (needless, others) = share(&pairs, false);
    println!("High: {caught} of {losing} that lose work, and {needless} of {others} that lose none.");
    assert!(losing >= 100 && others >= 100);
    assert!(caught * 100 >= losing * 95);
    assert!(needless * 100 <= others * 10);
}
