//! A message for a deck, as the text that its transport carries.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use slopdeck_core::wire::{Message, Opaque};

/// A message as an SSE event.
pub fn event(message: &Message, id: Option<&str>) -> String {
    #[derive(Deserialize)]
    struct Parts<'a> {
        event: &'a str,
        data: &'a RawValue,
    }
    let json = Opaque::new(message);
    let Ok(Parts { event, data }) = serde_json::from_str(json.as_str()) else { return String::new() };
    // A station's content is passed on as written. In JSON a line break is only spacing; in SSE it would forge a field.
    let data = data.get().replace(['\n', '\r'], " ");
    let id = id.map(|id| format!("id: {id}\n")).unwrap_or_default();
    format!("event: {event}\n{id}data: {data}\n\n")
}

/// A message as a socket's frame.
pub fn frame(message: &Message, id: Option<&str>) -> String {
    #[derive(Serialize)]
    struct Frame<'a> {
        #[serde(flatten)]
        message: &'a Message,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    }
    serde_json::to_string(&Frame { message, id }).unwrap_or_default()
}
