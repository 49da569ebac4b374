//! The truth: an agent's session, which does what a test tells it, and tells of that as Claude Code would.

use std::sync::LazyLock;

use serde_json::json;
use slopdeck_core::{
    Millis,
    decision::Decision,
    gate::{self, Need, Person, Ruling},
    hook::{self, Hook, Origin},
    station::Caller,
    tracker::Kind,
    tracker::{Doing, Status},
    wire::{Answer, Phase, SessionId, Terminal},
};

use crate::world::{Event, World, card_of};

/// A call that waits for permission.
#[derive(Clone, Debug)]
pub struct Call {
    pub command: usize,
    pub asker: Asker,
    /// Its hook, until that ends.
    pub hook: Option<Caller>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    Main,
    Subagent,
    /// The gate, where no dialog can appear.
    Gate,
}

#[derive(Debug)]
pub struct Agent {
    pub id: SessionId,
    pub turns: u32,
    pub started_at: Millis,
    pub end: Option<(Phase, Millis)>,
    pub calls: Vec<Call>,
    pub status: Status,
    /// False once it has removed its status file, as it does on exiting.
    pub has_status: bool,
}

/// A request for each of two commands. Parsing one for every call would take most of a run's time.
static REQUESTS: LazyLock<Vec<[Hook; 2]>> = LazyLock::new(|| {
    let request = |command: &str, event: &str| {
        let payload = json!({
            "session_id": "s", "cwd": "/code/shop", "hook_event_name": event, "tool_name": "Bash", "tool_input": { "command": command },
        });
        hook::read(payload.to_string().as_bytes(), Origin { holds: true, ..Origin::default() }).unwrap().unwrap()
    };
    ["make private", "ls private"]
        .map(|command| ["PermissionRequest", "PreToolUse"].map(|event| request(command, event)))
        .into()
});

impl Call {
    pub fn is_on_screen(&self) -> bool {
        self.asker == Asker::Main || self.hook.is_none()
    }
}

impl Agent {
    pub fn new(id: &str) -> Self {
        let status = Status { doing: Doing::Idle, since: 0 };
        Self { id: id.into(), turns: 0, started_at: 0, end: None, calls: Vec::new(), status, has_status: true }
    }

    pub fn written_status(&self) -> Option<Status> {
        self.has_status.then_some(self.status)
    }

    pub fn is_in_turn(&self) -> bool {
        self.turns > 0 && self.end.is_none()
    }

    pub fn phase(&self) -> Option<Phase> {
        let waits = self.calls.iter().any(Call::is_on_screen);
        let live = if waits { Phase::Waiting } else { Phase::Running };
        (self.turns > 0).then(|| self.end.map_or(live, |(phase, _)| phase))
    }

    pub fn hook(&self, kind: Kind, command: usize, asker: Asker) -> Hook {
        let mut hook = REQUESTS[command][usize::from(kind == Kind::Gate)].clone();
        let report = &mut hook.report;
        (report.kind, report.session, report.turn) = (kind, self.id.clone(), Some(self.turns.to_string().into()));
        report.subagent = (asker == Asker::Subagent).then(|| "helper".into());
        report.unattended = kind == Kind::Gate;
        // No real session has both kinds of call, so one kind's result must not be taken for the other's.
        if asker == Asker::Gate {
            report.calls = vec![format!("gated-{command}").into()];
        }
        report.calls.retain(|_| kind != Kind::Progress);
        hook.card = hook.card.filter(|_| kind.is_held());
        if let Some((content, _)) = hook.card.as_mut().filter(|_| asker == Asker::Subagent) {
            content.terminal = Terminal::Later;
        }
        hook
    }
}

impl World {
    pub fn prompt(&mut self, who: usize) -> &mut Self {
        let agent = &mut self.agents[who];
        (agent.turns, agent.started_at, agent.end) = (agent.turns + 1, self.now, None);
        self.tell(who, Kind::Prompt, 0, Asker::Main)
    }

