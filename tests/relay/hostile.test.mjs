// A stand-in gateway that forges, replays, stalls and talks nonsense gets no decision, and the terminal sees nothing.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { LINK } from '../support/link.mjs';
import { bashRequest, captured, payload, payloadNames } from '../support/payloads.mjs';
import { listen } from '../support/proxy.mjs';
import { sealer } from '../support/seal.mjs';
import { until } from '../support/until.mjs';
import { configure, nowhere } from '../support/workstation.mjs';

const ALLOW = { action: 'allow' };
const subagents = payload('PermissionRequest.Bash.subagent');
/** Resolves to what the gate tells an unattended run. */
async function gate(station) {
  const unattended = { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' };
  return (await station.hook(payload('PreToolUse.Bash'), ['--hold', '--gate'], unattended)).permissionDecision;
}

/** Puts each card up, and then gives it the verdict that `behave(card, deck, socket)` resolves to, if any. */
async function standIn(behave) {
  const updates = [];
  const server = createServer();
  new WebSocketServer({ server }).on('connection', (socket) => {
    const verdicts = new Map();
    let version;
    const tell = () =>
      socket.send(JSON.stringify({ link: LINK, now: Date.now(), version, news: 0, decks: 1, cards: [...verdicts] }));
    socket.on('error', () => {});
    socket.on('message', (text) => {
      const update = JSON.parse(text);
      updates.push(update);
      version = update.version;
      for (const card of update.cards ?? []) verdicts.set(card.id, { up: Date.now() + 60_000 });
      tell();
      for (const card of update.cards ?? []) {
        Promise.resolve(behave(card, deck, socket)).then(
          (verdict) => verdict && verdicts.set(card.id, verdict) && tell(),
        );
      }
    });
  });
  const { url, close } = await listen(server);
  after(close);
  const station = configure(url);
  const deck = sealer(station.secret);
  return { ...station, updates, deck, cards: () => updates.flatMap(({ cards = [] }) => cards) };
}

const answering = (answer) => standIn(async (...parts) => ({ answered: await answer(...parts) }));

test('an answer sealed for its card decides, so the stand-in is a fair one', async () => {
  const station = await answering((card, deck) => deck.answer(card));
  assert.deepEqual((await station.hook(bashRequest('ls'), ['--hold'])).decision, { behavior: 'allow' });
  assert.equal(await gate(station), 'allow');
  const plan = await station.hook(payload('PermissionRequest.ExitPlanMode'), ['--hold']);
  assert.deepEqual(plan.decision, { behavior: 'allow', updatedInput: {} });
  assert.equal(station.lastError(), null);
});

const flip = ({ sealed }) => ({ sealed: sealed.slice(0, 50) + (sealed[50] === 'A' ? 'B' : 'A') + sealed.slice(51) });
const asText = (value) => ({ sealed: JSON.stringify(value) });
const forgeries = {
  "Claude Code's own decision": () =>
    asText({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } }),
  'a plain answer': () => asText(ALLOW),
  'a plain answer with the right challenge': (card, deck) =>
    asText({ challenge: deck.open(card.content).challenge, answer: ALLOW }),
  'the card sent back': (card) => card.content,
  'an answer under another secret': (card, deck) =>
    sealer(randomBytes(32)).seal({ ...deck.open(card.content), answer: ALLOW }),
  'an answer under the content key': (card, deck) =>
    deck.seal({ ...deck.open(card.content), answer: ALLOW }, 'content'),
  'an answer to a card of its own making': (_, deck) => deck.seal({ challenge: '', answer: ALLOW }),
  'an altered answer': (card, deck) => flip(deck.answer(card, { action: 'deny' })),
  'an answer that the card did not offer': (card, deck) => deck.answer(card, { action: 'always', suggestion: 9 }),
};
for (const [name, forge] of Object.entries(forgeries)) {
  test(`${name} gets no decision, and a gated call is refused`, async () => {
    const station = await answering(forge);
    assert.equal(await station.hook(bashRequest('ls'), ['--hold']), null);
    assert.equal(await gate(station), 'deny');
    assert.match(station.lastError(), /ignored/);
  });
}

const breakages = {
  garbage: (socket) => socket.send('{"hookSpecificOutput":{"permissionDecision":"allow"}}'),
  'a 100 MB frame': (socket) => socket.send(Buffer.alloc(100 << 20, ' '), { binary: false }),
  'a frame cut short': (socket) => socket._socket.end(Buffer.from([0x81, 0x7e, 0x10])),
};
for (const [name, breakIt] of Object.entries(breakages)) {
  test(`${name} costs that link, and the card comes back the same on the next`, async () => {
    const station = await standIn((card, deck, socket) =>
      station.cards().length === 1 ? void breakIt(socket) : { answered: deck.answer(station.cards()[0] ?? card) },
    );
    assert.deepEqual((await station.hook(bashRequest('ls'), ['--hold'])).decision, { behavior: 'allow' });
    const [first, second] = station.cards();
    assert.deepEqual([second.id, first.news, second.news], [first.id, true, false]);
  });
}

