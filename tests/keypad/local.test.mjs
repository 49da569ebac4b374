// The programs that the plugin starts on the workstation.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { program, scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { until } from '../support/until.mjs';
import { startHost } from './host.mjs';

const PATH = '/usr/bin:/bin';

test('with a local workspace it starts the gateway', async (t) => {
  const env = { HOME: scratch('home'), PATH };
  const url = `http://127.0.0.1:${await freePort()}`;
  const isUp = () =>
    fetch(`${url}/api/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  const first = spawn(program('slopdeck'), ['serve', '--port', new URL(url).port], { env, stdio: 'ignore' });
  t.after(() => first.kill());
  await until(isUp, { timeoutMs: 180_000 });
  execFileSync(program('slopdeck'), ['install', '--yes', '--gateway', url], { env, stdio: 'pipe' });
  first.kill();
  await once(first, 'exit');
  await until(async () => !(await isUp()));

  const host = await startHost({ env, keys: { status: {}, approve: {} } });
  t.after(async () => {
    await host.close();
    execFileSync(program('slopdeck'), ['serve', '--stop'], { env });
  });
  await host.shows('status', /IDLE/, { timeoutMs: 180_000 });
  assert.doesNotMatch(host.log(), /deck-token/);
});

test('without the voice and desktop programs their keys are dark, and say what to build', async (t) => {
  const host = await startHost({ env: { HOME: scratch('home') }, keys: { voice: {}, mode: {}, archive: {} } });
  t.after(host.close);
  for (const key of ['voice', 'mode', 'archive']) {
    await host.shows(key, /NOT BUILT/);
    assert.equal(await host.verdict(key), 'showAlert');
  }
  assert.match(host.log(), /slopdeck-voice was not found.* `npm run build -- voice`/);
});
