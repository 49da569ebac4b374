//! Key faces: what they can show, and how that becomes pixels.

pub mod art;
mod canvas;
mod face;
pub mod text;

pub use canvas::{Canvas, Colour};
pub use face::{BODY_WIDTH, Button, Face, Finish, PAGE_LINES, Picture, strip};
