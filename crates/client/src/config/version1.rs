//! Migrates the config folder of versions 0.1 and 0.2, which kept keys in `config.json`, `gateways/` and `former/`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Map, Value};
use slopdeck_core::seal::Secret;

use super::{
    file::{self, Error, VersionedFile},
    workspace::{Rotation, ServedBy, Workspace, secret},
};
use crate::{Address, Folders, Key};

/// The members of `config.json` that told of its workspace.
const WORKSPACE_MEMBERS: [&str; 7] = ["gateway", "publicUrl", "local", "hookKey", "deckKey", "secret", "rotation"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OldWorkspace {
    gateway: Address,
    public_url: Option<Address>,
    hook_key: Key,
    pub deck_key: Key,
    #[serde(with = "secret")]
    secret: Secret,
    rotation: Option<Rotation>,
}

#[derive(Deserialize)]
struct OldGateway {
    id: String,
    workspaces: OldServed,
}

#[derive(Deserialize)]
struct OldServed {
    minted: Option<OldWorkspace>,
    standing: Option<OldWorkspace>,
}

/// Adds the workspaces of the old files to `all`. A file that cannot be read is left for whoever needs it to report.
pub fn merge(folders: &Folders, all: &mut Vec<Workspace>) {
    for (_, former) in read_each::<OldWorkspace>(&former_folder(folders)) {
        add(all, former, None);
    }
    for (_, OldGateway { id, workspaces }) in read_each(&folders.gateway_records()) {
        for (old, standing) in [(workspaces.minted, false), (workspaces.standing, true)] {
            if let Some(old) = old {
                add(all, old, Some(ServedBy { gateway: id.clone(), standing }));
            }
        }
    }
    // It comes last, since what was changed in the workspace in use was changed only here.
    if let Ok(in_use) = VersionedFile::read(folders.config_file(), 1).and_then(|file| file.parse()) {
        add(all, in_use, None);
    }
}

/// Whether any of the old files is there.
pub fn is_present(folders: &Folders) -> bool {
    let mut old = Vec::new();
    merge(folders, &mut old);
    !old.is_empty()
}

/// Takes out of a config's other members those that have moved to the store.
pub fn strip(other: &mut Map<String, Value>) {
    other.retain(|name, _| !WORKSPACE_MEMBERS.contains(&name.as_str()));
}

/// Takes the keys out of `gateways/` and `former/`, once the store has them.
pub fn clear(folders: &Folders) -> Result<(), Error> {
    for (old, _) in read_each::<OldWorkspace>(&former_folder(folders)) {
        file::remove(old.path)?;
    }
    _ = fs::remove_dir(former_folder(folders));
    for (old, _) in read_each::<OldGateway>(&folders.gateway_records()) {
        let mut record: Map<String, Value> = old.parse()?;
        record.shift_remove("workspaces");
        record.insert("version".into(), 2.into());
        file::write(old.path, &record)?;
    }
    Ok(())
}

/// The old files gave a workspace no id, so the same deck key is the same workspace.
fn add(all: &mut Vec<Workspace>, old: OldWorkspace, served_by: Option<ServedBy>) {
    let same = all.extract_if(.., |known| known.deck_key == old.deck_key).next();
    let (id, served_before) = match same {
        Some(same) => (same.id, same.served_by),
        None => (unused_id(all, old.deck_key.reveal()), None),
    };
    all.push(Workspace {
        id,
        gateway: old.gateway,
        public_url: old.public_url,
        served_by: served_by.or(served_before),
        hook_key: old.hook_key,
        deck_key: old.deck_key,
        secret: old.secret,
        rotation: old.rotation,
    });
}

/// It must come out the same each time, as the old files are read many times before they are migrated.
fn unused_id(all: &[Workspace], seed: &str) -> String {
    let id: String = slopdeck_core::keys::Key::new(seed).hash().as_str().chars().take(16).collect();
    if all.iter().any(|known| known.id == id) { unused_id(all, &id) } else { id }
}

fn former_folder(folders: &Folders) -> PathBuf {
    folders.config.join("former")
}

fn read_each<T: serde::de::DeserializeOwned>(folder: &Path) -> Vec<(VersionedFile, T)> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let read = |path| {
        let file = VersionedFile::read(path, 1).ok()?;
        let content = file.parse().ok()?;
        Some((file, content))
    };
    paths.into_iter().filter_map(read).collect()
}
