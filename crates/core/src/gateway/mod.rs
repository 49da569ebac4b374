//! What the gateway decides before a request reaches a workspace: which route it is, who may call it, and how long a
//! connection lasts. The Worker only carries these decisions out.

mod access;
mod denial;
pub mod pace;
mod route;

pub use access::{Door, check_operator, check_room, mint_tenure, mint_warning};
pub use denial::Denial;
pub use route::{Call, Route};
