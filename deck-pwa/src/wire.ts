// Generated from crates/core/src/wire by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.

/**
 * A Claude Code session.
 */
export type SessionId = string;

/**
 * A card. Never reused, even after a restart.
 */
export type CardId = string;

/**
 * Content or an answer that only the workstation and its decks can read.
 */
export type Sealed = { 
/**
 * `v1.`, then the unpadded base64url of a 24-byte nonce and the XChaCha20-Poly1305 ciphertext of the JSON.
 */
sealed: string, };

/**
 * What a deck draws for a session.
 */
export type SessionContent = { 
/**
 * The project folder's name. Empty if unknown.
 */
project: string, 
/**
 * The latest finished call worth showing.
 */
activity: Activity | null, 
/**
 * What tells the session from others. Only a station knows this and the next three.
 */
who?: Who, 
/**
 * What it is busy with, if that has lasted long enough to read.
 */
work?: Work, 
/**
 * How many subagents are at work, if any are.
 */
subagents?: number, 
/**
 * The token that stops the turn, if it can be stopped.
 */
stop?: string, 
/**
 * Set while a deck can ask for its terminal to be brought to the front.
 */
way?: Way, 
/**
 * Why the turn failed, in Claude Code's word for it, such as `rate_limit`.
 */
failure?: string, 
/**
 * What it has waited longest to be told, if it waits and that is known.
 */
asking?: Asking, 
/**
 * What the gate has refused it with nobody to ask.
 */
refusals?: Refusals, 
/**
 * How many of its commands ran on in the background when its turn finished.
 */
background?: number, 
/**
 * Whether its turn finished with a question.
 */
repliedWithQuestion?: boolean, };

/**
 * What a deck needs in order to go to a session's terminal.
 */
export type Way = { 
/**
 * What a deck must return. It works once, and is replaced when `went` tells what came of that.
 */
token: string, 
/**
 * What came of the token before this one.
 */
went?: Went, };

/**
 * What came of going to a session's terminal.
 */
export type Went = "there" | { "nowhere": string };

/**
 * What tells a session from the others.
 */
export type Who = { 
/**
 * The Git repository of its folder, which for a worktree is the one that it was made from. A folder below the
 * repository's top follows it, as in `shop/api`.
 */
repository?: string, 
/**
 * Its title.
 */
title?: string, 
/**
 * The Git branch of its folder.
 */
branch?: string, 
/**
 * Its workstation's name.
 */
machine?: string, 
/**
 * Its tmux pane, such as `%3`.
 */
pane?: string, 
/**
 * Its agent's name, unless that is Claude Code.
 */
agent?: string, };

/**
 * Something that a session has begun and not finished.
 */
export type Work = { 
/**
 * The tool that runs. `None` is a compaction of the conversation.
 */
tool: string | null, 
/**
 * The call, if it runs a command or changes a file.
 */
activity: Activity | null, 
/**
 * When it began, on the gateway's clock.
 */
since: number, };

/**
 * A call, on one line.
 */
export type Activity = { 
/**
 * What was done.
 */
verb: Verb, 
/**
 * The file's name, or the start of the command.
 */
text: string, 
/**
 * How risky it was.
 */
tier: Tier, };

/**
 * What an activity did.
 */
export type Verb = "run" | "write" | "edit";

/**
 * A session's model and context use.
 */
export type Gauge = { 
/**
 * The model's id, such as `claude-opus-5-6`.
 */
model: string | null, 
/**
 * The share of the context window in use, from 0 to 100.
 */
context: number | null, 
/**
 * The limits of its account's plan. An API key has none.
 */
limits?: Array<Limit>, };

/**
 * One of a plan's limits.
 */
export type Limit = { 
/**
 * Claude Code's name for it, such as `five_hour` or `seven_day`.
 */
kind: string, 
/**
 * The share used, from 0 to 100.
 */
percent: number, 
/**
 * When it starts afresh, in ISO 8601.
 */
resetsAt: string | null, };

/**
 * How much harm a call could do.
 */
export type Tier = "routine" | "notable" | "high";

/**
 * A grade and why it was given.
 */
export type Risk = { 
/**
 * The grade.
 */
tier: Tier, 
/**
 * A few words.
 */
reason: string, 
/**
 * What a look at the files has shown that the call would destroy, and the line of a task that does so.
 */
effects?: Array<string>, };

/**
 * What a deck draws for a card. A deck may ignore the optional fields after `challenge`, so the fields before must
 * always be enough to judge the call.
 */
