//! `slopdeck canary`: checks that an installed agent still does what a deck says.

mod claude;
#[cfg(unix)]
mod codex;
mod models;
mod opencode;
mod sandbox;
mod stand_in;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use semver::Version;
use serde_json::{Value, json};
use slopdeck_client::{Config, hooks::Gate, say};
use slopdeck_core::wire::Answer;
use tokio::{sync::watch, time::timeout};

use self::{
    sandbox::Sandbox,
    stand_in::{Script, Seen},
};
use crate::{agents::Named, ui};

const DENIAL: &str = "The canary says no.";
const CHOICE: &str = "Yellow";
/// The file in the project that an allowed call makes.
const FILE: &str = "canary.txt";

#[derive(clap::Args)]
pub struct Args {
    /// The agent to check. It is looked for on the PATH
    #[arg(long, value_name = "AGENT", default_value = "claude")]
    agent: Named,
    /// The Claude Code program to check [default: `claude` on the PATH]
    #[arg(long, value_name = "PATH")]
    claude: Option<PathBuf>,
    /// How long each check may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    Allow,
    Deny,
    Question,
    Gate,
}

/// The agent that is checked.
struct Subject {
    agent: Named,
    program: PathBuf,
    version: Version,
}

/// One turn that an agent is to play against the stand-in.
struct Play<'a> {
    check: Check,
    version: &'a Version,
    sandbox: &'a Sandbox,
    /// It points at the stand-in.
    config: &'a Config,
    seen: &'a watch::Receiver<Seen>,
}

impl Play<'_> {
    /// Waits until the stand-in's deck has been told that the turn is done.
    async fn finished(&self) {
        _ = self.seen.clone().wait_for(|seen| seen.finished).await;
    }
}

/// The input of an agent's tool for questions. Each agent wants one more member.
fn question(member: &str, value: Value) -> Value {
    let options = ["Blue", CHOICE].map(|label| json!({ "label": label, "description": label }));
    let mut question = json!({ "question": "Which colour?", "header": "Colour", "options": options });
    question[member] = value;
    json!({ "questions": [question] })
}

impl Check {
    const ALL: [(Self, &str, &str); 4] = [
        (Self::Allow, "allow", "an allowed call runs"),
        (Self::Deny, "deny", "a denied call does not run, and the model reads why"),
        (Self::Question, "question", "a question's answer reaches the model"),
        (Self::Gate, "gate", "a call that would run unasked is held for a deck, which can refuse it"),
    ];

    fn gate(self) -> Gate {
        if self == Self::Gate { Gate::new(false, &["Bash"]) } else { Gate::Off }
    }

    fn script(self, subject: &Subject, file: &Path) -> Script {
        let (tool, input) = match subject.agent {
            #[cfg(unix)]
            Named::Codex => codex::call(self),
            Named::Opencode => opencode::call(self, &subject.version),
            _ => claude::call(self, file),
        };
        let answer = match self {
            Self::Allow => Answer::Allow,
            Self::Deny | Self::Gate => Answer::Deny { message: Some(DENIAL.into()) },
            Self::Question => Answer::Choose { answers: vec![vec![CHOICE.into()]] },
        };
        Script { tool, input, answer }
    }

    fn judge(self, name: &str, seen: &Seen, written: bool) -> Result<()> {
        ensure!(seen.asked_model, "{name} never called the mock model");
        ensure!(seen.had_card, "no card came: {name} did not tell slopdeck of the call");
        match self {
            Self::Allow => ensure!(written, "the call was allowed, but did not run"),
            Self::Deny | Self::Gate => {
                ensure!(!written, "the call was denied, but ran");
                ensure!(seen.told_model.contains(DENIAL), "the model was not told why the call was denied");
            }
            Self::Question => ensure!(seen.told_model.contains(CHOICE), "the model was not told the answer"),
        }
        ensure!(seen.finished, "the turn's end was not reported");
        Ok(())
    }

    async fn run(self, subject: &Subject, patience: Duration) -> Result<()> {
        let sandbox = Sandbox::new(&subject.program)?;
        let file = sandbox.project().join(FILE);
        let (config, seen) = stand_in::start(self.script(subject, &file)).await?;
        let play = Play { check: self, version: &subject.version, sandbox: &sandbox, config: &config, seen: &seen };
        let playing = async {
            match subject.agent {
                #[cfg(unix)]
                Named::Codex => codex::play(&play).await,
                Named::Opencode => opencode::play(&play).await,
                _ => claude::play(&play).await,
            }
        };
        let too_long = |_| Err(anyhow!("it was still running after {} s", patience.as_secs()));
        let ran = timeout(patience, playing).await.unwrap_or_else(too_long);
        let verdict = self.judge(subject.agent.name(), &seen.borrow(), file.exists());
        match (verdict, ran) {
            (Err(verdict), Err(cause)) => bail!("{verdict} ({cause:#})"),
            (verdict, _) => verdict,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // An agent's server would outlive a Ctrl+C that ended this process at once.
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = check_all(args) => outcome,
            _ = tokio::signal::ctrl_c() => Err(anyhow!("the checks were interrupted")),
        }
    });
    runtime.shutdown_background();
    outcome
}

async fn find(args: &Args, patience: Duration) -> Result<Subject> {
    let agent = args.agent;
    let hint = if agent == Named::Claude { ": name the program with --claude" } else { "" };
    ensure!(
        args.claude.is_none() || agent == Named::Claude,
        "--claude names Claude Code: put {} on the PATH",
        agent.name()
    );
    ensure!(cfg!(unix) || agent != Named::Codex, "slopdeck cannot connect Codex on Windows, except inside WSL");
    let program = match &args.claude {
        Some(path) => std::path::absolute(path)?,
        None => {
            which::which(agent.id()).ok().with_context(|| format!("there is no `{}` on the PATH{hint}", agent.id()))?
        }
    };
    let version = Sandbox::new(&program)?.version(patience).await;
    let version = version.with_context(|| format!("cannot run {} at {}{hint}", agent.name(), program.display()))?;
    Ok(Subject { agent, program, version })
}

async fn check_all(args: &Args) -> Result<()> {
    let patience = Duration::from_secs(args.timeout.min(3600));
    let subject = find(args, patience).await?;
    let agent = format!("{} {}", subject.agent.name(), subject.version);
    if !args.json {
        ui::note(format!("Checking {agent} against a mock model, in a throwaway home. No tokens are spent."));
    }

    let mut results = Vec::new();
    for (check, name, claim) in Check::ALL {
        // Claude Code's gate only has it ask, and then the other checks apply.
        if check == Check::Gate && subject.agent == Named::Claude {
            continue;
        }
        let failure = check.run(&subject, patience).await.err().map(|error| format!("{error:#}"));
        match &failure {
            _ if args.json => {}
            None => ui::done(format!("{name}: {claim}")),
            Some(why) => ui::warn(format!("{name}: {why}")),
        }
        results.push(json!({ "name": name, "ok": failure.is_none(), "error": failure }));
    }
    let ok = results.iter().all(|result| result["ok"] == Value::Bool(true));
    if args.json {
        say!("{}", json!({ "version": subject.version.to_string(), "ok": ok, "checks": results }));
    }
    ensure!(ok, "{agent} failed a check: update slopdeck, and until then answer in the terminal");
    Ok(())
}
