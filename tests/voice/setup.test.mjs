// Settings, the first run's choice of mode, and the model's download from a hub on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { startKey } from './key.mjs';
import { plugInMicrophone } from './microphone.mjs';
import { createUser } from './speech.mjs';

const CONTENT = Buffer.from(Array.from({ length: 300_000 }, (_, at) => at % 251));

/** Redirects as Hugging Face does, and drops the first connection to the weights halfway. */
async function startHub(t, answer) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    if (answer) return answer(response);
    if (url.startsWith('/openai/')) return response.writeHead(302, { location: `/store${url}` }).end();
    requests.push([basename(url), headers.range].join(' ').trim());
    const from = Number(headers.range?.match(/\d+/) ?? 0);
    response.writeHead(headers.range ? 206 : 200, { 'content-length': CONTENT.length - from });
    if (headers.range || !url.endsWith('.safetensors')) return response.end(CONTENT.subarray(from));
    response.write(CONTENT.subarray(0, 150_000), () => response.socket.end());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  return { requests, env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}` } };
}

test('the model downloads once, with a progress bar, resuming where a connection broke', async (t) => {
  const { env, requests } = await startHub(t);
  const user = createUser({ env });
  const { stdout, stderr } = await user.dictate('--download');
  assert.match(stdout, /whisper-small\n$/);
  assert.match(stderr, /\[#+-+\] +\d0%.*\[#+\] 100%/s);
  assert.deepEqual(readFileSync(join(stdout.trim(), 'model.safetensors')), CONTENT);
  assert.equal((await user.dictate('--download')).stderr, '');
  assert.deepEqual(requests.slice(3), ['model.safetensors', 'model.safetensors bytes=149999-']);
});

for (const [name, answer, cause] of [
  ['refuses', (response) => response.writeHead(404).end(), /404/],
  ['is a sign-in page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), /web page/],
]) {
  test(`a hub that ${name} is named, and nothing is taken for a model`, async (t) => {
    const { env } = await startHub(t, answer);
    const user = createUser({ env });
    const { code, stderr } = await user.dictate('--download');
    assert.equal(code, 1);
    assert.ok(stderr.includes(`${env.HF_ENDPOINT}/openai/whisper-small/resolve/main/config.json`), stderr);
    assert.match(stderr, cause);
    assert.ok(!existsSync(join(user.home, '.local/share/slopdeck/models/whisper-small/config.json')));
  });
}

test('the first press shows the download, and does not claim to record', async (t) => {
  const user = createUser({ env: (await startHub(t)).env, settings: { mode: 'local' } });
  plugInMicrophone(t, user);
  const key = await startKey(t, user);
  key.tap();
  await key.next('loading');
  await key.next('idle');
  assert.equal(key.lines.at(-2).percent, 100);
  assert.ok(!key.seen().includes('recording'));

  // What this hub served is no model.
  key.tap();
  assert.match((await key.next('NO MODEL')).message, /config\.json/);
  await key.next('idle');
});

test("audio stays on this machine by default, even if Claude Code's own dictation is on", async (t) => {
  const user = createUser();
  mkdirSync(join(user.home, '.claude'));
  writeFileSync(join(user.home, '.claude/settings.json'), JSON.stringify({ voice: { enabled: true } }));
  assert.equal((await startKey(t, user)).lines[0].mode, 'local');
});

test('a setting overrides the default, keeps the rest of the file, and is refused if wrong', async (t) => {
  const user = createUser({ env: { LANG: 'zh_CN.UTF-8' } });
  writeFileSync(user.settingsFile, '\ufeff{\r\n  // mine\r\n  "mode": "local",\r\n}\r\n');
  assert.equal(
    JSON.parse((await user.dictate('--set', 'mode=cli', '--set', 'autoSubmit=true')).stdout).autoSubmit,
    true,
  );
  assert.match((await user.dictate('--set', 'mode=loud')).stderr, /Cannot set mode to "loud".*`local`, `gui`, `cli`/);
  assert.match(readFileSync(user.settingsFile, 'utf8'), /\/\/ mine/);
  assert.equal((await startKey(t, user)).lines[0].mode, 'cli');
});
