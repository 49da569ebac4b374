// A stand-in gateway that forges, replays, stalls and talks nonsense gets no decision, and the terminal sees nothing.
import assert from 'node:assert/strict';
import { hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { bashRequest, captured, payload, payloadNames } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { listen } from './proxy.mjs';
import { configure, nowhere } from './workstation.mjs';

const ALLOW = { action: 'allow' };
const CARD_UP = { 'slopdeck-card': 'card' };
const gated = payload('PreToolUse.Bash');

/** A deck's part, written apart from ours. */
function deckOf(secret) {
  const cipher = (purpose, nonce) =>
    xchacha20poly1305(new Uint8Array(hkdfSync('sha256', secret, '', `slopdeck v1 ${purpose}`, 32)), nonce);
  const open = ({ sealed }) => {
    const bytes = Buffer.from(sealed.slice('v1.'.length), 'base64url');
    return JSON.parse(Buffer.from(cipher('content', bytes.subarray(0, 24)).decrypt(bytes.subarray(24))));
  };
  const seal = (value, purpose = 'answer') => {
    const nonce = randomBytes(24);
    const ciphertext = cipher(purpose, nonce).encrypt(Buffer.from(JSON.stringify(value)));
    return { sealed: `v1.${Buffer.concat([nonce, ciphertext]).toString('base64url')}` };
  };
  return { open, seal, answer: (report, answer = ALLOW) => seal({ challenge: open(report.card).challenge, answer }) };
}

/** `behave(report, response, deck)` returns the JSON that ends a hold, or uses the response itself. */
async function standIn(behave) {
  const reports = [];
  const server = await listen(
    createServer(async (request, response) => {
      reports.push(JSON.parse(Buffer.concat(await request.toArray())));
      const reply = await behave(reports.at(-1), response, deck);
      if (reply) response.writeHead(200, CARD_UP).end(`  ${JSON.stringify(reply)}`);
    }),
  );
  after(server.close);
  const station = configure(server.url);
  const deck = deckOf(station.secret);
  return { ...station, reports, deck };
}

test('an answer sealed for its card decides, so the stand-in is a fair one', async () => {
  const station = await standIn((report, _, deck) => deck.answer(report));
  assert.deepEqual((await station.hook(bashRequest('ls'), ['--hold'])).decision, { behavior: 'allow' });
  assert.equal((await station.hook(gated, ['--hold'])).permissionDecision, 'allow');
  const plan = await station.hook(payload('PermissionRequest.ExitPlanMode'), ['--hold']);
  assert.deepEqual(plan.decision, { behavior: 'allow', updatedInput: {} });
  assert.equal(station.lastError(), null);
});

const flip = ({ sealed }) => ({ sealed: sealed.slice(0, 50) + (sealed[50] === 'A' ? 'B' : 'A') + sealed.slice(51) });
const forgeries = {
  "Claude Code's own decision": () => ({
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
  }),
  'a plain answer': () => ALLOW,
  'a plain answer with the right challenge': (report, _, deck) => ({
    challenge: deck.open(report.card).challenge,
    answer: ALLOW,
  }),
  'the card sent back': (report) => report.card,
  'an answer under another secret': (report, _, deck) =>
    deckOf(randomBytes(32)).seal({ ...deck.open(report.card), answer: ALLOW }),
  'an answer under the content key': (report, _, deck) =>
    deck.seal({ ...deck.open(report.card), answer: ALLOW }, 'content'),
  'an answer to a card of its own making': (_, __, deck) => deck.seal({ challenge: '', answer: ALLOW }),
  'an altered answer': (report, _, deck) => flip(deck.answer(report, { action: 'deny' })),
  'an answer that the card did not offer': (report, _, deck) =>
    deck.answer(report, { action: 'always', suggestion: 9 }),
  'an endless reply': (_, response) => void response.writeHead(200, CARD_UP).write(' '.repeat(1 << 20)),
  'a reply cut short': (_, response) => void response.writeHead(200, CARD_UP).write('{"sea', () => response.destroy()),
};
for (const [name, behave] of Object.entries(forgeries)) {
  test(`${name} gets no decision, and sends a gated call to the terminal`, async () => {
    const station = await standIn(behave);
    assert.equal(await station.hook(bashRequest('ls'), ['--hold']), null);
    assert.equal((await station.hook(gated, ['--hold'])).permissionDecision, 'ask');
    assert.ok(station.lastError());
  });
}

test('a real answer replayed for the very same call gets no decision', async () => {
  let answer;
  const station = await standIn((report, _, deck) => (answer ??= deck.answer(report)));
  assert.ok(await station.hook(bashRequest('ls'), ['--hold']));
  assert.equal(await station.hook(bashRequest('ls'), ['--hold']), null);
  assert.match(station.lastError(), /not sealed for its card/);
});

test('two real answers, swapped, get no decision', async () => {
  const station = await standIn(async (report, _, deck) =>
    deck.answer(await until(() => station.reports.find((other) => other !== report))),
  );
  const decisions = await Promise.all(
    ['ls', 'rm -rf x'].map((command) => station.hook(bashRequest(command), ['--hold'])),
  );
  assert.deepEqual(decisions, [null, null]);
});

test('not even a real answer allows a card that was cut', async () => {
  const station = await standIn((report, _, deck) => deck.answer(report));
  assert.equal(await station.hook(bashRequest(`echo ${'x'.repeat(100_000)}`), ['--hold']), null);
  assert.match(station.lastError(), /cut/);
});

const refuse = (status, body, headers) => (_, response) => void response.writeHead(status, headers).end(body);
const troubles = [
  ['a rotated key', refuse(401, '{"error":"unknown key"}'), /expired or was rotated/],
  ['a rate limit', refuse(429, '{"error":"slow down"}', { 'retry-after': '7' }), /try again in 7 s/],
  ['an outage', refuse(503, ''), /unavailable/],
  ['a redirect', refuse(307, '', { location: '/elsewhere' }), /redirects/],
  ['an error with control codes', refuse(400, '{"error":"\\u001b[2J"}'), /400: \\e\[2J/],
  ['a login page', refuse(200, '<html>Sign in</html>'), /does not answer as a slopdeck gateway/],
  ['bytes that are not HTTP', (_, response) => void response.socket.end('\0\0nonsense\r\n\r\n'), /does not answer as/],
  ['silence', () => {}, /took too long/],
];
describe('Claude Code sees nothing, the gate is off and the cause is kept, after', { concurrency: true }, () => {
  for (const [name, behave, cause] of troubles) {
    test(name, async () => {
      const station = await standIn(behave);
      const holds = await Promise.all([bashRequest('ls'), gated].map((hook) => station.hook(hook, ['--hold'])));
      assert.deepEqual([...holds, await station.hook(payload('Stop'))], [null, null, null]);
      assert.match(station.lastError(), cause);
      assert.equal(station.reports.length, 3);
    });
  }
});

test('with the gateway down, status tells the error', async () => {
  const station = configure(nowhere);
  assert.equal(await station.hook(gated, ['--hold']), null);
  assert.ok((await station.slopdeck(['status', '--json'])).stdout.includes(station.lastError()));
});

test('a broken config is noted, and a missing one leaves no trace', async () => {
  const station = await standIn(() => ({}));
  writeFileSync(join(station.folder, 'config.json'), '{\n  "version": 1,\n  oops');
  assert.equal(await station.hook(gated, ['--hold']), null);
  assert.match(station.lastError(), /config.json is not valid JSON at line 3/);
  rmSync(station.folder, { recursive: true });
  assert.equal(await station.hook(gated, ['--hold', '--from-a-later-release']), null);
  assert.ok(!existsSync(station.folder));
});

test('a payload that is not understood, or too large, is noted and not sent', async () => {
  const station = await standIn(() => ({}));
  for (const [input, cause] of [
    ['', /not valid JSON/],
    ['["private"]', /not a JSON object of at most 1024 fields$/],
    [Buffer.alloc(20 << 20, ' '), /too large/],
  ]) {
    assert.equal(await station.hook(input, ['--hold']), null);
    assert.match(station.lastError(), cause);
  }
  assert.deepEqual(station.reports, []);
});

test('even sealed, no prompt, reply, output or file is sent for any captured event', async () => {
  const station = await standIn(() => ({}));
  const marked = (name) => {
    const hidden = ['prompt', 'last_assistant_message', 'tool_response', 'error', 'message', 'transcript_path'];
    return { ...JSON.parse(captured(name)), ...Object.fromEntries(hidden.map((key) => [key, 'private'])) };
  };
  for (const name of payloadNames)
    await station.hook(marked(name), name.startsWith('PermissionRequest') ? ['--hold'] : []);
  const opened = station.reports.map(({ envelope, content, card }) => [
    envelope,
    ...[content, card].filter(Boolean).map(station.deck.open),
  ]);
  assert.ok(opened.length > 40);
  assert.doesNotMatch(JSON.stringify(opened), /private/);
  const nonces = station.reports
    .flatMap(({ content, card }) => [content, card])
    .filter(Boolean)
    .map(({ sealed }) => sealed.slice(0, 35));
  assert.equal(new Set(nonces).size, nonces.length);
});
