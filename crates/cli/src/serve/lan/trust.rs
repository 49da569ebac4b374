//! All that plain http serves to the network: the page that guides a phone through trusting the gateway, and the root
//! certificate. Over https, the page then asks whether the trust works.

use hyper::{
    Method, Request, Response, StatusCode,
    header::{
        ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST,
        HeaderValue,
    },
};
use serde_json::json;

use super::Lan;

const PROBE: &str = "/trusted";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src https:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";
const MOVED: &str = "this gateway now serves https. Pair a phone again with `slopdeck qr`, join a workstation again with \
    `slopdeck invite`, or for a proxy on another machine run `slopdeck serve --lan --plain`";

pub type Page = Response<Vec<u8>>;

/// The reply to a plain request from another machine.
pub fn over_http<B>(lan: &Lan, request: &Request<B>) -> Page {
    match request.uri().path() {
        "/" => page("text/html; charset=utf-8", html(lan)),
        "/trust.js" => page("text/javascript", include_str!("page/trust.js")),
        "/trust.css" => page("text/css", include_str!("page/trust.css")),
        // Safari offers to install a file of this type. Android would only say that it cannot, so it gets a download.
        "/slopdeck.cer" => page("application/x-x509-ca-cert", lan.authority.root.clone()),
        "/slopdeck.crt" => {
            let mut download = page("application/octet-stream", lan.authority.root.clone());
            download.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
            download
        }
        // A deck that was loaded over http takes this status to mean that it must pair again, and stops calling.
        _ => {
            let mut refusal = page("application/json", json!({ "error": MOVED }).to_string());
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            refusal
        }
    }
}

/// The reply to the page's question over https. `None` for a request that is the gateway's.
pub fn over_https<B>(lan: &Lan, request: &Request<B>) -> Option<Page> {
    if request.uri().path() != PROBE {
        return None;
    }
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if let (&Method::POST, Ok(address)) = (request.method(), format!("https://{host}").parse()) {
        lan.note_reached(&address);
    }
    let mut reply = page("text/plain", "trusted");
    reply.headers_mut().insert(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    Some(reply)
}

fn html(Lan { authority, .. }: &Lan) -> String {
    // The name has only letters, digits and dashes, unless a person has edited its file.
    let text = |text: &str| text.replace(['&', '<', '>', '"'], "");
    include_str!("page/trust.html")
        .replace("$NAME", &text(&authority.name))
        .replace("$TITLE", &text(&authority.title()))
        .replace("$FINGERPRINT", &authority.fingerprint().join("\n"))
}

fn page(kind: &'static str, body: impl Into<Vec<u8>>) -> Page {
    let mut page = Response::new(body.into());
    for (name, value) in [(CONTENT_TYPE, kind), (CACHE_CONTROL, "no-store"), (CONTENT_SECURITY_POLICY, POLICY)] {
        page.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    page
}
