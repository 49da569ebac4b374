//! `slopdeck canary`: checks that the installed Claude Code still does what a deck says.

mod client;
mod stand_in;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use slopdeck_core::wire::Answer;

use self::{
    client::Sandbox,
    stand_in::{Script, Seen},
};
use crate::ui;

const DENIAL: &str = "The canary says no.";
const CHOICE: &str = "Yellow";

#[derive(clap::Args)]
pub struct Args {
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

#[derive(Clone, Copy)]
enum Check {
    Allow,
    Deny,
    Question,
}

impl Check {
    const ALL: [(Self, &str, &str); 3] = [
        (Self::Allow, "allow", "an allowed call runs"),
        (Self::Deny, "deny", "a denied call does not run, and the model reads why"),
        (Self::Question, "question", "a question's answer reaches the model"),
    ];

    /// Write is the call to decide on, as it needs no shell and so is the same on every system.
    fn script(self, file: &Path) -> Script {
        let write = json!({ "file_path": file.to_string_lossy(), "content": "tweet\n" });
        let options = ["Blue", CHOICE].map(|label| json!({ "label": label, "description": label }));
        let ask = json!({ "questions": [{ "question": "Which colour?", "header": "Colour", "options": options, "multiSelect": false }] });
        match self {
            Self::Allow => Script { tool: "Write", input: write, answer: Answer::Allow },
            Self::Deny => Script { tool: "Write", input: write, answer: Answer::Deny { message: Some(DENIAL.into()) } },
            Self::Question => Script {
                tool: "AskUserQuestion",
                input: ask,
                answer: Answer::Choose { answers: vec![vec![CHOICE.into()]] },
            },
        }
    }

    fn judge(self, seen: &Seen, written: bool) -> Result<()> {
        let told = |text| seen.tool_result.as_ref().is_some_and(|result| result.contains(text));
        ensure!(seen.asked_model, "Claude Code never called the mock model");
        ensure!(seen.had_card, "no card came: Claude Code did not run the permission hook");
        match self {
            Self::Allow => ensure!(written, "the call was allowed, but did not run"),
            Self::Deny => {
                ensure!(!written, "the call was denied, but ran");
                ensure!(told(DENIAL), "the model was not told why the call was denied");
            }
            Self::Question => ensure!(told(CHOICE), "the model was not told the answer"),
        }
        ensure!(seen.finished, "the turn's end was not reported");
        Ok(())
    }

    async fn run(self, claude: &Path, version: &str, patience: Duration) -> Result<()> {
        let sandbox = Sandbox::new()?;
        let file = sandbox.project().join("canary.txt");
        let (config, seen) = stand_in::start(self.script(&file)).await?;
        let mut finished = seen.clone();
        let reported = async move { drop(finished.wait_for(|seen| seen.finished).await) };
        let ran = sandbox.play(claude, version, &config, reported, patience).await;
        let verdict = self.judge(&seen.borrow(), file.exists());
        match (verdict, ran) {
            (Err(verdict), Err(cause)) => bail!("{verdict} ({cause:#})"),
            (verdict, _) => verdict,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let patience = Duration::from_secs(args.timeout.min(3600));
    let claude = args.claude.as_deref().map_or_else(client::find, |path| Ok(std::path::absolute(path)?))?;
    let version = runtime
        .block_on(Sandbox::new()?.version(&claude, patience))
        .with_context(|| format!("cannot run Claude Code at {}: name the program with --claude", claude.display()))?;
    if !args.json {
        ui::note(format!(
            "Checking Claude Code {version} against a mock model, in a throwaway home. No tokens are spent."
        ));
    }

    let mut results = Vec::new();
    for (check, name, claim) in Check::ALL {
        let failure = runtime.block_on(check.run(&claude, &version, patience)).err().map(|error| format!("{error:#}"));
        match &failure {
            _ if args.json => {}
            None => ui::done(format!("{name}: {claim}")),
            Some(why) => ui::warn(format!("{name}: {why}")),
        }
        results.push(json!({ "name": name, "ok": failure.is_none(), "error": failure }));
    }
    let ok = results.iter().all(|result| result["ok"] == Value::Bool(true));
    if args.json {
        println!("{}", json!({ "version": version, "ok": ok, "checks": results }));
    }
    ensure!(ok, "Claude Code {version} failed a check: update slopdeck, and until then answer in the terminal");
    Ok(())
}
