// `slopdeck deploy` with the real wrangler, a stand-in for Cloudflare's API, and a local gateway as the deployed one.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { root, scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { createWorkstation, OPTIONS, PACKAGE } from '../support/workstation.mjs';
import { startCloudflare } from './cloudflare.mjs';

const gateway = await startGateway({ vars: { MINT_TOKEN: '' } });
const secretOf = ({ bindings }) => bindings.find(({ name }) => name === 'SLOPDECK_MINT_TOKEN')?.text;
after(() => gateway.stop());

// The package, but for a wrangler that runs the real one and then swaps the workers.dev address in its report.
const folder = scratch('package');
for (const part of ['wrangler.toml', 'migrations', 'dist']) symlinkSync(join(root, part), join(folder, part));
mkdirSync(join(folder, 'node_modules/wrangler/bin'), { recursive: true });
writeFileSync(
  join(folder, 'node_modules/wrangler/bin/wrangler.js'),
  `const fs = require('node:fs');
  const real = ${JSON.stringify(join(root, 'node_modules/wrangler/wrangler-dist/cli.js'))};
  const { status } = require('node:child_process').spawnSync(process.execPath, [real, ...process.argv.slice(2)], { stdio: 'inherit' });
  const report = process.env.WRANGLER_OUTPUT_FILE_PATH;
  if (report) fs.writeFileSync(report, fs.readFileSync(report, 'utf8').replace(/https:[^"]*workers\\.dev/g, '${gateway.url}'));
  process.exit(status);`,
);

/** A new Cloudflare account and a new workstation. The first Worker that is uploaded gives the gateway its secret. */
async function account(t) {
  let isRunning = false;
  const cloudflare = await startCloudflare(async (worker) => {
    if (isRunning) return;
    isRunning = true;
    await gateway.restart({ MINT_TOKEN: secretOf(worker) });
  });
  t.after(() => cloudflare.close());
  const anonymous = { ...PACKAGE, SLOPDECK_PACKAGE_DIR: folder, CLOUDFLARE_API_BASE_URL: cloudflare.url };
  const env = { ...anonymous, CLOUDFLARE_API_TOKEN: 'token-for-the-stand-in' };
  return { cloudflare, anonymous, env, station: createWorkstation() };
}

test('without a login or a terminal it says how to log in, but a dry run needs neither', async (t) => {
  const { cloudflare, anonymous, station } = await account(t);
  const { code, output } = await station.run(['deploy'], { env: anonymous });
  assert.match(output, /not logged in.*CLOUDFLARE_API_TOKEN/);
  assert.equal(code, 1);
  assert.match(
    await station.ok(['deploy', '--dry-run', '--hosted'], { env: anonymous }),
    /slopdeck-hosted[\s\S]*socket/,
  );
  assert.deepEqual(cloudflare.workers, {});
});

test('one account, from its first deploy to its later ones', async (t) => {
  const { cloudflare, env, station } = await account(t);

  await t.test('the first deploy makes the database and the secret, and goes on into install', async () => {
    const output = await station.ok(['deploy'], { env });
    const token = secretOf(cloudflare.workers.slopdeck);
    assert.match(token, /^[0-9a-f]{64}$/);
    assert.ok(!output.includes(token));
    const file = join(dirname(station.configFile), 'mint-token');
    assert.deepEqual([readFileSync(file, 'utf8'), statSync(file).mode & 0o777], [token, 0o600]);
    assert.ok(output.includes(await station.pairingLink()));
    assert.equal((await station.workspace().state()).decks, 0);
    assert.deepEqual([Object.keys(cloudflare.databases), cloudflare.unknown], [['slopdeck'], []]);
  });

  await t.test('a second deploy keeps the secret, the database, the pairing and the options', async () => {
    await station.ok(['install', '--yes', '--gateway', gateway.url, '--gate', 'high', '--no-questions', '--no-titles']);
    const kept = async () => {
      const worker = cloudflare.workers.slopdeck;
      return [
        secretOf(worker),
        worker.bindings.find(({ type }) => type === 'd1'),
        await station.pairingLink(),
        station.plugin(),
        station.config().installs,
      ];
    };
    const [before, first] = [await kept(), cloudflare.workers.slopdeck];
    await station.ok(['deploy', '--yes'], { env });
    assert.notEqual(cloudflare.workers.slopdeck, first);
    assert.deepEqual(await kept(), before);
    assert.equal(secretOf({ bindings: cloudflare.workers.slopdeck.uploaded }), undefined);
  });

  await t.test('a failure to list the secrets is not taken for a first deploy', async (t) => {
    const before = cloudflare.workers.slopdeck;
    cloudflare.broken = 'GET /workers/scripts/*/secrets';
    t.after(() => (cloudflare.broken = undefined));
    const { code, output } = await createWorkstation().run(['deploy'], { env });
    assert.match(output, /`wrangler secret list` failed/);
    assert.equal(code, 1);
    assert.equal(cloudflare.workers.slopdeck, before);
  });

  await t.test('--hosted is a Worker of its own, with its own secret and database', async () => {
    const link = await station.pairingLink();
    await station.ok(['deploy', '--hosted', '--no-install'], { env });
    const hosted = cloudflare.workers['slopdeck-hosted'];
    assert.equal(hosted.bindings.find(({ name }) => name === 'SLOPDECK_HOSTED_MINT').text, '1');
    assert.match(secretOf(hosted), /^[0-9a-f]{64}$/);
    assert.notEqual(secretOf(hosted), secretOf(cloudflare.workers.slopdeck));
    assert.deepEqual(
      [Object.keys(cloudflare.databases), await station.pairingLink()],
      [['slopdeck', 'slopdeck-hosted'], link],
    );
  });

  await t.test('both environments move their objects to the new code at once', () => {
    for (const name of ['slopdeck', 'slopdeck-hosted']) {
      assert.equal(cloudflare.workers[name].code_update_strategy.mode, 'immediate', name);
    }
  });

  await t.test("a machine that uses another address, such as the user's own domain, keeps its workspace", async () => {
    station.moveTo('http://127.0.0.1:9');
    const config = station.config();
    const { output } = await station.run(['deploy', '--yes'], { env });
    assert.match(output, /stays with http:\/\/127\.0\.0\.1:9\./);
    assert.deepEqual(station.config(), config);
  });
});

test('a guided install whose deck will be anywhere deploys the gateway, and keeps its own flags', async (t) => {
  const guided = createWorkstation({ env: (await account(t)).env });
  const install = ['install', '--no-titles', '--gateway', `http://127.0.0.1:${await freePort()}`];
  const terminal = await guided.terminal(t, install, /Where will the screen be/);
  terminal.press('Down', 'Down', 'Enter');
  await terminal.accept(...OPTIONS);
  await terminal.waitFor(/Waiting for the deck/);
  const { gateway: address, servedBy, installs } = guided.config();
  assert.deepEqual([address, servedBy, installs[0].noTitles], [gateway.url, undefined, true]);
});
