// From a voice to the composer of the real Claude Code, by the command and by the Voice key.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { composer, lastSaid, startWorkstation } from '../steering/sessions.mjs';
import { until } from '../support/until.mjs';
import { startKey } from './key.mjs';
import { plugInMicrophone, plugInTape } from './microphone.mjs';
import { concat, createUser, ENGLISH, HEARD, model, silence, speak, wav } from './speech.mjs';

const tiny = model('tiny');
const english = speak(ENGLISH);
const local = { mode: 'local', model: tiny };
const station = await startWorkstation();
after(() => station.close());
const atStation = (settings, env) => createUser({ settings, env: { HOME: station.sandbox.home, ...env } });
const prompts = () => station.model.requests.flatMap(lastSaid).filter((text) => HEARD.test(text));
let tui;

/** Starts the session, unless another test has. */
async function openSession() {
  tui ??= await station.open();
}

/** Waits for the composer to match, and empties it. */
async function take(pattern) {
  await until(() => pattern.test(composer(tui)), { describe: () => `${pattern} on:\n${tui.screen()}` });
  tui.press('C-u');
  await until(() => !pattern.test(composer(tui)));
}

test('with no session the text is kept, privately, and recovered into the next one', async () => {
  const user = atStation(local);
  const unsent = join(user.home, '.local/share/slopdeck/unsent-dictation.txt');
  const { stdout, stderr } = await user.dictate('--file', wav(english));
  assert.match(stdout, HEARD);
  assert.match(stderr, /no running Claude Code session.*--recover/);
  assert.equal((await user.dictate('--recover')).code, 1);
  assert.equal(readFileSync(unsent, 'utf8'), stdout);
  assert.equal(statSync(unsent).mode & 0o777, 0o600);

  await openSession();
  assert.equal((await user.dictate('--recover')).code, 0);
  await take(HEARD);
  assert.ok(!existsSync(unsent));
});

// The default model is the smallest that makes out espeak-ng's Mandarin.
for (const [LANG, text] of [
  ['zh_CN.UTF-8', /请帮我写一个测试/],
  ['zh_TW.UTF-8', /請幫我寫一個測試/],
]) {
  test(`Mandarin reaches the composer in the script of ${LANG}`, async () => {
    await openSession();
    const file = wav(speak('你好，请帮我写一个测试。', 'cmn-latn-pinyin'));
    const { stderr } = await atStation({ ...local, model: model('small') }, { LANG }).dictate('--file', file);
    assert.match(stderr, /in the composer of demo, unsent/);
    await take(text);
  });
}

test('the key records while held or between taps, with the model loaded once and no audio kept', async (t) => {
  await openSession();
  const folder = join(station.sandbox.home, 'model');
  mkdirSync(folder);
  for (const file of readdirSync(tiny)) symlinkSync(join(tiny, file), join(folder, file));
  const user = atStation({ ...local, model: folder });
  const microphone = plugInMicrophone(t, user);
  const kept = () => readdirSync(join(user.home, '.local/share/slopdeck'));
  const before = kept();
  const key = await startKey(t, user);

  await key.hold(() => microphone.say(english));
  await key.next('composer');
  await take(HEARD);

  rmSync(join(folder, 'model.safetensors'));
  key.tap();
  await key.next('recording');
  await microphone.say(english);
  key.tap();
  await key.next('composer');
  await take(HEARD);

  const once = ['recording', 'hearing', 'composer', 'idle'];
  assert.deepEqual(key.seen(), ['idle', ...once, ...once]);
  assert.doesNotMatch(JSON.stringify([key.lines, key.log]), HEARD);
  assert.deepEqual([kept(), prompts()], [before, []]);
});

test('a recording ends by itself after two minutes, and auto-submit sends it', async (t) => {
  await openSession();
  const user = atStation({ ...local, autoSubmit: true });
  plugInTape(user, concat(english, silence(120), speak('This came too late to be heard.')));
  const key = await startKey(t, user);
  key.tap();
  await key.next('sent');
  assert.match(await until(() => prompts()[0]), /continue\W*$/);
});

test('a quiet room, a cancelled recording and a muted or missing microphone each leave the key at VOICE', async (t) => {
  const user = createUser({ settings: local });
  const key = await startKey(t, user);
  key.tap();
  await key.next('NO MIC');

  const microphone = plugInMicrophone(t, user);
  key.tap();
  await microphone.say(english);
  key.send({ do: 'cancel' });
  await key.next('recording');
  await key.next('idle');
  assert.deepEqual(key.seen(), ['idle', 'NO MIC', 'idle', 'recording', 'idle']);

  await key.hold(() => microphone.say(silence(2).map((_, at) => at % 3)));
  await key.next('nowhere');
  await key.next('idle');

  await key.hold(() => microphone.say(silence(2)));
  await key.next('MUTED');
  await key.next('idle');
});
