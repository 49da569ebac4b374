//! Reading this machine's files for a card.

use std::fs;

use slopdeck_client::Disk;
use slopdeck_core::{
    hook::{Machine, Unread},
    limits::FILE_BYTES,
};

#[test]
fn only_a_text_file_within_the_limit_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let read = |bytes: &[u8]| {
        let path = folder.path().join("file");
        fs::write(&path, bytes).unwrap();
        Disk.read(path.to_str().unwrap()).map(|file| file.text.len())
    };
    assert_eq!(read(&vec![b'a'; FILE_BYTES]), Ok(FILE_BYTES));
    assert_eq!(read(&vec![b'a'; FILE_BYTES + 1]), Err(Unread::TooLarge));
    assert_eq!([read(b"a\0b"), read(b"\xff\xfe")], [Err(Unread::Binary); 2]);
    assert_eq!(Disk.read(folder.path().to_str().unwrap()), Err(Unread::Special));
    assert_eq!(Disk.read(folder.path().join("none").to_str().unwrap()), Err(Unread::Missing));
    assert_eq!(Disk.read("Cargo.toml"), Err(Unread::Failed));
}

#[cfg(unix)]
#[test]
fn a_fifo_is_not_opened_and_a_link_names_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let [fifo, link, target] = ["fifo", "link", ".env"].map(|name| folder.path().join(name));
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    assert_eq!(Disk.read(fifo.to_str().unwrap()), Err(Unread::Special));

    fs::write(&target, "A=1").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    assert!(Disk.read(link.to_str().unwrap()).unwrap().path.ends_with("/.env"));
}
