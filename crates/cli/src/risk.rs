//! `slopdeck risk`: the grade that a card would give a command.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::json;
use slopdeck_client::{Folders, rules, say, say_aside, visible_line};
use slopdeck_core::wire::Tier;
use slopdeck_grader::{Grader, Rules, Subject};
use slopdeck_lookout::{Authorship, Look};

#[derive(clap::Args)]
#[command(after_help = "To overrule a grade, write a rule. `slopdeck gate` names the file and lists your rules.")]
pub struct Args {
    /// Print {"tier", "reason"}, with "effects" after --in, and "rule" if one of your own rules decided
    #[arg(long)]
    json: bool,
    /// Look at what the command would destroy in this folder, as the gate does. Without it, only the text counts
    #[arg(long = "in", value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Read the command as PowerShell
    #[arg(long)]
    powershell: bool,
    /// The command, or an MCP tool's name and its arguments as JSON. Quote a command as one word, so that your own
    /// shell leaves its pipes and quotes alone, or give - to read it from standard input
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // Without a home folder there are no rules, and a command can still be graded.
    let folders = Folders::find().ok();
    let loaded = folders.as_ref().map(rules::load);
    for fault in loaded.iter().flat_map(|loaded| &loaded.faults) {
        say_aside!("slopdeck: {fault}.");
    }
    let grader = loaded.map_or_else(|| Grader::with_rules(Rules::default()), |loaded| loaded.grader);
    let command = match args.command.as_slice() {
        [only] if only == "-" => {
            io::read_to_string(io::stdin()).context("cannot read the command from standard input")?
        }
        [tool, ..] if tool.starts_with("mcp__") => args.command.join(" "),
        words => words.iter().map(|word| requote(word, args)).collect::<Vec<_>>().join(" "),
    };
    let folder = args.folder.as_deref().map(real_folder).transpose()?;
    let project = folder.clone().unwrap_or_else(|| env::current_dir().unwrap_or_default());
    let grader = grader.keeping(&project.to_string_lossy());
    let nothing = Authorship::default();
    let authorship = || &nothing;
    let look = Look::new(&project, &authorship);
    let subject = subject(&command, args)?;
    let verdict = match &folder {
        Some(folder) => grader.judge_in(subject, &look, &folder.to_string_lossy()),
        None => grader.judge(subject),
    };
    let rule = verdict.rule.zip(folders.as_ref().map(rules::path));
    if args.json {
        let mut printed = serde_json::to_value(&verdict.risk)?;
        if folder.is_some() {
            printed["effects"] = json!(verdict.risk.effects);
        }
        if let Some((rule, file)) = rule {
            printed["rule"] = json!({ "file": file.to_string_lossy(), "line": rule.line, "text": rule.text });
        }
        say!("{printed}");
        return Ok(());
    }
    let tier = match verdict.risk.tier {
        Tier::Routine => "routine",
        Tier::Notable => "notable",
        Tier::High => "high",
    };
    say!("{tier}: {}", verdict.risk.reason);
    for effect in &verdict.risk.effects {
        say!("  {}", visible_line(effect));
    }
    if let Some((rule, file)) = rule {
        say!("{}:{}: {}", file.display(), rule.line, visible_line(&rule.text));
    }
    Ok(())
}

fn real_folder(folder: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(folder).with_context(|| format!("cannot look in {}", folder.display()))?;
    anyhow::ensure!(real.is_dir(), "cannot look in {}: it is not a folder", folder.display());
    Ok(real)
}

fn subject<'a>(command: &'a str, args: &Args) -> anyhow::Result<Subject<'a>> {
    if !command.starts_with("mcp__") {
        return Ok(if args.powershell { Subject::PowerShell(command) } else { Subject::Command(command) });
    }
    let (tool, arguments) = command.trim_end().split_once(char::is_whitespace).unwrap_or((command.trim_end(), "{}"));
    serde_json::from_str::<serde::de::IgnoredAny>(arguments)
        .with_context(|| format!("the arguments of {tool} must be JSON, such as '{{\"sql\": \"select 1\"}}'"))?;
    Ok(Subject::Mcp { tool, arguments })
}

/// Among several words, one with a space in it was quoted when typed, and the user's shell has taken the quotes off.
fn requote(word: &str, args: &Args) -> String {
    if args.command.len() == 1 || !word.contains(char::is_whitespace) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', if args.powershell { "''" } else { r"'\''" }))
}