export type CardContent = { 
/**
 * The project folder's name. Empty if unknown.
 */
project: string, 
/**
 * The session that asks.
 */
session: string, 
/**
 * The kind of subagent that asks, if one does.
 */
subagent: string | null, 
/**
 * Claude Code's name for the tool.
 */
tool: string, 
/**
 * The payload.
 */
body: Body, 
/**
 * Every part of the tool's input that `body` does not show, and where a command runs if not in the project.
 */
fields: Array<Field>, 
/**
 * Set for commands, and for files that matter to security.
 */
risk: Risk | null, 
/**
 * Whether some of the payload is missing. Such a card can only be denied or sent to the terminal.
 */
cut: boolean, 
/**
 * The rules that "always allow" can add, in words. An answer names one by its index.
 */
suggestions: Array<string>, 
/**
 * What the terminal shows meanwhile.
 */
terminal: Terminal, 
/**
 * In a sealed card: what the sealed answer must return.
 */
challenge: string | null, 
/**
 * What the subagent that asks was told to do, in the model's words.
 */
task?: string, 
/**
 * What a `diff` or `write` body does to its file.
 */
change?: Change, 
/**
 * The JSON of an `mcp` or `input` body, as named fields. Left out if the card has no room for both.
 */
arguments?: Array<Field>, 
/**
 * The Markdown of a `plan` body, parsed. Left out if the card has no room for both.
 */
document?: Array<Node>, 
/**
 * The modes that a plan can be approved into.
 */
modes?: Array<Mode>, 
/**
 * The rules with which the gate would let this call pass from now on.
 */
lessons?: Array<Lesson>, 
/**
 * Whether Claude Code would ignore a hook's allow, so that only its own dialog can allow the call.
 */
terminalOnly?: boolean, 
/**
 * The name of the agent that asks, unless that is Claude Code.
 */
agent?: string, };

/**
 * What the terminal shows while a card is held.
 */
export type Terminal = "mirrors" | "later" | "never";

/**
 * A named part of a tool's input.
 */
export type Field = { 
/**
 * Its key.
 */
name: string, 
/**
 * A string as it is; anything else as JSON.
 */
value: string, };

/**
 * What a call does to a file.
 */
export type Change = { 
/**
 * Lines added.
 */
added: number, 
/**
 * Lines removed.
 */
removed: number, 
/**
 * A few words for the heading, such as "new file", "replaces 240 lines" or "3 places".
 */
scope: string | null, 
/**
 * If the body holds only what the call itself holds, a sentence that says why.
 */
caveat: string | null, 
/**
 * For each line of a `diff` body, its number in the file (for a removed line, in the old file), or 0 if it has
 * none. Empty if the numbers are unknown.
 */
numbers: Array<number>, 
/**
 * The changed words of a `diff` body, in order: the line's index, and the words' start and end in that line,
 * counted in code points after the sign.
 */
words: Array<[number, number, number]>, };

/**
 * A piece of a document.
 */
export type Node = string | [Tag, Array<Node>];

/**
 * What an element is.
 */
export type Tag = "p" | "title" | "heading" | "subheading" | "quote" | "list" | "item" | "pre" | "rule" | "table" | "head" | "row" | "cell" | "right" | "code" | "em" | "strong" | "del" | "aside" | "unknown";

/**
 * A card's payload.
 */
export type Body = { "type": "command", 
/**
 * Exactly what runs.
 */
command: string, 
/**
 * What the model says it does. Not to be trusted.
 */
description: string | null, } | { "type": "diff", 
/**
 * The file.
 */
path: string, 
/**
 * Lines that each start with `+`, `-`, a space, or `@` for a remark such as how many lines are folded.
 */
diff: string, } | { "type": "write", 
/**
 * The file.
 */
path: string, 
/**
 * What it will hold.
 */
content: string, } | { "type": "fetch", 
/**
 * Its address.
 */
url: string, } | { "type": "mcp", 
/**
 * The server's name.
 */
server: string, 
/**
 * The server's name for the tool.
 */
tool: string, 
/**
 * The arguments, as indented JSON.
 */
arguments: string, } | { "type": "plan", 
/**
 * Markdown.
 */
plan: string, } | { "type": "questions", 
/**
 * In order.
 */
questions: Array<Question>, } | { "type": "input", 
/**
 * Its whole input, as indented JSON.
 */
input: string, };

/**
 * One of Claude's questions.
 */
export type Question = { 
/**
 * The question.
 */
question: string, 
/**
 * A word or two that name it.
 */
header: string, 
/**
 * The choices.
 */
options: Array<Choice>, 
/**
 * Whether several may be chosen.
 */
multiSelect: boolean, };

/**
 * One choice of a question.
 */
export type Choice = { 
/**
 * What an answer says to pick it.
 */
label: string, 
/**
 * What it means.
 */
description: string, 
/**
 * A mock-up or a piece of code that shows it.
 */
preview?: string, };

/**
 * The body of `POST /api/cards/{id}/answer` for a plain card. `ask` also settles a sealed one.
 */
