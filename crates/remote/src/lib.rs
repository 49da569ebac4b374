//! How slopdeck's workstation programs reach a gateway. It stands apart so that the relay links no TLS and no async runtime.

pub mod deck;
pub mod gateway;
mod http;

pub use self::{
    gateway::Gateway,
    http::{config as http_config, cryptography},
};
