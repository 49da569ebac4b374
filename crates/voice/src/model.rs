//! Where a model comes from: a folder that the user names, or one download from Hugging Face.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use slopdeck_client::{Address, Folders};

use crate::failure::Failure;
use crate::whisper::FILES;

const NAMES: [&str; 6] = ["tiny", "base", "small", "medium", "large-v3-turbo", "large-v3"];
const HUB: &str = "https://huggingface.co";
/// How long one request may run. The next resumes it, so a stalled connection costs this much and no more.
const STINT: Duration = Duration::from_mins(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub folder: PathBuf,
    /// `None` for a folder of the user's.
    name: Option<&'static str>,
}

/// Bytes so far, and in all.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64);

impl Model {
    pub fn named(setting: &str, folders: &Folders) -> Result<Self, Failure> {
        let setting = setting.trim();
        if let Some(name) = NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(setting)) {
            return Ok(Self { folder: folders.data.join("models").join(format!("whisper-{name}")), name: Some(name) });
        }
        let in_home = setting.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        match std::path::absolute(in_home.unwrap_or_else(|| setting.into())) {
            Ok(folder) if folder.is_dir() => Ok(Self { folder, name: None }),
            _ => Err(Failure::new(
                "NO MODEL",
                format!("The model {setting:?} is not a folder, nor one of {}.", NAMES.join(", ")),
            )),
        }
    }

    /// How to name it from any working directory.
    pub fn setting(&self) -> String {
        self.name.map_or_else(|| self.folder.display().to_string(), str::to_owned)
    }

    pub fn needs_download(&self) -> bool {
        self.name.is_some() && !FILES.iter().all(|file| self.folder.join(file).is_file())
    }

    /// Downloads whatever is missing. Progress is that of the weights, beside which the rest is nothing.
    pub fn fetch(&self, progress: Progress) -> Result<(), Failure> {
        let Some(name) = self.name.filter(|_| self.needs_download()) else { return Ok(()) };
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or_else(|| HUB.to_owned());
        let hub: Address = hub.parse().map_err(|error| Failure::new("NO MODEL", format!("HF_ENDPOINT: {error}")))?;
        let agent = slopdeck_remote::http_config(&hub).new_agent();
        slopdeck_client::files::create_private_dir(&self.folder).map_err(Failure::on_file("create", &self.folder))?;
        // The keypad and the command may both want it at once.
        let lock_file = self.folder.join("download.lock");
        let lock = File::create(&lock_file).and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.map_err(Failure::on_file("lock", &lock_file))?;
        for file in FILES.into_iter().filter(|file| !self.folder.join(file).is_file()) {
            let url = format!("{hub}/openai/whisper-{name}/resolve/main/{file}");
            let weighty = FILES.last() == Some(&file);
            let mut progress = |done, total| {
                if weighty {
                    progress(done, total);
                }
            };
            download(&agent, &url, &self.folder.join(file), &mut progress)?;
        }
        Ok(())
    }
}

/// Gives the file its name only once it is whole, and goes on for as long as each try gets further.
fn download(agent: &ureq::Agent, url: &str, file: &Path, progress: Progress) -> Result<(), Failure> {
    let part = file.with_extension("part");
    let length = || fs::metadata(&part).map_or(0, |part| part.len());
    loop {
        let before = length();
        match resume(agent, url, &part, before, progress) {
            Ok(()) => return fs::rename(&part, file).map_err(Failure::on_file("write", file)),
            Err(_) if length() > before => {}
            Err(cause) => {
                let message = format!(
                    "Cannot download the speech model from {url} to {}: {cause}. Try again, name a mirror in \
                     HF_ENDPOINT, or name a folder with `slopdeck dictate --set model=FOLDER`.",
                    part.display()
                );
                return Err(Failure::new("NO MODEL", message));
            }
        }
    }
}

fn resume(
    agent: &ureq::Agent,
    url: &str,
    part: &Path,
    have: u64,
    progress: Progress,
) -> Result<(), Box<dyn std::error::Error>> {
    // Asking again for the last byte keeps the range valid when the part is already whole.
    let from = have.saturating_sub(1);
    let request = if have > 0 { agent.get(url).header("Range", format!("bytes={from}-")) } else { agent.get(url) };
    let response = request.config().max_redirects(5).timeout_per_call(Some(STINT)).build().call()?;
    let mut done = match response.status().as_u16() {
        200 => 0,
        206 => from,
        _ => return Err(format!("the server answered {}", response.status()).into()),
    };
    if response.body().mime_type() == Some("text/html") {
        return Err("the server answered with a web page, as a network's sign-in does".into());
    }
    let total = response.body().content_length().map(|rest| done + rest);
    let mut file = File::options().write(true).create(true).truncate(false).open(part)?;
    file.set_len(done)?;
    std::io::Seek::seek(&mut file, std::io::SeekFrom::End(0))?;
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let count = body.read(&mut buffer)?;
        if count == 0 {
            return Ok(file.sync_all()?);
        }
        file.write_all(&buffer[..count])?;
        done += count as u64;
        if let Some(total) = total {
            progress(done, total);
        }
    }
}

pub fn percent(done: u64, total: u64) -> u8 {
    u8::try_from(done.saturating_mul(100) / total.max(1)).unwrap_or(100)
}