    /// Tells of something with a hook that does not wait, and updates the status file.
    pub fn tell(&mut self, who: usize, kind: Kind, command: usize, asker: Asker) -> &mut Self {
        let hook = self.agents[who].hook(kind, command, asker);
        self.run_hook(hook, None);
        self.write_status(who)
    }

    pub fn ask(&mut self, who: usize, command: usize, asker: Asker) -> Caller {
        let caller = Caller(self.hooks.len() as u64);
        self.hooks.push(None);
        let hook =
            self.agents[who].hook(if asker == Asker::Gate { Kind::Gate } else { Kind::Permission }, command, asker);
        self.run_hook(hook, Some(caller));
        self.agents[who].calls.push(Call { command, asker, hook: Some(caller) });
        self.write_status(who);
        caller
    }

    /// Makes a call that the gate covers. Gives the hook that then waits for a person.
    pub fn gate(&mut self, who: usize, command: usize, person: &Person) -> Caller {
        match gate::rule(&Need::Named, person) {
            Ruling::Ask(_) => self.ask(who, command, Asker::Main),
            Ruling::Hold => self.ask(who, command, Asker::Gate),
            ruling => panic!("a gated call met nobody: {ruling:?}"),
        }
    }

    /// Says Yes to the dialog on the screen. Claude Code leaves its hook running.
    pub fn say_yes(&mut self, who: usize) -> &mut Self {
        let calls = &mut self.agents[who].calls;
        let call = calls.remove(calls.iter().position(Call::is_on_screen).unwrap());
        self.tell(who, Kind::Activity, call.command, call.asker)
    }

    pub fn end_turn(&mut self, who: usize, phase: Phase) -> &mut Self {
        self.agents[who].end = Some((phase, self.now));
        for caller in std::mem::take(&mut self.agents[who].calls).into_iter().filter_map(|call| call.hook) {
            self.hooks[usize::try_from(caller.0).unwrap()].get_or_insert(Decision::Undecided);
            self.later(self.hook_delay + 1, Event::HangUp(caller));
        }
        match phase {
            Phase::Done => self.tell(who, Kind::Finish, 0, Asker::Main),
            Phase::Failed => self.tell(who, Kind::Fail, 0, Asker::Main),
            _ => self.write_status(who),
        }
    }

    /// The session's process ends.
    pub fn close(&mut self, who: usize) -> &mut Self {
        self.agents[who].has_status = false;
        self.tell(who, Kind::End, 0, Asker::Main)
    }

    /// Does what a hook that has ended says.
    pub fn obey(&mut self, caller: Caller, decision: &Decision) {
        for who in 0..self.agents.len() {
            let calls = &mut self.agents[who].calls;
            let Some(index) = calls.iter().position(|call| call.hook == Some(caller)) else { continue };
            let Call { command, asker, .. } = calls[index];
            let reply = match asker {
                Asker::Gate => gate::rule(&Need::Named, &Person::Asked(decision.clone())).json(None),
                Asker::Main | Asker::Subagent => decision.permission_json().unwrap_or_default(),
            };
            let says = |word: &str| reply.contains(&format!(":\"{word}\""));
            // Claude Code runs a call unless its PreToolUse hook objects, and asks unless its request was decided.
            let runs = if asker == Asker::Gate { !says("deny") && !says("ask") } else { says("allow") };
            if runs || says("deny") || asker == Asker::Gate {
                calls.remove(index);
            } else {
                calls[index].hook = None;
            }
            if runs {
                assert!(self.deck.gave(&card_of(caller), &Answer::Allow), "a call ran with no Allow");
                self.tell(who, Kind::Activity, command, asker);
            }
            self.write_status(who);
        }
    }

    fn write_status(&mut self, who: usize) -> &mut Self {
        let agent = &mut self.agents[who];
        let at_work = if agent.calls.iter().any(Call::is_on_screen) { Doing::Asking } else { Doing::Working };
        let doing = if agent.is_in_turn() { at_work } else { Doing::Idle };
        if agent.status.doing != doing {
            agent.status = Status { doing, since: self.now };
            self.later(50, Event::Look);
        }
        self
    }
}
