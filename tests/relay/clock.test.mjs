// The clock over a whole minute: a gateway that forgets everything, and a keep-alive that brings it back.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { startRecorder } from './proxy.mjs';
import { install } from './workstation.mjs';

const scripts = { think: [{ text: 'never', delayMs: 600_000 }], brief: [{ text: 'first', delayMs: 4000 }] };
const [gateway, model, browser] = await Promise.all([startGateway(), startMockModel(scripts), launchChromium()]);
const recorder = await startRecorder(gateway.port);
const workspace = await gateway.workspace();
const witness = await workspace.connect();
const station = await install(workspace, { url: recorder.url, modelUrl: model.url });
const tui = await startTui(station, { args: ['--permission-mode', 'manual'] });
after(() => Promise.all([tui.close(), browser.close(), recorder.close(), model.close(), gateway.stop()]));

const kinds = () => [...recorder.up.matchAll(/"kind":"(\w+)"/g)].map(([, kind]) => kind);
let turn;

test('reads run no hook, and a prompt typed meanwhile gets a clock of its own', async () => {
  station.touch('notes');
  scripts.brief.unshift({ tool: 'Read', input: { file_path: join(station.cwd, 'notes') } });
  const before = kinds().length;
  await tui.submit('play:brief');
  await until(() => model.toolResults().length);
  await tui.submit('play:think');
  const ended = await witness.next('ended');
  turn = (await workspace.untilState(({ active }) => active.phase === 'running')).active;
  assert.ok(turn.startedAt > ended.session.startedAt + 3000);
  assert.deepEqual(kinds().slice(before), ['prompt', 'prompt', 'finish', 'prompt']);
});

test('a turn is believed for under three minutes, so a workstation that sleeps stops showing as running', () => {
  assert.ok(turn.staleAt < Date.now() + 180_000);
});

test('after a restart a keep-alive restores the elapsed time, and does not take the screen from another session', async () => {
  await gateway.restart();
  const deck = await openDeck(browser, station.link);
  await workspace.event(payload('UserPromptSubmit', { session_id: 'other' }));
  const { active, next } = await workspace.untilState(({ running }) => running === 2, { timeoutMs: 120_000 });
  assert.equal(kinds().at(-1), 'alive');
  assert.deepEqual([active.session, next.session], ['other', turn.session]);
  assert.ok(Math.abs(next.startedAt - turn.startedAt) < 5000);
  await workspace.event(payload('SessionEnd.other', { session_id: 'other' }));
  await deck.waitForText('demo');
  await deck.waitForState('running');
});

test("the workstation's notes hold no prompt, and go with the session", async () => {
  const folder = join(station.folder, 'relay/sessions-v1');
  assert.doesNotMatch(readFileSync(join(folder, `${turn.session}.json`), 'utf8'), /play:|notes/);
  process.kill(tui.pid, 'SIGHUP');
  await workspace.untilState(({ running }) => running === 0);
  await until(() => station.processes().length === 0 && readdirSync(folder).length === 0);
});
