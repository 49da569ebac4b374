// A station whose sessions and cards hold whatever a test wants drawn. It links to its workspace as a real one does.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { bareStation, markOf } from '../support/link.mjs';
import { sealer } from '../support/seal.mjs';

/** The longest that a workspace believes a station. */
const VALID_MS = 300_000;
const OUTCOMES = { finish: 'done', fail: 'failed', interrupt: 'interrupted' };

export const command = (text, description = null) => ({ type: 'command', command: text, description });

export const question = (text, options, { header = '', multiSelect = false } = {}) => ({
  question: text,
  header,
  multiSelect,
  options: Object.entries(options).map(([label, description]) => ({ label, description })),
});

export const cardContent = (body, rest) => ({
  project: 'shop',
  session: '7c41e9d2-5b0a-4f6e-9d57-0c2f6b1a8e33',
  subagent: null,
  tool: 'Bash',
  body,
  fields: [],
  risk: null,
  cut: false,
  suggestions: [],
  terminal: 'mirrors',
  challenge: randomUUID(),
  ...rest,
});

export class Reporter {
  secret = randomBytes(32);
  #sessions = new Map();
  /** How to settle each held card, by its id. */
  #held = new Map();
  #socket;
  #queue = Promise.resolve();

  /** `gateway` is needed only for `cardOf`. */
  constructor(workspace, gateway) {
    this.gateway = gateway;
    this.workspace = workspace;
    this.link = `${workspace.link}&seal=${this.secret.toString('base64url')}`;
  }

  seal(value) {
    return sealer(this.secret).seal(value, 'content');
  }

  /**
   * Tells of the session named after `project`. `kind` is `prompt`, `progress`, `activity`, `dialog`, `finish`, `fail`,
   * `interrupt`, `gauge` or `handshake`. `age` is how long its turn has run, and `turn` changes more of it.
   */
  report(kind, project = 'shop', details = {}) {
    if (kind === 'handshake') return this.#send({ handshakes: [project] });
    return this.#send({ sessions: [this.#advance(kind, project, details)] });
  }

  /** Closes the link, and leaves the workspace to believe what it was last told. */
  async hangUp() {
    this.#socket.socket.terminate();
    await this.#socket.closed;
  }

  #advance(kind, project, { activity = null, content, turn, age = kind === 'prompt' ? 0 : undefined } = {}) {
    const before = this.#sessions.get(project) ?? { turn: null, content: this.seal({ project, activity: null }) };
    const state = { ...before, session: project, news: kind in OUTCOMES };
    if (kind === 'gauge') state.gauge = this.seal(content);
    else {
      if (content || activity) state.content = this.seal(content ?? { project, activity });
      const now = Date.now();
      const fresh = { since: now - (age ?? 0), startKnown: age !== undefined, silentAt: null, closed: false };
      const goesOn = before.turn && !before.turn.end && kind !== 'prompt';
      const end = kind in OUTCOMES ? [OUTCOMES[kind], now] : null;
      state.turn = { ...(goesOn ? before.turn : fresh), end, waits: kind === 'dialog', movedAt: now, ...turn };
    }
    this.#sessions.set(project, state);
    return state;
  }

  /** The content that core makes of a hook's payload. The gateway makes it, in another workspace. */
  async cardOf(payload) {
    const other = await this.gateway.workspace();
    const deck = await other.connect();
    const held = await other.hold(payload);
    const { content } = await deck.next('card');
    held.hangUp();
    deck.close();
    return { ...content, challenge: randomUUID() };
  }

  /** Puts up a card. `answer` resolves to what the deck sealed, or to null for no decision. With `asking`, it
   * has no time-out, and its session tells what it asks. */
  async hold(body, { asking, ...rest } = {}) {
    const content = { ...cardContent(body, rest), session: rest.project ?? 'shop' };
    const { session } = content;
    const id = randomUUID();
    const { promise: answer, resolve } = Promise.withResolvers();
    const end = (why, sent, given = null) => {
      this.#held.delete(id);
      resolve(given);
      return this.#send({ endings: [{ left: { id, session, why }, answer: sent ? markOf(sent) : null }] });
    };
    this.#held.set(id, ({ answered, released }) => {
      if (released) return end(released);
      if (!answered.sealed) return end('asked', answered).then(() => this.report('dialog', session));
      const response = sealer(this.secret).open(answered, 'answer');
      assert.equal(response.challenge, content.challenge);
      return end('answered', answered, response.answer);
    });
    const terms = { question: body.type === 'questions', mirrored: true, lasting: asking !== undefined };
    const card = {
      id,
      session,
      terms,
      raisedAt: asking?.since ?? Date.now(),
      expiresAt: null,
      news: true,
      content: this.seal(content),
    };
    const told = asking
      ? this.#advance('dialog', session, {
          content: { project: session, activity: null, asking, way: { token: 'token' } },
        })
      : this.#advance('progress', session);
    const { cards } = await this.#send({ sessions: [told], cards: [card] });
    assert.ok(!cards.find(([other]) => other === id)[1].refused, 'the card went up');
    return { id, answer, hangUp: () => end('terminal') };
  }

  /** Sends one update at a time, over a new socket if the last has closed. */
  #send(parts) {
    const sent = this.#queue.then(async () => {
      if (!this.#socket?.isOpen()) {
        this.#socket = await bareStation(this.workspace, { onReceipt: (receipt) => this.#take(receipt) });
        await this.#socket.update({ validFor: VALID_MS, held: [...this.#held.keys()] });
      }
      return this.#socket.update({ validFor: VALID_MS, held: [...this.#held.keys()], ...parts });
    });
    this.#queue = sent.catch(() => {});
    return sent;
  }

  #take({ cards = [] }) {
    for (const [id, verdict] of cards) {
      // The gateway may have stopped with the test by the time that the ending is sent.
      if (verdict.answered || verdict.released)
        this.#held
          .get(id)?.(verdict)
          .catch(() => {});
    }
  }
}
