//! The three APIs through which the agents ask a model, as far as one call and one last word need them.

use serde_json::{Value, json};
use slopdeck_client::random_id;

const CALL_ID: &str = "toolu_canary";
const LAST_WORD: &str = "Done.";

/// A tool's name and its input.
type Call<'a> = (&'a str, &'a Value);

#[derive(Clone, Copy)]
pub enum Api {
    /// Claude Code's.
    Messages,
    /// Codex's.
    Responses,
    /// OpenCode's.
    Chat,
}

impl Api {
    pub fn at(path: &str) -> Option<Self> {
        match path {
            "/v1/messages" => Some(Self::Messages),
            "/v1/responses" => Some(Self::Responses),
            "/v1/chat/completions" => Some(Self::Chat),
            _ => None,
        }
    }

    /// What a request's conversation holds after the model's call. `None` if the model has not made it yet.
    pub fn after_call(self, request: &Value) -> Option<String> {
        let conversation = request[if matches!(self, Self::Responses) { "input" } else { "messages" }].as_array()?;
        let call = conversation.iter().position(|entry| entry.to_string().contains(CALL_ID))?;
        Some(json!(conversation[call + 1..]).to_string())
    }

    /// The reply that makes a call, or else says the last word.
    pub fn stream(self, request: &Value, call: Option<Call<'_>>) -> String {
        let named = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default());
        match self {
            Self::Messages => messages(request, call).map(named).concat(),
            Self::Responses => responses(call).map(named).concat(),
            Self::Chat => chat(call).map(|chunk| format!("data: {chunk}\n\n")).concat() + "data: [DONE]\n\n",
        }
    }
}

fn messages(request: &Value, call: Option<Call<'_>>) -> [Value; 6] {
    let (block, delta, reason) = if let Some((tool, input)) = call {
        let block = json!({ "type": "tool_use", "id": CALL_ID, "name": tool, "input": {} });
        (block, json!({ "type": "input_json_delta", "partial_json": input.to_string() }), "tool_use")
    } else {
        (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": LAST_WORD }), "end_turn")
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "id": format!("msg_{}", random_id()), "type": "message", "role": "assistant", "model": request["model"],
        "content": [], "stop_reason": null, "usage": usage,
    });
    [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn responses(call: Option<Call<'_>>) -> [Value; 3] {
    let item = if let Some((tool, input)) = call {
        json!({ "type": "function_call", "call_id": CALL_ID, "name": tool, "arguments": input.to_string() })
    } else {
        json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": LAST_WORD }] })
    };
    let response = json!({ "id": format!("resp_{}", random_id()) });
    [
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

fn chat(call: Option<Call<'_>>) -> [Value; 2] {
    let (delta, reason) = if let Some((tool, input)) = call {
        let function = json!({ "name": tool, "arguments": input.to_string() });
        (
            json!({ "tool_calls": [{ "index": 0, "id": CALL_ID, "type": "function", "function": function }] }),
            "tool_calls",
        )
    } else {
        (json!({ "role": "assistant", "content": LAST_WORD }), "stop")
    };
    [
        json!({ "choices": [{ "index": 0, "delta": delta }] }),
        json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }),
    ]
}
