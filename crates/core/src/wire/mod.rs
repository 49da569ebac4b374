//! Every type that crosses the network. The deck's TypeScript types are generated from these.

mod answer;
mod api;
mod content;
mod document;
mod ending;
mod ids;
mod link;
mod opaque;
mod stream;
#[cfg(test)]
pub(crate) mod typescript;

pub use answer::*;
pub use api::*;
pub use content::*;
pub use document::*;
pub use ending::*;
pub use ids::*;
pub use link::*;
pub use opaque::*;
pub use stream::*;
