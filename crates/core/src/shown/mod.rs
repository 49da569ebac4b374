//! Which session a deck shows, and for how long. The phone's `stage.ts` is tested against examples made from this.

mod active;
mod groups;
mod stage;
mod standing;
#[cfg(test)]
mod typescript;

pub(crate) use self::active::active_and_next;
pub use self::{
    groups::Group,
    stage::Stage,
    standing::{Sessions, Staged, Standing},
};
