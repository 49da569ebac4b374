//! What the gateway decides before a request reaches a workspace: which route it is, who may call it, how long a
//! connection lasts, and what is stored. The Worker only carries these decisions out.

mod access;
mod denial;
pub mod pace;
mod rotation;
mod route;
pub mod sockets;
mod upkeep;

pub use access::{Access, check_operator, check_room, kind_to_mint, mint_warning};
pub use denial::Denial;
pub use rotation::RotationStep;
pub use route::{Call, Route};
pub use upkeep::{Chore, Housekeeping, Upkeep};
