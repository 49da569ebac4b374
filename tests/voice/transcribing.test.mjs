// `slopdeck dictate` with real Whisper models.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { program } from '../support/paths.mjs';
import { plugInMicrophone } from './microphone.mjs';
import { concat, createUser, ENGLISH, HEARD, model, RATE, silence, speak, wav } from './speech.mjs';

const tiny = model('tiny');
const english = speak(ENGLISH);
const print = (file, ...more) => createUser().dictate('--print', '--model', tiny, '--file', file, ...more);

for (const format of [
  { rate: 8000 },
  { rate: 16000 },
  { rate: 44100, channels: 2 },
  { rate: 96000, channels: 6, bits: 24 },
]) {
  test(`speech is heard at ${JSON.stringify(format)}`, async () => {
    assert.match((await print(wav(english, format))).stdout, HEARD);
  });
}

test('a recording whose header promises more than it holds is heard', async () => {
  const file = wav(concat(english, silence(3)));
  writeFileSync(file, readFileSync(file).subarray(0, -2 * RATE));
  assert.match((await print(file)).stdout, HEARD);
});

test('speech beyond the first half minute is heard too, in order', async () => {
  const { stdout } = await print(wav(concat(english, silence(45), speak('Thank you very much for your help today.'))));
  assert.match(stdout, /summary before we continue\W+thank you very much/i);
});

let seed = 7;
const random = () => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2 ** 30 - 1;
};
for (const [name, sample] of Object.entries({
  silence: () => 0,
  'a quiet room': () => 60 * random(),
  'a loud hiss': () => 6000 * random(),
  'mains hum': (at) => 3000 * Math.sin((2 * Math.PI * 50 * at) / RATE) + 100 * random(),
  typing: (at) => 20000 * random() * Math.exp(-(at % 5000) / 150),
})) {
  test(`${name} gives no text`, async () => {
    const result = await print(wav(silence(5).map((_, at) => sample(at))));
    assert.deepEqual(result, { code: 0, stdout: '', stderr: 'Heard no speech.\n' });
  });
}

test('the microphone is recorded until Enter', async (t) => {
  const user = createUser();
  const microphone = plugInMicrophone(t, user);
  const child = user.start('--print', '--model', tiny);
  assert.match(String(await once(child.stderr, 'data')), /Recording/);
  await microphone.say(english);
  child.stdin.write('\n');
  assert.match(Buffer.concat(await child.stdout.toArray()).toString(), HEARD);
});

test('a file that is not audio, is missing or is too long is refused before any download', async () => {
  const user = createUser({ env: { HF_ENDPOINT: 'not an address' } });
  const notes = join(user.home, 'notes.wav');
  writeFileSync(notes, 'These are notes.\n');
  for (const [file, cause] of [
    [notes, /notes\.wav is not audio/],
    [join(user.home, 'gone.wav'), /gone\.wav cannot be opened/],
    [wav(silence(121), { rate: 8000 }), /speech\.wav is longer than two minutes/],
  ]) {
    const { code, stderr } = await user.dictate('--file', file);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
});

test('no microphone is named as the cause, before any download', async () => {
  const { code, stderr } = await createUser({ env: { HF_ENDPOINT: 'not an address' } }).dictate();
  assert.equal(code, 1);
  assert.match(stderr, /Cannot record from a microphone/);
});

test('a model that is unknown, incomplete or cut short is named as the cause', async () => {
  const user = createUser();
  const failure = async (name) => (await user.dictate('--print', '--file', wav(english), '--model', name)).stderr;
  assert.match(await failure('enormous'), /"enormous" is not a folder, nor one of tiny, base/);
  const folder = join(user.home, 'my model');
  mkdirSync(folder);
  assert.match(await failure(folder), /my model\/config\.json: No such file/);
  for (const file of ['config.json', 'generation_config.json', 'vocab.json'])
    symlinkSync(join(tiny, file), join(folder, file));
  writeFileSync(join(folder, 'model.safetensors'), readFileSync(join(tiny, 'model.safetensors')).subarray(0, 1 << 20));
  assert.match(await failure(folder), /model\.safetensors: it is cut short/);
  assert.match((await print(wav(english), '--language', 'klingon')).stderr, /does not know the language "klingon"/);
});

test('slopdeck says how to get a program that is not beside it, and finds one on PATH', () => {
  const { home, env } = createUser();
  copyFileSync(program('slopdeck'), join(home, 'slopdeck'));
  const run = (PATH) =>
    spawnSync(join(home, 'slopdeck'), ['dictate', '--help'], { env: { ...env, PATH }, encoding: 'utf8' });
  assert.match(run('/nonexistent').stderr, /slopdeck-voice is not beside .* `npm run build -- voice`/);
  assert.match(run(join(program('slopdeck-voice'), '..')).stdout, /Usage: slopdeck dictate/);
});
