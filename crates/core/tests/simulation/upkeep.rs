//! A hosted workspace's object over weeks, with an alarm, storage and a directory that fail, and sleeps in between.

use proptest::prelude::*;
use slopdeck_core::{
    Millis,
    gateway::{Access, Chore, Denial, Housekeeping, RotationStep, Upkeep},
    keys::{Key, Lock},
};

use crate::properties::seeded;

const HOUR: Millis = 3_600_000;
const TERM: Millis = 7 * 24 * HOUR;

#[derive(Default)]
struct Object {
    now: Millis,
    /// `None` while it sleeps.
    upkeep: Option<Upkeep>,
    storage: Housekeeping,
    alarm: Option<Millis>,
    writes: u64,
    is_docked: bool,
    directory_is_down: bool,
    swept_at: Option<Millis>,
}

impl Object {
    fn minted() -> Self {
        let mut object = Self::default();
        object.keep(|upkeep, now| upkeep.begin_lease(now, "open-1".into(), TERM));
        object
    }

    fn keep(&mut self, input: impl FnOnce(&mut Upkeep, Millis)) {
        let upkeep = self.upkeep.get_or_insert_with(|| Upkeep::new(self.storage.clone()));
        input(upkeep, self.now);
        for chore in upkeep.chores() {
            match chore {
                Chore::Store(stored) => {
                    self.storage = stored;
                    self.writes += 1;
                }
                Chore::SetAlarm(at) => self.alarm = Some(at),
                Chore::Sweep(_) if self.directory_is_down => self.alarm = Some(Upkeep::retry_at(self.now, Some(TERM))),
                Chore::Sweep(_) => self.swept_at = Some(self.now),
            }
        }
    }

    fn pass(&mut self, span: Millis) {
        let until = self.now + span;
        while let Some(at) = self.alarm.take_if(|at| *at <= until) {
            self.now = self.now.max(at);
            let deck_seen_at = if self.is_docked { self.now } else { 0 };
            self.keep(|upkeep, now| upkeep.ring(now, TERM, None, deck_seen_at));
        }
        self.now = until;
    }
}

#[derive(Clone, Debug)]
enum Step {
    Request,
    HoldCard,
    Pause(bool),
    Sleep,
}

fn step() -> impl Strategy<Value = (Step, Millis)> {
    let steps = vec![Step::Request, Step::HoldCard, Step::Pause(true), Step::Pause(false), Step::Sleep];
    (prop::sample::select(steps), prop_oneof![0..HOUR, 0..TERM / 2])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_workspace_is_swept_a_term_after_its_last_use_and_never_sooner(steps in prop::collection::vec(step(), 0..40)) {
        let mut object = Object::minted();
        let mut paused = false;
        for (step, pause) in steps {
            object.pass(pause);
            match step {
                Step::Request => {}
                Step::HoldCard => object.keep(|upkeep, now| upkeep.ring_by(now + 90_000)),
                Step::Pause(wanted) => {
                    paused = wanted;
                    object.keep(|upkeep, _| upkeep.pause(wanted));
                }
                Step::Sleep => object.upkeep = None,
            }
            object.keep(|upkeep, now| upkeep.touch(now, TERM));
            prop_assert_eq!(object.swept_at, None);
            prop_assert_eq!(Upkeep::new(object.storage.clone()).is_paused(), paused);
        }
        let last_use = object.now;
        object.pass(2 * TERM);
        let unused_for = object.swept_at.unwrap() - last_use;
        prop_assert!((TERM..=TERM + 6 * HOUR).contains(&unused_for), "{unused_for}");
    }
}

#[test]
fn a_docked_deck_keeps_its_workspace_with_no_request_and_few_writes() {
    let mut object = Object { is_docked: true, ..Object::minted() };
    object.pass(10 * TERM);
    assert_eq!((object.swept_at, object.writes), (None, 10));
}

#[test]
fn a_sweep_that_fails_is_tried_each_minute_until_it_works() {
    let mut object = Object { directory_is_down: true, ..Object::minted() };
    object.pass(TERM + 48 * HOUR);
    assert_eq!(object.swept_at, None);
    object.directory_is_down = false;
    object.pass(60_000);
    assert!(object.swept_at.is_some());
}

fn lock(name: &str) -> Lock {
    let hash = |scope| Key::new(&format!("{scope}-{name}")).hash();
    Lock { workspace: "kept-1".into(), hook: hash("hook"), deck: hash("deck") }
}

#[test]
fn after_a_rotation_the_object_takes_the_keys_that_the_directory_has_whether_or_not_its_reply_came() {
    for (is_written, is_replied) in [(true, true), (true, false), (false, false)] {
        let mut directory = lock("old");
        let mut access = Access::new(directory.clone());
        let mut step = access.begin_rotation(lock("new")).unwrap();
        loop {
            let succeeded = match &step {
                RotationStep::Write(new) if is_written => {
                    directory = new.clone();
                    is_replied
                }
                RotationStep::Write(_) => false,
                RotationStep::LookUp(key) => directory.scope_of(key).is_some(),
                RotationStep::Done | RotationStep::Failed => break,
            };
            assert_eq!(access.begin_rotation(lock("other")), Err(Denial::Rotating));
            step = access.continue_rotation(succeeded);
        }
        assert_eq!((&access.lock, step == RotationStep::Done), (&directory, is_written));
        assert!(access.begin_rotation(lock("next")).is_ok());
    }
}
