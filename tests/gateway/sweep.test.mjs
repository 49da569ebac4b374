import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGateway } from '../support/gateway.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { breakD1, d1, stored } from './disk.mjs';

/** Long enough for an object to fall asleep between two alarms. */
const TTL_MS = 12_000;
const gateway = await startGateway({ runtime: 'wrangler', env: 'hosted', vars: { EPHEMERAL_TTL_MS: TTL_MS } });
after(gateway.stop);

const hasKeys = ({ id }) => d1(gateway, 'SELECT workspace FROM keys').some(({ workspace }) => workspace === id);
const lease = ({ id }) => stored(gateway).find(({ value }) => value.includes(id));

async function untilSwept(workspace) {
  await until(() => !hasKeys(workspace) && !lease(workspace), { everyMs: 500 });
  const { status, json } = await workspace.asDeck('GET', '/api/state');
  assert.equal(status, 401);
  assert.match(json.error, /expired.*rotated/);
}

describe('the sweep', { concurrency: true }, () => {
  test('deletes a workspace that was never used, and one left paused, but not one minted with the token', async () => {
    const [kept, unused, paused] = [
      await gateway.workspace(),
      await gateway.workspace({ open: true }),
      await gateway.workspace({ open: true }),
    ];
    await paused.pause(true);
    assert.ok(hasKeys(unused) && lease(unused));
    await Promise.all([untilSwept(unused), untilSwept(paused)]);
    assert.equal((await kept.state()).paused, false);
  });

  test('spares a workspace while hooks come', async () => {
    const workspace = await gateway.workspace({ open: true });
    for (let step = 0; step < 8; step += 1) {
      await sleep(TTL_MS / 6);
      await workspace.event(payload('PostToolUse.Read'));
    }
    await untilSwept(workspace);
  });

  test('spares a workspace whose socket only sleeps, and takes one whose socket is dead', async () => {
    const [docked, abandoned] = [await gateway.workspace({ open: true }), await gateway.workspace({ open: true })];
    const [deck] = [await docked.connect(), await abandoned.connect({ pings: false })];
    await untilSwept(abandoned);
    assert.deepEqual([hasKeys(docked), deck.ended], [true, false]);
    deck.close();
  });
});

test('a sweep cut short by D1 and then by a crash finishes on retry', async () => {
  await gateway.restart({ EPHEMERAL_TTL_MS: 3000 });
  const workspace = await gateway.workspace({ open: true });
  const mend = breakD1(gateway);
  await until(() => gateway.output.includes('the key database failed'));
  await gateway.stop();
  mend();
  assert.ok(hasKeys(workspace) && lease(workspace));
  await gateway.start();
  // Local workerd looks for an object's alarms once some object of its class has run.
  await (await gateway.workspace()).state();
  await untilSwept(workspace);
});

test('hooks cost no write while the lease is fresh', async () => {
  await gateway.restart({ EPHEMERAL_TTL_MS: '' });
  const workspace = await gateway.workspace({ open: true });
  const before = lease(workspace);
  for (let count = 0; count < 50; count += 1) await workspace.event(payload('PostToolUse.Bash'));
  assert.deepEqual([lease(workspace), Boolean(before)], [before, true]);
});
