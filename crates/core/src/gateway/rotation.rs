//! The steps that replace a workspace's keys in the directory, whose reply may be lost.

use crate::keys::{KeyHash, Lock};

/// A rotation that is under way, with the lock that it puts in place.
#[derive(Clone, Debug)]
pub enum Rotation {
    Writing(Lock),
    /// The write seemed to fail. If only its reply was lost, the old keys are gone all the same.
    Checking(Lock),
}

/// What the object must do next in a rotation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RotationStep {
    /// Write this lock to the directory, and say whether that succeeded.
    Write(Lock),
    /// Look this key up in the directory, and say whether it was found.
    LookUp(KeyHash),
    /// The new keys are in force. End every connection.
    Done,
    /// The old keys stay in force.
    Failed,
}
