//! Plays one turn in OpenCode of either version, through the HTTP API that its terminal uses.

use std::{fs, net::TcpListener, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use http_body_util::{BodyExt, Full};
use hyper::{Request, body::Bytes};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use semver::Version;
use serde_json::{Value, json};
use slopdeck_client::{agents::Agent, random_id};
use tokio::time::{sleep, timeout};

use super::{Check, FILE, Play, question, sandbox::Running};

const SWITCHED_OFF: [&str; 5] = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "FREE_MODELS"];
const POLL: Duration = Duration::from_millis(100);
/// A server that is still starting may take a request and never answer it.
const FIRST_ANSWER: Duration = Duration::from_secs(2);

pub fn call(check: Check, version: &Version) -> (&'static str, Value) {
    let input = json!({ "command": format!("echo tweet > {FILE}"), "description": "Sing" });
    match check {
        Check::Question => ("question", question("multiple", false.into())),
        _ if version.major < 2 => ("bash", input),
        _ => ("shell", input),
    }
}

pub async fn play(play: &Play<'_>) -> Result<()> {
    let folder = play.sandbox.home().join(".config").join("opencode");
    play.sandbox.connect(Agent::OpenCode, &folder, play.check.gate(), play.config)?;
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let api = Api { port, password: random_id() };
    configure(&folder, play, &api)?;
    let mut command = play.sandbox.quiet_command(play.config);
    command.envs(SWITCHED_OFF.map(|name| (format!("OPENCODE_DISABLE_{name}"), "1")));

    let _server = if play.version.major < 2 {
        command.env("OPENCODE_SERVER_PASSWORD", &api.password);
        let server = Running::start(command.args(["serve", "--port", &port.to_string()]))?;
        api.wait_for("/global/health").await;
        let session = api.post("/session", &json!({})).await?;
        let id = session["id"].as_str().context("it made no session")?;
        let prompt = json!({ "parts": [{ "type": "text", "text": "Sing." }] });
        api.post(&format!("/session/{id}/prompt_async"), &prompt).await?;
        server
    } else {
        let server = Running::start(command.args(["serve", "--service"]))?;
        api.wait_for("/api/info").await;
        let session = api.post("/api/session", &json!({ "location": { "directory": play.sandbox.project() } })).await?;
        let id = session["data"]["id"].as_str().context("it made no session")?;
        api.post(&format!("/api/session/{id}/prompt"), &json!({ "text": "Sing." })).await?;
        server
    };
    play.finished().await;
    Ok(())
}

fn configure(folder: &Path, play: &Play<'_>, api: &Api) -> Result<()> {
    let options = json!({ "baseURL": format!("{}/v1", play.config.workspace.gateway), "apiKey": "only-for-the-mock" });
    let config = json!({
        "model": "mock/mock",
        "enabled_providers": ["mock"],
        "provider": { "mock": { "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "mock": {} } } },
        "permission": { "bash": if play.check == Check::Gate { "allow" } else { "ask" } },
    });
    fs::write(folder.join("opencode.json"), config.to_string())?;
    // Version 2's service would otherwise take the port of the user's own.
    fs::write(folder.join("service.json"), json!({ "port": api.port, "password": api.password }).to_string())?;
    // Unless these two say that it is there already, version 1 downloads its plugin package before it loads a plugin.
    fs::create_dir(folder.join("node_modules"))?;
    let lock = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
    Ok(fs::write(folder.join("package-lock.json"), lock.to_string())?)
}

struct Api {
    port: u16,
    password: String,
}

impl Api {
    async fn wait_for(&self, path: &str) {
        while !matches!(timeout(FIRST_ANSWER, self.send("GET", path, String::new())).await, Ok(Ok(_))) {
            sleep(POLL).await;
        }
    }

    async fn post(&self, path: &str, body: &Value) -> Result<Value> {
        Ok(serde_json::from_slice(&self.send("POST", path, body.to_string()).await?).unwrap_or_default())
    }

    async fn send(&self, method: &str, path: &str, body: String) -> Result<Bytes> {
        let request = Request::builder()
            .method(method)
            .uri(format!("http://127.0.0.1:{}{path}", self.port))
            .header("authorization", format!("Basic {}", STANDARD.encode(format!("opencode:{}", self.password))))
            .header("content-type", "application/json")
            .body(Full::new(Bytes::from(body)))?;
        let response = Client::builder(TokioExecutor::new()).build_http().request(request).await?;
        ensure!(response.status().is_success(), "its API answered {path} with {}", response.status());
        Ok(response.into_body().collect().await?.to_bytes())
    }
}
