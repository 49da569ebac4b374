// What a deck learns from a steered session, with `slopdeck install`, the real gateway and real Claude Code.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { sealerOf } from '../support/seal.mjs';
import { until } from '../support/until.mjs';
import { startWorkstation } from './sessions.mjs';

let gateway;
let workspace;
let deck;
let station;
let keys;
let tui;
const gauge = ({ active }) => (active?.gauge ? keys.open(active.gauge) : {});
before(async () => {
  gateway = await startGateway();
  workspace = await gateway.workspace();
  deck = await workspace.connect();
  station = await startWorkstation({ mod: false });
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  const installed = await station.run(['install', '--yes', '--gateway', gateway.url], { env });
  assert.equal(installed.code, 0, installed.err);

  keys = sealerOf(await station.ok('qr', '--url'));
  tui = await station.open();
});
after(async () => {
  deck?.close();
  station?.close();
  await gateway.stop();
});

test('the model and the context reach the deck sealed, and follow a switch', async () => {
  await station.ok('send', 'hello');
  const { model, usage } = await station.session('demo', ({ usage, busy }) => usage.context && !busy);
  const state = await workspace.untilState((state) => gauge(state).context);
  assert.deepEqual(gauge(state), { model, context: usage.context });
  assert.doesNotMatch(JSON.stringify(deck.events), /claude-/);
  await station.ok('model', 'sonnet');
  await workspace.untilState((state) => /sonnet/.test(gauge(state).model));
});

test('a sent prompt starts a turn on the deck, and stop shows it as interrupted', async () => {
  await station.ok('send', 'play:slow');
  await station.heard('play:slow');
  await workspace.untilState(({ active }) => active?.phase === 'running');
  await station.ok('stop');
  await workspace.untilState(({ active }) => active?.phase === 'interrupted');
});

test("a deck's sealed Stop ends the turn that it names, and no other", async () => {
  const begin = async (text) => {
    await station.ok('send', text);
    await station.heard(text);
    const { active } = await workspace.untilState(
      ({ active }) => active.phase === 'running' && keys.open(active.content).stop,
    );
    return { stop: keys.open(active.content).stop, path: `/api/sessions/${active.session}/stop` };
  };
  const first = await begin('First, play:slow');
  const genuine = keys.seal({ stop: first.stop }, 'stop');
  assert.equal((await workspace.asHook('POST', first.path, genuine)).status, 403);
  assert.equal((await workspace.asDeck('POST', '/api/sessions/unknown/stop', genuine)).status, 404);
  assert.equal((await workspace.asDeck('POST', first.path, genuine)).status, 200);
  await workspace.untilState(({ active }) => active.phase === 'interrupted');

  const second = await begin('Second, play:slow');
  for (const bad of [
    genuine,
    keys.seal({ stop: second.stop }, 'answer'),
    { sealed: JSON.stringify({ stop: second.stop }) },
  ]) {
    await workspace.asDeck('POST', second.path, bad);
  }
  await station.ok('model', 'haiku');
  const { active } = await workspace.untilState((state) => /haiku/.test(gauge(state).model));
  assert.deepEqual([active.phase, keys.open(active.content).stop], ['running', second.stop]);
  await workspace.asDeck('POST', second.path, keys.seal({ stop: second.stop }, 'stop'));
  await workspace.untilState(({ active }) => active.phase === 'interrupted');
});

test("while a subagent's prompt is on the deck, the terminal says so", async () => {
  await station.ok('send', 'play:delegate');
  const card = await deck.next('card');
  await tui.waitFor(/A prompt is waiting on your deck/);
  await workspace.answer(card.id, keys.answer(card));
  await until(() => !/waiting on your deck/.test(tui.screen()));
  await workspace.untilState(({ active }) => active.phase === 'done');
});

test('after a gateway restart the gauge is back', async () => {
  await station.ok('send', 'Before the restart');
  await station.ok('model', 'haiku');
  await workspace.untilState((state) => /haiku/.test(gauge(state).model));
  await gateway.restart();
  await workspace.untilState((state) => /haiku/.test(gauge(state).model));
});

test('steering needs no gateway', async () => {
  await gateway.stop();
  await station.ok('send', 'Still there?');
  await station.heard('Still there?');
});

test('uninstall removes the mod', async () => {
  const mod = join(station.sandbox.configDir, 'skills/slopdeck-steering');
  assert.ok(existsSync(mod));
  await station.ok('uninstall', '--yes');
  assert.ok(!existsSync(mod));
  assert.match(await station.fails('stop'), /needs slopdeck's mod/);
});
