//! The config folder's record of workspaces and installs. Anyone may read it, and only a [`Store`] changes it.

mod file;
mod in_use;
mod store;
mod version1;
mod workspace;
mod workspaces;

pub use self::{
    file::Error,
    in_use::{Config, Install},
    store::Store,
    workspace::{Rotation, ServedBy, Workspace},
    workspaces::workspaces,
};
