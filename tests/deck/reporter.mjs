// Sends a workspace sealed reports, as the relay does, with whatever content a test wants drawn.
import assert from 'node:assert/strict';
import { hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { managedNonce } from '@noble/ciphers/utils.js';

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

  /** `gateway` is needed only for `cardOf`. */
  constructor(workspace, gateway) {
    this.gateway = gateway;
    this.workspace = workspace;
    this.link = `${workspace.link}&seal=${this.secret.toString('base64url')}`;
  }

  #cipher(use) {
    return managedNonce(xchacha20poly1305)(
      new Uint8Array(hkdfSync('sha256', this.secret, '', `slopdeck v1 ${use}`, 32)),
    );
  }

  seal(value) {
    const bytes = this.#cipher('content').encrypt(Buffer.from(JSON.stringify(value)));
    return { sealed: `v1.${Buffer.from(bytes).toString('base64url')}` };
  }

  /** Reports for the session named after `project`. The rest of the options go in the envelope. */
  async report(kind, project = 'shop', { activity = null, content = { project, activity }, ...rest } = {}) {
    const body = { envelope: { kind, session: project, sealed: true, ...rest }, content: this.seal(content) };
    const { status, text } = await this.workspace.asHook('POST', '/api/report', body);
    assert.equal(status, 200, text);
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

  /** Puts up a card. `answer` resolves to what the deck sealed, or to null for no decision. */
  async hold(body, rest = {}) {
    const card = { ...cardContent(body, rest), session: rest.project ?? 'shop' };
    const kind = { plan: 'plan', questions: 'question' }[body.type] ?? 'permission';
    const envelope = { kind, session: card.project, sealed: true, calls: [randomUUID()] };
    const content = this.seal({ project: card.project, activity: null });
    const held = await this.workspace.hold({ envelope, content, card: this.seal(card) }, '/api/hold');
    assert.ok(held.id, 'the card went up');
    const answer = held.decision.then((reply) => {
      if (!reply?.sealed) return null;
      const bytes = this.#cipher('answer').decrypt(Buffer.from(reply.sealed.slice(3), 'base64url'));
      const response = JSON.parse(Buffer.from(bytes));
      assert.equal(response.challenge, card.challenge);
      return response.answer;
    });
    return { ...held, answer };
  }
}
