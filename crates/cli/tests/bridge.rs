//! What a real session cannot be made to do on demand, with the test playing the mod.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use slopdeck_client::{
    Folders,
    station::{self, Place, Reply, Request},
};
use slopdeck_steer::{Action, Error, Session, Steer, plugin};

const PROGRAM: &str = env!("CARGO_BIN_EXE_slopdeck");

struct Mod {
    events: ChildStdin,
    calls: BufReader<ChildStdout>,
    bridge: Child,
}

impl Mod {
    /// The first bridge starts a station, which leaves when the test's folder is deleted.
    fn start(data: &Path, id: &str, usage: &Value) -> io::Result<Self> {
        plugin::install(&Folders { config: data.into(), data: data.into() }, &data.join("claude"), PROGRAM.as_ref())?;
        let mut command = Command::new(PROGRAM);
        let mut bridge =
            command.args(["mod", "bridge"]).args([data, data]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (events, calls) = bridge.stdin.take().zip(bridge.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let mut this = Self { events, calls: BufReader::new(calls), bridge };
        this.tell(&json!({ "event": "session", "id": id, "folder": format!("/code/{id}"), "usage": usage }))?;
        until(data, |session| session.id == id);
        Ok(this)
    }

    fn tell(&mut self, event: &Value) -> io::Result<()> {
        writeln!(self.events, "{event}")
    }

    fn next_call(&mut self) -> io::Result<Value> {
        let mut line = String::new();
        self.calls.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

fn until(data: &Path, check: impl Fn(&Session) -> bool) -> Session {
    let started = Instant::now();
    loop {
        if let Some(session) = Steer::new(data).sessions().into_iter().find(&check) {
            return session;
        }
        assert!(started.elapsed() < Duration::from_mins(1), "no such session");
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn only_a_persons_input_moves_the_target() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let (mut first, mut second) =
        (Mod::start(data.path(), "a", &json!({}))?, Mod::start(data.path(), "b", &json!({}))?);
    first.tell(&json!({ "event": "input", "origin": "composer" }))?;
    until(data.path(), |session| session.id == "a" && session.target);
    for origin in ["task-notification", "scheduled-trigger", "peer", "plugin", "something-new"] {
        second.tell(&json!({ "event": "input", "origin": origin }))?;
    }
    second.tell(&json!({ "event": "status", "status": "busy" }))?;
    assert!(!until(data.path(), |session| session.busy).target);
    Ok(())
}

#[test]
fn plan_limits_are_whole_percentages_and_the_fullest_counts() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let limits = json!([
        { "kind": "five_hour", "percentUsed": 23.5, "resetsAt": "2030-01-01T00:00:00Z" },
        { "kind": "spend_limit", "percentUsed": 140 },
    ]);
    let _mod = Mod::start(data.path(), "a", &json!({ "rateLimits": limits }))?;
    let usage = until(data.path(), |_| true).usage;
    assert_eq!(usage.limits.iter().map(|limit| limit.percent).collect::<Vec<_>>(), [24, 100]);
    assert_eq!((usage.plan(), usage.context), (Some(100), None));
    Ok(())
}

#[test]
fn lines_that_are_not_understood_are_passed_over() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let mut session = Mod::start(data.path(), "a", &json!({}))?;
    session.events.write_all(b"\xff\n{\n{\"event\":\"new\"}\n{\"event\":\"returned\",\"id\":99}\n")?;
    session.tell(&json!({ "event": "effort", "level": "max" }))?;
    assert_eq!(until(data.path(), |session| session.effort.is_some()).effort.as_deref(), Some("max"));
    Ok(())
}

#[test]
fn a_session_that_ends_is_gone() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let (mut ending, _other) = (Mod::start(data.path(), "a", &json!({}))?, Mod::start(data.path(), "b", &json!({}))?);
    drop(ending.events);
    assert!(ending.bridge.wait()?.success());
    assert_eq!(Steer::new(data.path()).act_on("a", Action::Stop), Err(Error::Gone));
    Ok(())
}

#[test]
fn a_bridge_starts_another_station_when_its_own_goes_and_is_still_the_one_that_was_picked() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let _mods = (Mod::start(data.path(), "a", &json!({}))?, Mod::start(data.path(), "b", &json!({}))?);
    Steer::new(data.path()).dial("b").unwrap();
    let ask = |request| station::ask(&Place::here(data.path()), &request, Duration::from_mins(1));
    let Reply::Condition(before) = ask(Request::Condition)? else { panic!("no condition") };
    assert!(ask(Request::Leave).is_err());
    until(data.path(), |session| session.id == "a" && !session.target);
    until(data.path(), |session| session.id == "b" && session.target);
    assert!(matches!(ask(Request::Condition)?, Reply::Condition(after) if after.pid != before.pid));
    Ok(())
}

#[test]
fn the_mod_is_removed_while_a_session_is_posting() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let mut session = Mod::start(data.path(), "a", &json!({}))?;
    for level in ["low", "high"].repeat(20) {
        session.tell(&json!({ "event": "effort", "level": level }))?;
    }
    assert!(plugin::remove(data.path())?);
    assert_eq!(Steer::new(data.path()).target(), Err(Error::NoMod));
    assert!(!fs::exists(data.path().join("steer"))?);
    Ok(())
}

#[test]
fn a_suspended_session_fails_the_action_only_once_the_call_has_expired() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let mut session = Mod::start(data.path(), "a", &json!({}))?;
    assert_eq!(Steer::new(data.path()).act(Action::Send("hello".into())), Err(Error::NoAnswer));
    assert!(session.next_call()?["deadline"].as_u64().unwrap() < slopdeck_client::now());
    Ok(())
}

#[test]
fn a_station_that_cannot_start_is_named_as_the_reason_that_nothing_can_be_steered() -> io::Result<()> {
    let data = tempfile::tempdir()?;
    let (folders, claude) =
        (Folders { config: data.path().into(), data: data.path().into() }, data.path().join("claude"));
    plugin::install(&folders, &claude, PROGRAM.as_ref())?;
    fs::write(Place::folder(data.path()), "a file in the folder's place")?;
    assert!(matches!(Steer::new(data.path()).act(Action::Stop), Err(Error::NoStation(_))));

    let variables = [(Folders::VARIABLE, data.path()), ("HOME", data.path()), ("CLAUDE_CONFIG_DIR", &claude)];
    let said = Command::new(PROGRAM).arg("sessions").env_clear().envs(variables).output()?.stderr;
    assert!(String::from_utf8_lossy(&said).contains("steering is off, because the station cannot start in"));
    Ok(())
}
