// The Voice key's `gui` and `cli` modes, and Desktop's composer, against Chromium showing the mimic of the app.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startScreen } from '../desktop/screen.mjs';
import { until } from '../support/until.mjs';
import { startKey } from './key.mjs';
import { createUser, ENGLISH, HEARD, model, speak, wav } from './speech.mjs';

const screen = await startScreen();
const { page } = screen;
after(() => screen.close());
const atScreen = (settings) => createUser({ settings, env: screen.env });

test('gui mode is never the default, and in it the key shows the true state of Desktop’s microphone', async (t) => {
  assert.equal((await startKey(t, atScreen())).lines[0].mode, 'local');
  const key = await startKey(t, atScreen({ mode: 'gui' }));
  assert.equal(key.lines[0].mode, 'gui');
  key.tap();
  await key.next('recording');
  await page.evaluate('app.setMicrophone(false)');
  await key.next('idle');
  await page.evaluate('app.setMicrophone(true)');
  await key.next('recording');
  key.tap();
  await key.next('idle');
  await key.hold(() => key.next('recording'));
  await key.next('idle');
  assert.deepEqual(await screen.done(), Array(4).fill('microphone'));
});

test("with no steerable session a transcript goes to Desktop's composer, unsent", async () => {
  const { stderr } = await atScreen({ mode: 'local', model: model('tiny') }).dictate('--file', wav(speak(ENGLISH)));
  assert.match(stderr, /in the composer of Claude Desktop, unsent/);
  assert.match(await page.textContent('#composer'), HEARD);
});

test('cli mode presses the push-to-talk key in a terminal and in nothing else', async (t) => {
  await page.evaluate('app.keys = []');
  const key = await startKey(t, atScreen({ mode: 'cli' }));
  key.tap();
  await key.next('NO TERM');
  screen.rename({ terminals: '*chrom*' });
  await key.hold(() => key.next('terminal'));
  await key.next('terminal');
  await until(async () => (await page.evaluate('app.keys')).length >= 2);
  assert.deepEqual(await page.evaluate('app.keys'), [' ', ' ']);
  assert.ok(!key.seen().includes('recording'));
});
