//! What the gateway decides before a request reaches a workspace.

use slopdeck_core::{
    gateway::{
        Access, Call, Denial, Route, check_operator, check_room, kind_to_mint, mint_warning,
        pace::{Beat, PollLife, StreamLife},
        sockets::{self, MOST_SENT, Peer, SocketUse},
    },
    keys::{Key, KeyHash, Lock, Scope, WorkspaceKind},
    limits::STATIONS,
    settings::Settings,
    tenancy::RetryAfter,
    wire::Transport,
};

fn hash(key: &str) -> KeyHash {
    Key::new(key).hash()
}

fn defaults() -> Settings {
    Settings::read(|_| None).unwrap()
}

fn access(kind: WorkspaceKind) -> Access {
    Access::new(Lock { workspace: kind.id([1; 12]), hook: hash("hook"), deck: hash("deck") })
}

fn call(request: &str) -> Call {
    let (method, path) = request.split_once(' ').unwrap();
    match Route::of(method, &format!("/api/{path}")) {
        Ok(Route::Workspace(call)) => call,
        other => panic!("{request} is {other:?}"),
    }
}

#[test]
fn the_hook_key_cannot_watch_or_answer_and_the_deck_key_cannot_report() {
    let hooks = "POST events,POST question,POST permission,POST link/gate,GET hook-check,GET link/socket,\
        POST link/update,POST link/wait";
    let decks = "GET stream,POST stream,GET socket,POST poll,GET state,POST cards/c/answer,POST cards/c/extend,\
        POST sessions/s/stop,POST greeting,POST reload,POST rotate,POST remove";
    let admit = |key, request| access(WorkspaceKind::Kept).admit(0, &hash(key), call(request).scope(), &defaults());
    for (requests, needed, given) in [(hooks, Scope::Hook, Scope::Deck), (decks, Scope::Deck, Scope::Hook)] {
        for request in requests.split(',') {
            assert_eq!(admit(needed.name(), request), Ok(()), "{request}");
            assert_eq!(admit(given.name(), request), Err(Denial::WrongScope { needed, given }), "{request}");
            assert_eq!(admit("other", request), Err(Denial::UnknownKey), "{request}");
        }
    }
    assert_eq!(["hook", "deck"].map(|key| admit(key, "POST pause")), [Ok(()), Ok(())]);
}

#[test]
fn a_wrong_path_or_method_is_named() {
    for path in ["/api/", "/api/state/", "/state", "/api/cards/c", "/order/remove/w"] {
        assert_eq!(Route::of("GET", path), Err(Denial::NoSuchRoute), "{path}");
    }
    assert_eq!(Route::of("GET", "/api/pause").unwrap_err().to_string(), "this route takes POST");
}

#[test]
fn a_deck_may_open_only_the_gateways_own_transport_but_may_always_poll() {
    let on =
        |transport| ["GET stream", "GET socket", "POST poll"].map(|request| call(request).check_transport(transport));
    assert_eq!(on(Transport::Sse), [Ok(()), Err(Denial::NoSockets), Ok(())]);
    assert_eq!(on(Transport::Socket), [Err(Denial::NoStreams), Ok(()), Ok(())]);
}

#[test]
fn a_flood_of_hooks_limits_only_the_hook_key_and_only_in_an_open_workspace() {
    let settings = Settings { requests_per_minute: 2, ..defaults() };
    let flood = |access: &mut Access| [0; 3].map(|now| access.admit(now, &hash("hook"), None, &settings));
    let mut open = access(WorkspaceKind::Open);
    assert_eq!(flood(&mut open), [Ok(()), Ok(()), Err(Denial::TooManyRequests(RetryAfter(30)))]);
    assert_eq!(open.admit(0, &hash("deck"), None, &settings), Ok(()));
    assert_eq!(open.count(30_000, Scope::Hook, &settings), Ok(()));
    for kind in [WorkspaceKind::Kept, WorkspaceKind::Standing] {
        assert_eq!(flood(&mut access(kind)), [Ok(()); 3]);
    }
}

#[test]
fn rotating_or_removing_takes_the_hook_key_too_and_a_minted_workspace() {
    assert_eq!(access(WorkspaceKind::Kept).owned_with(&hash("hook")), Ok(WorkspaceKind::Kept.id([1; 12])));
    assert_eq!(access(WorkspaceKind::Kept).owned_with(&hash("deck")), Err(Denial::NotItsHookKey));
    assert_eq!(access(WorkspaceKind::Standing).owned_with(&hash("hook")), Err(Denial::Standing));
}

