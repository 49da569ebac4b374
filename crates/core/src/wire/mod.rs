//! Every type that crosses the network. The deck's TypeScript types are generated from these.

mod answer;
mod api;
mod content;
mod ids;
mod report;
mod stream;
#[cfg(test)]
mod typescript;

pub use answer::*;
pub use api::*;
pub use content::*;
pub use ids::*;
pub use report::*;
pub use stream::*;
