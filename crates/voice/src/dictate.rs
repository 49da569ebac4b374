//! `slopdeck dictate`: one dictation from the terminal. Only the transcript goes to standard output.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use slopdeck_client::say_aside;

use crate::audio::microphone::Recording;
use crate::audio::{self, Sound};
use crate::deliver::Courier;
use crate::failure::Failure;
use crate::model::{Model, percent};
use crate::settings::{self, Settings};
use crate::transcriber::Transcriber;

#[derive(clap::Args)]
pub struct Args {
    /// Transcribe this file (WAV, FLAC, MP3, M4A or Ogg Vorbis) and not the microphone
    #[arg(long, value_name = "AUDIO")]
    file: Option<PathBuf>,
    /// tiny, base, small, medium, large-v3-turbo, large-v3, or a model's folder
    #[arg(long)]
    model: Option<String>,
    /// A code such as en or zh-TW, or auto
    #[arg(long)]
    language: Option<String>,
    /// Only print the text; put it in no composer
    #[arg(long, conflicts_with = "submit")]
    print: bool,
    /// Send the prompt at once
    #[arg(long)]
    submit: bool,
    #[command(flatten)]
    chore: Chore,
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with = "file")]
struct Chore {
    /// Deliver the dictations that no session took
    #[arg(long)]
    recover: bool,
    /// Download the model, and stop
    #[arg(long)]
    download: bool,
    /// Save a setting: mode, model, language, autoSubmit or key
    #[arg(long, value_name = "NAME=VALUE", conflicts_with_all = ["model", "language", "print", "submit"])]
    set: Vec<String>,
    /// Show the settings
    #[arg(long)]
    settings: bool,
}

pub fn run(args: &Args, courier: &Courier) -> Result<(), Failure> {
    let folders = &courier.folders;
    for change in &args.chore.set {
        let (name, value) = change
            .split_once('=')
            .ok_or_else(|| Failure::new("SETTINGS", format!("Write {change:?} as NAME=VALUE, such as mode=local.")))?;
        settings::set(folders, name.trim(), value.trim())?;
    }
    let settings = Settings::load(folders)?;
    if args.chore.settings || !args.chore.set.is_empty() {
        say_aside!("{}", settings::file(folders).display());
        return say(&format!("{:#}", serde_json::json!(settings)));
    }
    if args.chore.recover {
        return recover(args, courier);
    }
    let model = Model::named(args.model.as_ref().unwrap_or(&settings.model), folders)?;
    if args.chore.download {
        fetch(&model)?;
        return say(&model.folder.display().to_string());
    }

    // Whatever is wrong with the sound or the microphone is said before a long download, not after.
    let file = args.file.as_deref().map(audio::file::read).transpose()?;
    if file.is_none() && model.needs_download() {
        Recording::start()?;
    }
    fetch(&model)?;
    let mut transcriber = Transcriber::default();
    transcriber.load(&model)?;
    let sound = file.map_or_else(record, Ok)?;
    let text = transcriber.transcribe(sound, &model, args.language.as_ref().unwrap_or(&settings.language))?;
    let printed = if text.is_empty() { Ok(()) } else { say(&text) };
    if !args.print || text.is_empty() {
        say_aside!("{}", courier.deliver(&text, None, args.submit || settings.auto_submit)?.1);
    }
    printed
}

fn recover(args: &Args, courier: &Courier) -> Result<(), Failure> {
    let file = courier.unsent();
    let text = match std::fs::read_to_string(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(Failure::on_file("read", &file))?,
    };
    if text.trim().is_empty() {
        say_aside!("No dictation is waiting.");
        return Ok(());
    }
    say(text.trim())?;
    if args.print {
        return Ok(());
    }
    // Old words are there to be read first, so only --submit sends them, and the setting does not.
    let (_, sentence) = courier.offer(text.trim(), None, args.submit).map_err(|why| Failure::new("SAVED", why))?;
    say_aside!("{sentence}");
    // The Voice key may have added to it meanwhile.
    let forget = || match std::fs::read_to_string(&file)?.strip_prefix(&text) {
        Some("") => std::fs::remove_file(&file),
        Some(added) => std::fs::write(&file, added),
        None => Ok(()),
    };
    forget().map_err(Failure::on_file("clear", &file))
}

fn record() -> Result<Sound, Failure> {
    let recording = Recording::start()?;
    say_aside!("Recording, for two minutes at most. Press Enter to stop, or Ctrl+C to discard it.");
    let (enter, entered) = mpsc::channel();
    std::thread::spawn(move || enter.send(io::stdin().read_line(&mut String::new())));
    while !recording.is_over() && entered.recv_timeout(Duration::from_millis(50)).is_err() {}
    say_aside!("Hearing...");
    recording.finish()
}

fn fetch(model: &Model) -> Result<(), Failure> {
    if !model.needs_download() {
        return Ok(());
    }
    say_aside!("Downloading the speech model, once, to {}", model.folder.display());
    // A log gets a line for each tenth, where a terminal gets one that is redrawn.
    let (step, end) = if io::stderr().is_terminal() { (1, '\r') } else { (10, '\n') };
    let mut shown = None;
    let fetched = model.fetch(&mut |done, total| {
        let percent = percent(done, total) / step * step;
        if shown.replace(percent) != Some(percent) {
            let bar = "#".repeat(usize::from(percent) * 30 / 100);
            _ = write!(io::stderr(), "[{bar:-<30}] {percent:3}% of {} MB{end}", total / 1_000_000);
        }
    });
    if shown.is_some() && end == '\r' {
        say_aside!("");
    }
    fetched
}

fn say(text: &str) -> Result<(), Failure> {
    writeln!(io::stdout(), "{text}").map_err(|error| Failure::new("FAILED", format!("Cannot print: {error}")))
}
