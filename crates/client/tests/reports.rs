//! A program with no station reports and holds through the client, here against a stand-in for the gateway's two routes.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread::{self, JoinHandle},
};

use slopdeck_client::{Gateway, gateway::seal_report, stamp};
use slopdeck_core::{
    seal::Secret,
    wire::{CARD_HEADER, Envelope, Kind, Report, SessionContent},
};

/// Answers one request with `headers` and `body`, and gives its first line and its report.
fn stand_in(headers: String, body: &'static str) -> (Gateway, JoinHandle<(String, Report)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let gateway = Gateway::new(format!("http://{}", listener.local_addr().unwrap()).parse().unwrap());
    let serve = move || {
        let mut client = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> = client.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        let report = serde_json::from_reader(client.by_ref().take(length)).unwrap();
        write!(client.get_mut(), "HTTP/1.1 200 OK\r\n{headers}content-length: {}\r\n\r\n{body}", body.len()).unwrap();
        (head[0].clone(), report)
    };
    (gateway, thread::spawn(serve))
}

fn report() -> Report {
    let envelope = Envelope { stamp: Some(stamp()), ..Envelope::new(Kind::Prompt, "s".into()) };
    seal_report(&Secret::new([7; 32]).keys(), envelope, &SessionContent::default())
}

#[test]
fn a_report_arrives_sealed() {
    let (gateway, request) = stand_in(String::new(), "{}");
    gateway.report(&"key".into(), &report()).unwrap();
    let (line, report) = request.join().unwrap();
    assert_eq!((line.as_str(), report.envelope.sealed), ("POST /api/report HTTP/1.1", true));
    assert!(report.content.as_str().starts_with(r#"{"sealed":"v1."#));
}

#[test]
fn a_hold_tells_whether_its_card_went_up_and_what_was_answered() {
    for (headers, body, expected) in
        [(String::new(), "{}", false), (format!("{CARD_HEADER}: c1\r\n"), r#"  {"sealed":"v1.x"}"#, true)]
    {
        let (gateway, request) = stand_in(headers, body);
        let hold = gateway.hold(&"key".into(), &report()).unwrap();
        assert_eq!((hold.shown, hold.wait().unwrap().is_some()), (expected, expected));
        assert_eq!(request.join().unwrap().0, "POST /api/hold HTTP/1.1");
    }
}