export type Answer = { "action": "allow" } | { "action": "always", 
/**
 * The suggestion's index.
 */
suggestion: number, } | { "action": "learn", 
/**
 * The lesson's scope.
 */
scope: LessonScope, } | { "action": "approve", 
/**
 * The mode.
 */
mode: Mode, } | { "action": "deny", 
/**
 * For the model to read.
 */
message?: string, } | { "action": "stop", 
/**
 * For the model to read when the conversation goes on.
 */
message?: string, } | { "action": "ask" } | { "action": "choose", 
/**
 * For each question, the labels chosen. One entry may be free text instead.
 */
answers: Array<Array<string>>, };

/**
 * A rule for the gate that a workstation offers to make.
 */
export type Lesson = { 
/**
 * Where it would hold.
 */
scope: LessonScope, 
/**
 * Its lines, exactly as `rules.txt` would have them.
 */
lines: Array<string>, };

/**
 * Where a rule that is made from a card holds.
 */
export type LessonScope = "session" | "repository";

/**
 * The permission modes that a deck can put a session in. Bypass mode is left out on purpose.
 */
export type Mode = "auto" | "acceptEdits" | "default";

/**
 * What a deck seals to answer a sealed card.
 */
export type Response = { 
/**
 * The card's challenge.
 */
challenge: string, 
/**
 * The answer.
 */
answer: Answer, };

/**
 * One message to a deck. Over SSE `event` and `data` are the event's fields; over a socket this is the frame.
 */
export type Message = { "event": "state", "data": State } | { "event": "card", "data": Card } | { "event": "left", "data": Left } | { "event": "ended", "data": Ended } | { "event": "handshake", "data": Handshake } | { "event": "greeting", "data": Greeting } | { "event": "renew", "data": Record<symbol, never> } | { "event": "bye", "data": Bye };

/**
 * All that is true of a workspace.
 */
export type State = { 
/**
 * The gateway's clock.
 */
now: number, 
/**
 * Whether prompts bypass the decks.
 */
paused: boolean, 
/**
 * How many decks are connected.
 */
decks: number, 
/**
 * How many sessions are running, the active one included.
 */
running: number, 
/**
 * When each of those goes stale. A sleeping workspace cannot say so then, so a deck counts the ones ahead.
 */
runningUntil: Array<number>, 
/**
 * The session to show: the one that has waited longest in the terminal, else the one that reported last.
 */
active: Session | null, 
/**
 * The session to show once `active` has ended or gone stale: another that waits or runs.
 */
next: Session | null, 
/**
 * Every session that runs or waits, and every open one of a person's that has had a turn. The one that reported
 * last comes first.
 */
sessions: Array<Session>, 
/**
 * The held cards, oldest first.
 */
cards: Array<CardRef>, };

/**
 * A session and its latest turn.
 */
export type Session = { 
/**
 * Its id.
 */
session: SessionId, 
/**
 * Where the turn stands.
 */
phase: Phase, 
/**
 * When the turn began, unless that was missed.
 */
startedAt: number | null, 
/**
 * When the turn ended.
 */
endedAt: number | null, 
/**
 * When it stops being believed, if nothing more is heard. After a turn's end, a later turn may go unseen from then.
 */
staleAt: number | null, 
/**
 * Since when it has waited in the terminal, if it does.
 */
waitingSince?: number, 
/**
 * Whether a script runs it, as with `claude -p`.
 */
unattended?: boolean, 
/**
 * When it last did something, if it runs.
 */
movedAt?: number, 
/**
 * Whether the gate has refused one of its calls with nobody to ask.
 */
refused?: boolean, 
/**
 * What to draw. Null if a sleep left no room for it.
 */
content: SessionContent | Sealed | null, 
/**
 * Its model and context use, once known.
 */
gauge: Gauge | Sealed | null, };

/**
 * Where a turn stands.
 */
export type Phase = "running" | "waiting" | "done" | "interrupted" | "failed";

/**
 * A held card, without its content.
 */
export type CardRef = { 
/**
 * Names it in an answer.
 */
id: CardId, 
/**
 * The session that asks.
 */
session: SessionId, 
/**
 * When it goes to the terminal.
 */
expiresAt: number, 
/**
 * Whether a deck's answer is on its way to the card's station. The card takes no other answer meanwhile.
 */
answered?: boolean, 
/**
 * Set if it has no time-out, and stays for as long as its agent asks. `expiresAt` is then days away.
 */
lasting?: Lasting, };

/**
 * The times of a card that has no time-out.
 */
export type Lasting = { 
/**
 * When its agent began to ask.
 */
raisedAt: number, 
/**
 * When it stops taking the screen, unless a person touches it.
 */
foldsAt: number, 
/**
 * When it stops being believed, if nothing more is heard from its station.
 */
staleAt: number, };

