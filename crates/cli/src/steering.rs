//! The subcommands that steer a live session: `stop`, `send`, `model`, `effort`, `usage`, `sessions` and `mod`.

use std::{io, path::PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use slopdeck_client::{Config, Folders, say, visible_line};
use slopdeck_core::naming::{self, Handles};
use slopdeck_steer::{Action, Error, Session, Steer, TEXT_BYTES, bridge, plugin};

use crate::{claude, program, settings, versions};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Stop the running turn of the session you last prompted
    Stop {
        #[command(flatten)]
        which: Which,
    },
    /// Send a prompt or a /command to that session
    Send {
        /// Put the text in the composer, unsent
        #[arg(long)]
        draft: bool,
        /// Send what the composer holds
        #[arg(long, conflicts_with_all = ["draft", "text"])]
        submit: bool,
        /// The text, or - to read it from standard input
        #[arg(required_unless_present = "submit")]
        text: Vec<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Show or switch that session's model
    Model {
        /// haiku, sonnet, opus, another name that /model lists, or a full id
        name: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Show or set that session's effort
    Effort {
        /// low, medium, high, xhigh, max or auto
        level: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Show that session's context, cost and plan limits
    Usage {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        which: Which,
    },
    /// List the sessions that can be steered, or pick the one to steer
    Sessions {
        /// Any part of a session's name that fits no other, or the start of its id
        pick: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Install or remove the Claude Code mod that steering needs
    #[command(subcommand)]
    Mod(Mod),
}

#[derive(clap::Args)]
pub struct Which {
    /// Another session than the one you last prompted: any part of its name that fits no other, or the start of its id
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
}

impl Which {
    fn find(&self, steer: &Steer) -> Result<Session> {
        match (steer.target(), &self.session) {
            (target @ Err(Error::NoMod | Error::NoSession), _) | (target, None) => Ok(target?),
            (_, Some(name)) => find(&steer.sessions(), name).cloned(),
        }
    }

    /// The same, for what only Claude Code tells.
    fn find_claudes(&self, steer: &Steer) -> Result<Session> {
        let session = self.find(steer)?;
        match &session.agent {
            Some(agent) => Err(Error::OtherAgent(agent.clone())).context(name(&session)),
            None => Ok(session),
        }
    }
}

#[derive(clap::Subcommand)]
pub enum Mod {
    /// Install the mod, or bring it up to date
    Install,
    /// Remove the mod
    Remove,
    /// What the mod runs beside each session
    #[command(hide = true)]
    Bridge { config: PathBuf, data: PathBuf },
}

pub fn run(command: Command) -> Result<()> {
    if let Command::Mod(Mod::Bridge { config, data }) = command {
        return Ok(bridge::run(&Folders { config, data }, io::stdin().lock(), io::stdout())?);
    }
    let folders = Folders::find()?;
    let said = perform(command, &folders).map_err(|error| match error.downcast_ref() {
        Some(absent @ (Error::NoMod | Error::NoSession)) => {
            obstacle().map_or_else(|| Steer::new(&folders.data).explain(absent.clone()).into(), |why| anyhow!(why))
        }
        _ => error,
    })?;
    say!("{said}");
    Ok(())
}

fn perform(command: Command, folders: &Folders) -> Result<String> {
    let steer = Steer::new(&folders.data);
    Ok(match command {
        Command::Stop { which } => act(&steer, &which, Action::Stop)?,
        Command::Send { submit: true, which, .. } => act(&steer, &which, Action::Submit)?,
        Command::Send { draft: true, text, which, .. } => act(&steer, &which, Action::Draft(read(&text)?))?,
        Command::Send { text, which, .. } => act(&steer, &which, Action::Send(read(&text)?))?,
        Command::Model { name: Some(name), which } => act(&steer, &which, Action::Model(name))?,
        Command::Effort { level: Some(level), which } => act(&steer, &which, Action::Effort(level.to_lowercase()))?,
        Command::Model { name: None, which } => model(&which.find_claudes(&steer)?),
        Command::Effort { level: None, which } => effort(&which.find_claudes(&steer)?),
        Command::Usage { json: true, which } => serde_json::to_string(&which.find_claudes(&steer)?)?,
        Command::Usage { json: false, which } => usage(&which.find_claudes(&steer)?),
        Command::Sessions { pick, json } => sessions(&steer, pick.as_deref(), json)?,
        Command::Mod(Mod::Install) => install(folders)?,
        Command::Mod(_) if plugin::remove(&folders.data)? => "Removed the mod.".into(),
        Command::Mod(_) => "The mod was not installed.".into(),
    })
}

fn read(words: &[String]) -> Result<String> {
    if words != ["-"] {
        return Ok(words.join(" "));
    }
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(io::stdin(), TEXT_BYTES as u64 + 1), &mut bytes)?;
    if bytes.len() > TEXT_BYTES {
        bail!("standard input is over {} KiB: save it in a file and name that instead", TEXT_BYTES / 1024);
    }
    let text = String::from_utf8(bytes).context("standard input is not UTF-8 text")?;
    if text.contains('\0') {
        bail!("standard input is not UTF-8 text: it has NUL bytes, as UTF-16 does");
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end().into())
}

/// Acts on a session, and says what happened and where.
fn act(steer: &Steer, which: &Which, action: Action) -> Result<String> {
    action.check()?;
    let before = which.find(steer)?;
    let name = name(&before);
    let after = steer.act_on(&before.id, action.clone()).with_context(|| name.clone())?;
    Ok(match action {
        Action::Stop => format!("Stopped {name}."),
        Action::Draft(_) => format!("Drafted in {name}."),
        Action::Model(_) if after.model != before.model => model(&after),
        Action::Model(asked) if !asked.contains("claude-") => model(&after),
        _ if before.busy => format!("Queued for {name}, which is busy."),
        Action::Model(_) | Action::Effort(_) if after.busy => format!("Confirm it in {name}'s terminal."),
        Action::Model(_) => model(&after),
        Action::Effort(level) => format!("{name}: effort {level}"),
        Action::Send(_) | Action::Submit => format!("Sent to {name}."),
    })
}

/// A name can hold escape sequences.
fn name(session: &Session) -> String {
    visible_line(&session.label())
}

fn model(session: &Session) -> String {
    format!("{}: {}", name(session), visible_line(session.model.as_deref().unwrap_or("model unknown")))
}

fn effort(session: &Session) -> String {
    format!("{}: effort {}", name(session), session.effort.as_deref().unwrap_or("unknown until a turn ends"))
}

fn usage(session: &Session) -> String {
    let usage = &session.usage;
    let mut rows = vec![model(session)];
    rows.push(match (usage.context, usage.tokens, usage.window) {
        (Some(percent), Some(tokens), Some(window)) => format!("context    {percent}% ({tokens} of {window} tokens)"),
        _ => "context    unknown until Claude replies".into(),
    });
    rows.extend(usage.cost_usd.map(|cost| format!("cost       ${cost:.2} (Claude Code's estimate)")));
    for limit in &usage.limits {
        let resets = limit.resets_at.as_ref().map(|time| format!(" (resets {time})")).unwrap_or_default();
        rows.push(visible_line(&format!("{:<10} {}%{resets}", limit.kind.replace('_', "-"), limit.percent)));
    }
    if usage.limits.is_empty() {
        rows.push("plan       no limits reported".into());
    }
    rows.join("\n")
}

fn sessions(steer: &Steer, pick: Option<&str>, json: bool) -> Result<String> {
    if let Err(error @ (Error::NoMod | Error::NoSession)) = steer.target()
        && (pick.is_some() || !json)
    {
        return Err(error.into());
    }
    if let Some(pick) = pick {
        steer.dial(&find(&steer.sessions(), pick)?.id)?;
    }
    let sessions = steer.sessions();
    if json { Ok(serde_json::to_string(&sessions)?) } else { Ok(list(&sessions)) }
}

fn find<'a>(sessions: &'a [Session], pick: &str) -> Result<&'a Session> {
    let found = naming::called(pick, sessions, |session| Handles {
        id: &session.id,
        project: &session.project,
        parts: session.name.clone(),
    });
    match found[..] {
        [session] => Ok(session),
        [] => bail!("no session is called {}. These can be steered:\n{}", visible_line(pick), list(sessions)),
        _ => bail!(
            "{} fits several sessions: give more of a name, or the start of an id.\n{}",
            visible_line(pick),
            list(found)
        ),
    }
}

fn list<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> String {
    let row = |session: &Session| {
        let mark = if session.target { '*' } else { ' ' };
        let state = match (session.waiting, session.busy) {
            (true, _) => "waiting",
            (false, true) => "busy",
            (false, false) => "idle",
        };
        format!(
            "{mark} {:.8}  {state}  {}",
            session.id,
            if session.agent.is_some() { name(session) } else { model(session) }
        )
    };
    sessions.into_iter().map(row).collect::<Vec<_>>().join("\n")
}

fn install(folders: &Folders) -> Result<String> {
    // The copy of the program is also the one that hooks run.
    Config::load(folders).map_or(Ok(()), |config| versions::check_if_reachable(&config.workspace))?;
    program::copy(folders)?;
    let path = plugin::install(folders, &claude::folder()?, &program::path(folders))?;
    let next = obstacle().map_or("Restart Claude Code to load it.".into(), |why| format!("But {why}."));
    Ok(format!("Installed the mod in {}. {next}", path.display()))
}

fn obstacle() -> Option<String> {
    let settings = claude::user_settings().map(|path| settings::read(&path));
    plugin::obstacle(claude::version().as_deref(), &settings.unwrap_or_default())
}
