//! The folder in which bridges and their callers meet, which only the user can open.
//!
//! A bridge keeps three files there. Its lock is held for as long as it lives, however it dies. Its post is a file, so
//! that a slow or suspended session still counts, and its prompts never go to another. Its socket takes one request
//! and gives one reply, each a line of JSON.

#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slopdeck_client::files;
#[cfg(windows)]
use uds_windows::{UnixListener, UnixStream};

use crate::{Action, Error, Session, TEXT_BYTES};

/// Sessions outlive an upgrade, so a caller may meet an older bridge. It ignores one of another version.
const VERSION: u32 = 1;
/// Longer than a bridge waits for its session, so that the bridge's own verdict arrives.
const PATIENCE: Duration = Duration::from_secs(30);
/// JSON can spell one byte of text in six.
const LINE_BYTES: u64 = 7 * TEXT_BYTES as u64;

/// What a bridge says of its session. Times are in microseconds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub version: u32,
    pub bridge: String,
    pub started: u64,
    /// When the user last prompted or dialled it.
    pub chosen: Option<u64>,
    pub session: Session,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Dial,
    Act(Action),
}

pub type Reply = Result<Session, Error>;

pub fn folder(data: &Path) -> PathBuf {
    data.join("steer")
}

/// The posts of all living bridges.
pub fn posts(data: &Path) -> Vec<Post> {
    let read = |lock: PathBuf| serde_json::from_slice::<Post>(&fs::read(lock.with_extension("json")).ok()?).ok();
    locks(data).filter(|lock| is_held(lock)).filter_map(read).filter(|post| post.version == VERSION).collect()
}

fn locks(data: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder(data)).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "lock"))
}

fn is_held(lock: &Path) -> bool {
    File::open(lock).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Removes what killed bridges left.
fn sweep(data: &Path) {
    locks(data).filter(|lock| !is_held(lock)).for_each(|lock| remove(&lock));
}

fn remove(lock: &Path) {
    for extension in ["json", "new", "sock", "lock"] {
        let _ = fs::remove_file(lock.with_extension(extension));
    }
}

/// Sends a bridge one request.
pub fn ask(data: &Path, bridge: &str, request: &Request) -> Reply {
    let stream = at_socket(&folder(data), bridge, |path| UnixStream::connect(path)).map_err(|_| Error::Gone)?;
    let mut connection = Connection::new(stream).map_err(|_| Error::Gone)?;
    connection.write(&(slopdeck_client::now(), request)).and_then(|()| connection.read()).unwrap_or_else(|error| {
        let timed_out = matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut);
        Err(if timed_out { Error::NoAnswer } else { Error::Gone })
    })
}

/// A socket's path may have only about 100 bytes. Linux can name any folder more briefly, by an open descriptor.
fn at_socket<T>(folder: &Path, bridge: &str, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let name = format!("{bridge}.sock");
    #[cfg(target_os = "linux")]
    if folder.join(&name).as_os_str().len() > 100 {
        let folder = File::open(folder)?;
        return open(Path::new(&format!("/proc/self/fd/{}/{name}", std::os::fd::AsRawFd::as_raw_fd(&folder))));
    }
    open(&folder.join(name))
}

/// One request and its reply.
pub struct Connection(UnixStream);

impl Connection {
    fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self(stream))
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        BufReader::new(Read::by_ref(&mut self.0).take(LINE_BYTES)).read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub fn write(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
    }
}

/// A bridge's own files.
pub struct Station {
    name: String,
    lock_path: PathBuf,
    _lock: File,
    listener: UnixListener,
}

impl Station {
    pub fn open(data: &Path) -> io::Result<Self> {
        let folder = folder(data);
        files::create_private_dir(&folder)?;
        // This fails unless the folder is the user's own, and closes it if something had opened it to others.
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        sweep(data);
        let name = format!("{:08x}", u32::from_le_bytes(slopdeck_client::random()));
        // Locked under another name first, or a second bridge that is starting could sweep it away.
        let (unlocked, lock_path) = (folder.join(format!("{name}.new")), folder.join(format!("{name}.lock")));
        let lock = files::private().create_new(true).open(&unlocked)?;
        lock.lock()?;
        fs::rename(unlocked, &lock_path)?;
        let listener = at_socket(&folder, &name, |path| UnixListener::bind(path))?;
        Ok(Self { name, lock_path, _lock: lock, listener })
    }

    pub fn post(&self, post: &Post) -> io::Result<()> {
        let post = Post { version: VERSION, bridge: self.name.clone(), ..post.clone() };
        let draft = self.lock_path.with_extension("new");
        files::private().create(true).truncate(true).open(&draft)?.write_all(&serde_json::to_vec(&post)?)?;
        fs::rename(draft, self.lock_path.with_extension("json"))
    }

    pub fn accept(&self) -> io::Result<Connection> {
        Connection::new(self.listener.accept()?.0)
    }

    pub fn close(&self) {
        remove(&self.lock_path);
    }
}