#[test]
fn the_mint_token_gets_a_kept_workspace_and_a_mistyped_one_gets_nothing() {
    let mint = |has_token: bool, open_mint| {
        let settings = Settings { mint_token: has_token.then(|| hash("token")), open_mint, ..defaults() };
        [Some("token"), Some("typo"), None].map(|key| kind_to_mint(&settings, key.map(hash).as_ref()))
    };
    assert_eq!(mint(true, true), [Ok(WorkspaceKind::Kept), Err(Denial::WrongMintToken), Ok(WorkspaceKind::Open)]);
    assert_eq!(mint(true, false), [Ok(WorkspaceKind::Kept), Err(Denial::WrongMintToken), Err(Denial::NoMintToken)]);
    assert_eq!(mint(false, true), [Ok(WorkspaceKind::Open); 3]);
    assert_eq!(mint(false, false), [Err(Denial::MintingOff); 3]);
}

#[test]
fn only_open_workspaces_fill_a_gateway_and_a_second_one_on_streams_is_warned() {
    let settings = Settings { max_workspaces: 1, transport: Transport::Sse, ..defaults() };
    let [kept, open] = [WorkspaceKind::Kept, WorkspaceKind::Open].map(|kind| [kind.id([1; 12])]);
    assert_eq!([check_room(&settings, &kept), check_room(&settings, &open)], [Ok(()), Err(Denial::Full)]);
    assert!(mint_warning(&settings, &[]).is_none() && mint_warning(&settings, &kept).is_some());
    assert!(mint_warning(&Settings { transport: Transport::Socket, ..settings }, &kept).is_none());
}

#[test]
fn a_gateway_without_an_admin_token_has_no_operator() {
    assert_eq!(check_operator(&defaults(), &hash("")), Err(Denial::NotTheOperator));
    let settings = Settings { admin_token: Some(hash("admin")), ..defaults() };
    assert_eq!(["admin", "deck"].map(|key| check_operator(&settings, &hash(key)).is_ok()), [true, false]);
}

#[test]
fn every_stream_is_told_once_to_renew_and_ends_within_its_lifetime() {
    for lifetime in (1000..400_000).step_by(997) {
        let (mut life, mut now, mut renewals) = (StreamLife::new(0, lifetime), 0, 0);
        loop {
            now += life.interval;
            match life.beat(now) {
                Beat::Heartbeat => {}
                Beat::Renew => renewals += 1,
                Beat::End => break,
            }
        }
        assert!(renewals == 1 && now <= lifetime, "{lifetime} ms: {renewals} renewals, ended at {now}");
    }
}

#[test]
fn a_polling_deck_is_told_once_to_renew_and_is_gone_after_fifteen_silent_seconds() {
    let mut life = PollLife::new(0, 10_000);
    assert_eq!([9000, 10_000, 11_000].map(|now| life.ask(now)), [false, true, false]);
    assert_eq!([26_000, 26_001].map(|now| life.is_over(now)), [false, true]);
}

fn station_socket(number: usize, sent: usize) -> SocketUse {
    SocketUse { peer: Peer::Station(number.to_string().into()), opened_at: number as u64, seen_at: 0, sent }
}

#[test]
fn the_socket_that_was_sent_most_is_closed_once_all_together_were_sent_too_much() {
    let closed = |other| sockets::to_close(0, &[station_socket(0, other), station_socket(1, MOST_SENT - 2)]);
    assert_eq!([1, 2].map(closed), [vec![], vec![Peer::Station("1".into())]]);
}

#[test]
fn one_station_too_many_displaces_the_oldest_and_a_silent_one_is_left_open() {
    let open: Vec<_> = (0..=STATIONS).rev().map(|number| station_socket(number, 0)).collect();
    assert_eq!(sockets::to_close(3_600_000, &open[1..]), []);
    assert_eq!(sockets::to_close(3_600_000, &open), [Peer::Station("0".into())]);
}

#[test]
fn a_decks_socket_is_closed_after_thirty_seconds_with_no_ping() {
    let timing = Settings::read(|_| None).unwrap().timing;
    let peer = Peer::Deck(slopdeck_core::workspace::Workspace::new(timing, "", false).connect(0, None, None));
    let open = [SocketUse { peer: peer.clone(), opened_at: 0, seen_at: 5000, sent: 0 }];
    assert_eq!([35_000, 35_001].map(|now| sockets::to_close(now, &open)), [vec![], vec![peer]]);
}
