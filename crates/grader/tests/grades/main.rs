//! The grades that calls get.

mod cases;
mod corpus;
mod mcp;
mod properties;
mod rules;