/**
 * A prompt, on one line.
 */
export type Asking = { 
/**
 * What kind of thing it asks for.
 */
topic: Topic, 
/**
 * The start of the command or the question, the file's name, or the like.
 */
text: string, 
/**
 * How risky it is.
 */
tier: Tier, 
/**
 * Why it is risky, unless it is routine.
 */
reason?: string, 
/**
 * When it was asked, on the gateway's clock.
 */
since: number, };

/**
 * What a prompt asks for.
 */
export type Topic = "run" | "write" | "edit" | "fetch" | "tool" | "plan" | "question";

/**
 * The calls of one session that the gate has refused.
 */
export type Refusals = { 
/**
 * How many.
 */
count: number, 
/**
 * The first, since the later ones are often tries at the same thing.
 */
first: Asking, };

/**
 * A held card's content.
 */
export type Card = { 
/**
 * The card.
 */
id: CardId, 
/**
 * What to draw.
 */
content: CardContent | Sealed, 
/**
 * Whether to flash. False for a card that comes late or again, or was held before the deck connected.
 */
alert: boolean, };

/**
 * A card that has left the queue.
 */
export type Left = { 
/**
 * The card.
 */
id: CardId, 
/**
 * The session that asked.
 */
session: SessionId, 
/**
 * Why it left.
 */
why: Leaving, 
/**
 * What the answer came to, if a deck's answer settled it.
 */
settlement?: Settlement | Sealed, };

/**
 * Why a card has left the queue.
 */
export type Leaving = "answered" | "asked" | "terminal" | "elsewhere" | "closed" | "withdrawn" | "expired" | "paused" | "noDeck" | "offline" | "rejected" | "changed" | "away";

/**
 * What a deck's answer came to. A station seals it, as it tells what the answer was.
 */
export type Settlement = { 
/**
 * What was decided.
 */
decided: Decided, };

/**
 * What was decided about a card.
 */
export type Decided = "allowed" | "approved" | "denied";

/**
 * The body of the 404 with which `POST /api/cards/{id}/answer` says that a card takes no answer.
 */
export type NotTaken = { 
/**
 * The cause.
 */
error: string, 
/**
 * How the card ended. Without this, the card may yet come back, and the answer is worth sending again.
 */
left?: Left, 
/**
 * Whether this very answer, sent earlier, is what ended it.
 */
yours: boolean, };

/**
 * The end of a turn.
 */
export type Ended = { 
/**
 * The session as it ended.
 */
session: Session, 
/**
 * Whether to flash: a person's turn finished, it ran for the threshold, and this is neither late nor a replay.
 */
alert: boolean, 
/**
 * Whether to call for attention: a person's turn failed, and this is neither late nor a replay.
 */
alarm?: boolean, };

/**
 * An installer's test.
 */
export type Handshake = { 
/**
 * The session id that the installer made up.
 */
session: SessionId, 
/**
 * Whether to wave. False in a replay.
 */
alert: boolean, };

/**
 * A deck's reply to a handshake: the body of `POST /api/greeting`, which the workspace passes on to the installer.
 */
export type Greeting = { 
/**
 * The handshake's session id.
 */
session: SessionId, 
/**
 * False if the id was sealed with a secret that the deck lacks.
 */
opened: boolean, 
/**
 * The address from which a browser loaded the deck. Other decks have none.
 */
origin?: string, };

/**
 * Why a connection ends for good.
 */
export type Bye = { "reason": "displaced" } | { "reason": "revoked" };

/**
 * The reply of `GET /api/health`.
 */
export type Health = { 
/**
 * Always `slopdeck`.
 */
name: string, 
/**
 * The gateway's version.
 */
version: string, 
/**
 * The gateway's protocol version.
 */
protocol: number, 
/**
 * The version of its link for stations.
 */
link: number, 
/**
 * How decks connect.
 */
transport: Transport, 
/**
 * Who may mint a workspace.
 */
mint: Minting, 
/**
 * Whether there is a standing workspace.
 */
standing: boolean, 
/**
 * What it can do beyond the protocol's first version.
 */
features: Array<string>, };

/**
 * How decks connect.
 */
export type Transport = "sse" | "socket";

/**
 * Who may mint a workspace.
 */
export type Minting = "open" | "token" | "closed";

/**
 * What a deck seals to stop a turn: the body of `POST /api/sessions/{id}/stop`.
 */
export type Stop = { 
/**
 * The `stop` token of the session's content. It names one turn, and works once.
 */
stop: string, };

/**
 * What a deck seals to bring a session's terminal to the front: the body of `POST /api/sessions/{id}/go`.
 */
export type Go = { 
/**
 * The token of the session's `way`. It works once.
 */
go: string, };
