//! The sizes and counts past which input is refused or cut.

/// Milliseconds that a card with a time-out may be held. Claude Code gives a direct hook 600 s, and an alarm can be a
/// minute late.
pub const LONGEST_HOLD: crate::Millis = 540_000;
/// Milliseconds that a card is held while its agent shows the same prompt.
pub const LONGEST_PROMPT: crate::Millis = 7 * 24 * 3_600_000;
/// Milliseconds for which a finish, a failure or a refusal is kept for a person to see, after its session has closed.
pub const UNSEEN_LIFE: crate::Millis = 16 * 3_600_000;
/// Bytes in a message between a station and its workspace.
pub const LINK_BYTES: usize = 512 * 1024;
/// Stations linked to a workspace. One more displaces the one that has been silent longest.
pub const STATIONS: usize = 16;
/// Bytes in a request to stop a turn or to go to a terminal.
pub const ORDER_BYTES: usize = 1024;
/// Bytes in a raw hook payload.
pub const HOOK_BYTES: usize = 8 * 1024 * 1024;
/// Fields in an object, or items in a list, of a hook. Reading millions would take a Worker's whole memory.
pub const HOOK_ENTRIES: usize = 1024;
/// Bytes of JSON in a card's content, before sealing. More is cut.
pub const CARD_BYTES: usize = 64 * 1024;
/// Bytes in a card's content as it travels: sealing adds a third.
pub const SEALED_CARD_BYTES: usize = CARD_BYTES * 3 / 2;
/// Bytes in a session's content as it travels.
pub const SESSION_CONTENT_BYTES: usize = 2048;
/// Bytes in what a card's answer came to, as it travels.
pub const SETTLEMENT_BYTES: usize = 256;
/// Bytes in the reply to a request, such as the state.
pub const REPLY_BYTES: usize = 128 * 1024;
/// Bytes in an answer, or in any other request body.
pub const ANSWER_BYTES: usize = 64 * 1024;
/// Bytes in a file that a change is compared with.
pub const FILE_BYTES: usize = 2 * 1024 * 1024;
/// Characters in a session's title.
pub const TITLE_CHARS: usize = 64;
/// Bytes in an id.
pub const ID_BYTES: usize = 64;
/// Cards held by a workspace. One more gets no decision.
pub const CARDS: usize = 32;
/// Milliseconds for which a card's ending is remembered, for the decks that have missed it.
pub const ENDING_LIFE: crate::Millis = 600_000;
/// Sessions remembered by a workspace.
pub const SESSIONS: usize = 64;
/// Events kept for replay.
pub const RING_EVENTS: usize = 500;
/// Decks connected to a workspace. One more displaces the oldest.
pub const DECKS: usize = 8;
/// Bytes in a workspace's snapshot, leaving room for the rest of a 16 KiB socket attachment.
pub const SNAPSHOT_BYTES: usize = 15 * 1024;