test('a real answer replayed for the very same call gets no decision', async () => {
  let answer;
  const station = await answering((card, deck) => (answer ??= deck.answer(card)));
  assert.ok(await station.hook(bashRequest('ls'), ['--hold']));
  assert.equal(await station.hook(bashRequest('ls'), ['--hold']), null);
  assert.match(station.lastError(), /not sealed for its card/);
});

test('two real answers, swapped, get no decision', async () => {
  const station = await answering(async (card, deck) =>
    deck.answer(await until(() => station.cards().find(({ id }) => id !== card.id))),
  );
  const decisions = await Promise.all(
    ['ls', 'rm -rf x'].map((command) => station.hook(bashRequest(command), ['--hold'])),
  );
  assert.deepEqual(decisions, [null, null]);
});

test('not even a real answer allows a card that was cut', async () => {
  const station = await answering((card, deck) => deck.answer(card));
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
  ['JSON that is no receipt', refuse(200, '{}'), /does not answer as a slopdeck gateway/],
  ['a gateway with an earlier link', refuse(200, '{"now":1,"news":0,"decks":1,"cards":[]}'), /upgrade the gateway/],
  ['bytes that are not HTTP', (_, response) => void response.socket.end('\0\0nonsense\r\n\r\n'), /does not answer as/],
  ['silence', () => {}, /took too long/],
];
describe('a prompt goes to the terminal, an unattended gate refuses, and the cause is kept, after', {
  concurrency: true,
}, () => {
  for (const [name, behave, cause] of troubles) {
    test(name, async (t) => {
      const server = await listen(createServer(behave));
      t.after(server.close);
      const station = configure(server.url);
      assert.deepEqual(await Promise.all([station.hook(subagents, ['--hold']), gate(station)]), [null, 'deny']);
      await until(() => cause.test(station.lastError()), { describe: station.lastError });
    });
  }
});

test('with the gateway down, status tells the error', async () => {
  const station = configure(nowhere);
  assert.equal(await station.hook(subagents, ['--hold']), null);
  const { checks, station: running } = await station.status();
  assert.equal(running.link, 'down');
  assert.match(checks.find(({ name }) => name === 'link').detail, /cannot reach the gateway/);
});

test('a broken config is noted, and a missing one leaves no trace', async () => {
  const station = await standIn(() => ({ refused: 'noDeck' }));
  writeFileSync(join(station.dataFolder, 'config.json'), '{\n  "version": 1,\n  oops');
  assert.equal(await station.hook(subagents, ['--hold']), null);
  assert.match(station.lastError(), /config.json is not valid JSON at line 3/);
  rmSync(station.dataFolder, { recursive: true, maxRetries: 5 });
  assert.equal(await station.hook(subagents, ['--hold', '--from-a-later-release']), null);
  await until(() => station.stations().length === 0);
  assert.ok(!existsSync(station.dataFolder));
});

test('a payload that is not understood, or too large, is noted and not sent', async () => {
  const station = await standIn(() => ({ refused: 'noDeck' }));
  for (const [input, cause] of [
    ['', /not valid JSON/],
    ['["private"]', /not a JSON object of at most 1024 fields$/],
    [Buffer.alloc(20 << 20, ' '), /too large/],
  ]) {
    assert.equal(await station.hook(input, ['--hold']), null);
    assert.match(station.lastError(), cause);
  }
  assert.deepEqual(station.updates, []);
});

test('even sealed, no prompt, reply, output or file is sent for any captured event', async () => {
  const station = await standIn(() => ({ refused: 'noDeck' }));
  const marked = (name) => {
    // A failed turn's `error` is a code word, which the deck shows. A failed call's is its output.
    const error = name.startsWith('StopFailure') ? 'error_details' : 'error';
    const hidden = ['prompt', 'last_assistant_message', 'tool_response', error, 'message', 'transcript_path'];
    return { ...JSON.parse(captured(name)), ...Object.fromEntries(hidden.map((key) => [key, 'private'])) };
  };
  for (const name of payloadNames)
    await station.hook(marked(name), name.startsWith('PermissionRequest') ? ['--hold'] : []);
  const sealed = station.updates.flatMap(({ sessions = [], cards = [] }) => [...sessions, ...cards]);
  assert.ok(sealed.length > 20);
  const opened = sealed.map(({ content }) => station.deck.open(content));
  assert.doesNotMatch(JSON.stringify([station.updates, opened]), /private/);
  assert.equal(new Set(sealed.map(({ content }) => content.sealed.slice(0, 35))).size, sealed.length, 'fresh nonces');
});
