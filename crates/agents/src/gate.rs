//! The gate for Codex and OpenCode. Neither can be made to ask in its own terminal, so a call that needs a person is held
//! for a deck, and anything but an Allow refuses it.

use std::{path::Path, time::Duration};

use slopdeck_client::{
    Folders,
    agents::Agent,
    gate::{Finding, RECALLING, examine},
    hooks::Gate,
    last_error,
    station::{self, Holding, HookCall, Place, Request, Source, errand},
    within,
};
use slopdeck_core::{
    Millis,
    decision::Decision,
    gate::{self, Need, Person, Ruling, Scope},
    hook::news::{Ask, Context, Event, FileEdit, News, Requested},
    limits::LONGEST_HOLD,
    wire::Opaque,
};

/// A look at the files gives up within a second, so only a disk that has stopped answering takes this long.
const JUDGING: Duration = Duration::from_secs(10);
/// Longer than the errand to the station takes, and shorter than OpenCode's plugin waits.
const ASKING: Duration = Duration::from_secs(580);

/// A call that is about to run.
#[derive(Clone, Debug, PartialEq)]
pub struct GatedCall {
    pub context: Context,
    /// The agent's id for it.
    pub id: String,
    /// It names its tool as Claude Code does, since a gate's list has those names. `None` if its shape is unknown.
    pub ask: Option<Ask>,
}

/// What the gate has decided about a call.
pub struct Verdict {
    pub ruling: Ruling,
    /// Something to tell the person, whatever becomes of the call.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Codex can show it"))]
    pub warning: Option<String>,
}

/// What the model is told when the gate cannot judge a call, because `how`.
pub fn broken(how: &str) -> Ruling {
    gate::rule(&Need::Broken(how.into()), &Person::OnlyOnDeck)
}

/// Decides about a call that came at `at`. It returns in a bounded time, whatever hangs or crashes.
pub fn decide(folders: &Folders, agent: Agent, source: &Source, at: Millis, call: GatedCall) -> Verdict {
    let judging = {
        let folders = folders.clone();
        let call = call.clone();
        move || judge(&folders, agent, &call)
    };
    let Some(Finding { need, warning }) = within(JUDGING, judging) else {
        return Verdict { ruling: broken("its files do not open"), warning: None };
    };
    let GatedCall { context, id, ask } = call;
    let mut ruling = gate::rule(&need, &Person::OnlyOnDeck);
    let Some(ask) = ask else { return Verdict { ruling, warning } };
    let paths: Vec<_> = ask.requested.writes().into_iter().map(Into::into).collect();
    if ruling == Ruling::Hold {
        let hook = HookCall { hold: Some(Holding::fresh()), ..HookCall::adapted(at, source, &context) };
        let news = News { context: context.clone(), event: Event::Gated(id.clone(), ask.into()) };
        let folders = folders.clone();
        let decision = within(ASKING, move || ask_decks(&folders, hook, &news));
        ruling = gate::rule(&need, &Person::Asked(decision.unwrap_or(Decision::Undecided)));
    }
    if ruling.refusal().is_none() && !paths.is_empty() {
        let request = Request::Writing(context.session.into(), id, paths);
        _ = station::ask(&Place::here(&folders.data), &request, RECALLING);
    }
    Verdict { ruling, warning }
}

fn judge(folders: &Folders, agent: Agent, GatedCall { context, ask, .. }: &GatedCall) -> Finding {
    examine(folders, Some(context.session.as_str().into()), None, |config, machine| {
        let installs = config.agents.iter().filter(|install| install.agent == agent.id());
        let gates: Vec<_> = installs.map(|install| config.gate_of(install, Path::new(&context.folder))).collect();
        let gate = Gate::of_all(&gates);
        match ask {
            _ if gate == Gate::Off => None,
            Some(ask) => Some(ask.need(context, scope(&gate, ask)?, machine)),
            None => Some(Need::Unreadable),
        }
    })
}

/// `None` if the gate does not cover the call.
fn scope(gate: &Gate, ask: &Ask) -> Option<Scope> {
    // A patch does the work of both Edit and Write.
    let writes_whole_file = match &ask.requested {
        Requested::Patch(files) => files.iter().any(|file| file.edit == FileEdit::Write),
        Requested::Input { writes, .. } => !writes.is_empty(),
        Requested::Command { .. } | Requested::Questions(..) => false,
    };
    if gate.names(&ask.tool) || (writes_whole_file && gate.names("Write")) {
        Some(Scope::EveryCall)
    } else if gate.is_on_high_risk() && ask.is_graded() {
        Some(Scope::HighRisk)
    } else {
        None
    }
}

fn ask_decks(folders: &Folders, hook: HookCall, news: &News) -> Decision {
    errand::run(folders, hook, Opaque::new(news).as_str().as_bytes(), LONGEST_HOLD).unwrap_or_else(|error| {
        last_error::record(folders, &error);
        Decision::Undecided
    })
}
