// The keys that work through slopdeck-desktop and slopdeck-voice, against Chromium's mimic of Claude Desktop.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { after, test } from 'node:test';
import { startScreen } from '../desktop/screen.mjs';
import { program } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { plugInMicrophone } from '../voice/microphone.mjs';
import { createUser, ENGLISH, HEARD, model, speak } from '../voice/speech.mjs';
import { startHost } from './host.mjs';

const screen = await startScreen();
const { page } = screen;
const PATH = `${dirname(program('slopdeck-desktop'))}:${screen.env.PATH}`;
const user = createUser({ settings: { mode: 'local', model: model('tiny') }, env: { ...screen.env, PATH } });
const dials = ['model', 'mode', 'scroll', 'session'].map((name) => [`dial.${name}`, { function: name }]);
const plain = ['status', 'usage', 'stop', 'mode', 'fork', 'archive'].map((name) => [name, {}]);
const host = await startHost({
  env: user.env,
  keys: { ...Object.fromEntries([...dials, ...plain]), keycap: { prompt: 'Go on' } },
});
after(() => host.close().then(screen.close));
await host.shows('keycap', /^Desktop/);

const did = (what) =>
  until(async () => (await screen.done()).at(-1) === what, { describe: () => `${what}. The log:\n${host.log()}` });
const turn = (dial, ticks) => host.send('dialRotate', dial, { ticks });

test('with no session to steer, the keys name Desktop and show what it does', async () => {
  await host.shows('usage', /^Desktop\|42%\|17%$/);
  await host.shows('mode', /^Desktop\|Manual\|MODE$/);
  await host.shows('keycap', /^Desktop\|GO$/);
});

test('Mode, Fork and Keycap work its controls, and Archive does on a long press', async () => {
  host.press('mode');
  await did('Accept edits');
  assert.equal(await host.verdict('fork'), 'showOk');
  await did('Fork');
  host.press('keycap');
  await did('sent Go on');
  assert.equal(await host.verdict('archive'), 'showAlert');
  assert.ok(!(await screen.done()).includes('Archive'));
  host.send('keyDown', 'archive');
  await did('Archive');
});

test('its dials choose on Status and pick when pressed, scroll, and step through sessions', async () => {
  turn('dial.model', -1);
  await host.shows('status', /Desktop\|Opus 4.5\|MODEL\?/);
  host.send('dialDown', 'dial.model');
  await did('Opus 4.5');
  turn('dial.mode', 9);
  await host.shows('status', /Auto\|MODE\?/);
  host.send('dialDown', 'dial.mode');
  await did('Auto');
  turn('dial.scroll', 2);
  await until(() => page.evaluate('transcript.scrollTop'));
  turn('dial.session', 1);
  await until(() => page.evaluate('app.session === 1'));
});

test('a control that is not there makes the key alert, and the log names it', async () => {
  assert.equal(await host.verdict('stop'), 'showAlert');
  assert.match(host.log(), /Stop did nothing\. .*stop/i);
});

test('Voice says when there is no microphone, and otherwise records, hears and drafts', async (t) => {
  host.add('voice');
  await host.shows('voice', /^VOICE$/);
  assert.equal(await host.verdict('voice'), 'showAlert');
  await host.shows('voice', /NO MIC/);

  const microphone = plugInMicrophone(t, user);
  const second = await startHost({ env: user.env, keys: { voice: {} } });
  t.after(second.close);
  await second.shows('voice', /^VOICE$/);
  second.press('voice');
  await second.shows('voice', /REC/);
  await microphone.say(speak(ENGLISH));
  const verdict = second.verdict('voice');
  await second.shows('voice', /HEARING/);
  assert.equal(await verdict, 'showOk');
  await until(async () => HEARD.test(await page.textContent('#composer')));
  assert.doesNotMatch(host.log(), HEARD);
});
