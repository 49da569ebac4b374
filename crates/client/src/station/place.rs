//! Where this machine's station keeps its files and listens.
//!
//! Machines and containers may share a home folder but cannot use each other's sockets or process ids. So each has
//! files of its own there, named after its present boot.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use interprocess::{
    ConnectWaitMode,
    local_socket::{ConnectOptions, ListenerOptions, Name, Stream},
};
use slopdeck_core::keys::Key;

use crate::files;

/// The files of one station.
#[derive(Clone, Debug)]
pub struct Place {
    /// Each file is this with an extension.
    stem: PathBuf,
}

impl Place {
    /// This machine's, given slopdeck's data folder.
    pub fn here(data: &Path) -> Self {
        Self { stem: Self::folder(data).join(&Key::new(&boot()).hash().as_str()[..8]) }
    }

    /// Those of every station that has left its socket in the data folder, this machine's first.
    pub fn all(data: &Path) -> Vec<Self> {
        let here = Self::here(data);
        let paths = fs::read_dir(Self::folder(data)).into_iter().flatten().flatten().map(|entry| entry.path());
        let sockets = paths.filter(|path| path.extension().is_some_and(|extension| extension == "sock"));
        let others = sockets.map(|path| path.with_extension("")).filter(|stem| *stem != here.stem);
        let others: Vec<_> = others.map(|stem| Self { stem }).collect();
        [here].into_iter().chain(others).collect()
    }

    /// That of the station to which this file belongs.
    pub fn of_file(file: &Path) -> Self {
        Self { stem: file.with_file_name(file.file_prefix().unwrap_or_default()) }
    }

    /// Whether a station holds its lock, and so still runs.
    pub fn is_locked(&self) -> bool {
        File::open(self.stem.with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// The folder that holds them all.
    pub fn folder(data: &Path) -> PathBuf {
        data.join("station")
    }

    /// The socket. On Windows it is a file that holds the name of a pipe.
    pub fn socket(&self) -> PathBuf {
        self.stem.with_extension("sock")
    }

    /// What the station notes for the one that follows it. The name carries the format's version.
    pub fn notes(&self) -> PathBuf {
        self.stem.with_extension("v1.json")
    }

    /// Makes the folder, for the user alone, and opens the file that a station keeps locked for as long as it lives.
    ///
    /// # Errors
    /// If the file system refuses. The error names the folder.
    pub fn lock_file(&self) -> io::Result<File> {
        let folder = self.stem.parent().unwrap_or(&self.stem);
        let open = || {
            files::create_private_dir(folder)?;
            // This fails unless the folder is the user's own, and closes it if something had opened it to others.
            #[cfg(unix)]
            fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            files::private().create(true).truncate(false).open(self.stem.with_extension("lock"))
        };
        open().map_err(|error| self.named(&error))
    }

    /// Does all that a station must do in order to start, but on a socket of another name.
    ///
    /// # Errors
    /// With the reason that no station can start.
    pub fn rehearse(&self) -> io::Result<()> {
        self.lock_file()?;
        let probe = Self { stem: self.stem.with_file_name(&crate::random_id()[..8]) };
        let outcome = probe.listen(|options| options.create_sync().map(drop));
        _ = fs::remove_file(probe.socket());
        outcome
    }

    /// Binds the socket with `create`, in place of a stale one. The caller holds the lock.
    ///
    /// # Errors
    /// If the system refuses. The error names the folder.
    pub fn listen<T>(&self, create: impl FnOnce(ListenerOptions<'_>) -> io::Result<T>) -> io::Result<T> {
        _ = fs::remove_file(self.socket());
        self.bind(create).map_err(|error| self.named(&error))
    }

    /// Connects to the station.
    ///
    /// # Errors
    /// If none listens.
    pub fn connect(&self) -> io::Result<Stream> {
        // A suspended station takes no connection, and once its queue is full, connecting would wait for ever.
        let soon = ConnectWaitMode::Timeout(Duration::from_secs(1));
        self.with_name(|name| ConnectOptions::new().name(name).wait_mode(soon).connect_sync())
    }

    fn named(&self, error: &io::Error) -> io::Error {
        let folder = self.stem.parent().unwrap_or(&self.stem).display();
        io::Error::new(error.kind(), format!("the station cannot start in {folder}: {error}"))
    }
}

#[cfg(unix)]
impl Place {
    fn bind<T>(&self, create: impl FnOnce(ListenerOptions<'_>) -> io::Result<T>) -> io::Result<T> {
        self.with_name(|name| create(ListenerOptions::new().name(name).reclaim_name(false)))
    }

    /// A socket's path may have only about 100 bytes. Linux can name any folder more briefly, by an open descriptor.
    fn with_name<T>(&self, open: impl FnOnce(Name<'_>) -> io::Result<T>) -> io::Result<T> {
        use interprocess::local_socket::{GenericFilePath, ToFsName};

        let path = self.socket();
        #[cfg(target_os = "linux")]
        if let (101.., Some(folder), Some(file)) = (path.as_os_str().len(), path.parent(), path.file_name()) {
            let folder = File::open(folder)?;
            let brief = PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&folder))).join(file);
            return open(brief.to_fs_name::<GenericFilePath>()?);
        }
        open(path.to_fs_name::<GenericFilePath>()?)
    }
}

/// Pipes share one namespace with every other user. So each has a random name, and only its owner may open it.
#[cfg(windows)]
impl Place {
    fn bind<T>(&self, create: impl FnOnce(ListenerOptions<'_>) -> io::Result<T>) -> io::Result<T> {
        use interprocess::{
            local_socket::{GenericNamespaced, ToNsName},
            os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor},
        };

        let name = format!("slopdeck-{}", crate::random_id());
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        let options = ListenerOptions::new().name(name.as_str().to_ns_name::<GenericNamespaced>()?);
        let listener = create(options.security_descriptor(owner_only))?;
        files::write_private(&self.socket(), name.as_bytes())?;
        Ok(listener)
    }

    fn with_name<T>(&self, open: impl FnOnce(Name<'_>) -> io::Result<T>) -> io::Result<T> {
        use interprocess::local_socket::{GenericNamespaced, ToNsName};

        // Once its station has died, anyone could take the pipe's name.
        if !self.is_locked() {
            return Err(io::ErrorKind::NotFound.into());
        }
        open(fs::read_to_string(self.socket())?.to_ns_name::<GenericNamespaced>()?)
    }
}

/// Containers share the kernel's boot id, but each has a namespace of process ids.
#[cfg(target_os = "linux")]
fn boot() -> String {
    let processes = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{} {}", fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default(), processes.display())
}

#[cfg(target_os = "macos")]
fn boot() -> String {
    use sysctl::Sysctl;

    sysctl::Ctl::new("kern.bootsessionuuid").and_then(|id| id.value_string()).unwrap_or_default()
}

/// Windows does not share the folder between machines, and names no boot.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn boot() -> String {
    String::new()
}
