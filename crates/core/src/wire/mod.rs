//! Every type that crosses the network. The deck's TypeScript types are generated from these.

mod answer;
mod api;
mod content;
mod document;
mod ids;
mod link;
mod report;
mod stream;
#[cfg(test)]
pub(crate) mod typescript;

pub use answer::*;
pub use api::*;
pub use content::*;
pub use document::*;
pub use ids::*;
pub use link::*;
pub use report::*;
pub use stream::*;
