// Each way of installing slopdeck, from the last commit, through to a real approval. `npm test` leaves it out.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { approve, SCRIPTS } from '../cli/approval.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { root, scratch } from '../support/paths.mjs';
import { createWorkstation } from '../support/workstation.mjs';

const [hosted, browser, model] = await Promise.all([
  startGateway({ env: 'hosted' }),
  launchChromium(),
  startMockModel(SCRIPTS),
]);
after(() => Promise.all([hosted.stop(), browser.close(), model.close()]));

const repository = pathToFileURL(root).href.replace(/\/$/, '');
// What `npm run` says of this checkout must not steer the installs. The builds share their compiled dependencies.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(config_(local_)?prefix|package|lifecycle)/.test(name),
);
const building = { ...Object.fromEntries(inherited), CARGO_TARGET_DIR: join(root, 'target/package') };
const withoutRust = (path) =>
  path
    .split(delimiter)
    .filter((folder) => !existsSync(join(folder, 'cargo')))
    .join(delimiter);

function run(cwd, [program, ...args], env = {}) {
  return promisify(execFile)(program, args, { cwd, env: { ...building, ...env }, maxBuffer: 2 ** 26 });
}

function workstation(bin) {
  const station = createWorkstation({ bin, modelUrl: model.url });
  station.env.PATH = withoutRust(station.env.PATH);
  return station;
}

async function serveInstallAndApprove(t, station) {
  const served = await station.serve(t, ['--port', '0']);
  await station.ok(['-c', `${served.next} --yes`], { bin: 'sh' });
  await approve(browser, station, served.link);
  assert.equal((await served.stop()).code, 0);
  return served;
}

test('`npm start` in a clone builds a gateway on which a call is approved, and a deploy tunes it first', async (t) => {
  const clone = scratch('clone');
  await run(clone, ['git', 'clone', '--quiet', repository, '.']);
  await run(clone, ['npm', 'start', '--', '--help']);
  const station = workstation(join(building.CARGO_TARGET_DIR, 'release/slopdeck'));
  station.env.SLOPDECK_PACKAGE_DIR = clone;
  await serveInstallAndApprove(t, station);

  const size = () => statSync(join(clone, 'dist/worker/index_bg.wasm')).size;
  const quick = size();
  const env = { SLOPDECK_PACKAGE_DIR: clone, SLOPDECK_DIR: scratch('deploy'), XDG_CONFIG_HOME: scratch('wrangler') };
  const { stdout } = await run(
    clone,
    [join(building.CARGO_TARGET_DIR, 'release/slopdeck'), 'deploy', '--dry-run'],
    env,
  );
  assert.match(stdout, /Total Upload/);
  assert.ok(size() < quick / 2);
});

test('the packed package', async (t) => {
  const clone = scratch('clone');
  await run(clone, ['git', 'clone', '--quiet', repository, '.']);
  const packed = await run(clone, ['npm', 'pack', '--json'], { SLOPDECK_DEFAULT_GATEWAY: hosted.url });
  const [{ filename, files }] = JSON.parse(packed.stdout);
  const install = async (...flags) => {
    const prefix = join(scratch('npm'), 'with space');
    const command = ['npm', 'install', '--no-audit', '--prefix', prefix, ...flags, join(clone, filename)];
    await run('/', command, { PATH: withoutRust(building.PATH) });
    return prefix;
  };
  for (const name of readdirSync(clone)) if (name !== filename) rmSync(join(clone, name), { recursive: true });

  await t.test('holds the command, the Worker, the deck and the migrations, and no sources', () => {
    const paths = files.map(({ path }) => path).join('\n');
    for (const part of [
      /^dist\/bin\/.+\/slopdeck$/m,
      /^dist\/bin\/.+\/slopdeck-relay$/m,
      /^dist\/worker\/.+\.wasm$/m,
      /^dist\/deck\/_headers$/m,
      /^migrations\//m,
    ]) {
      assert.match(paths, part);
    }
    assert.doesNotMatch(paths, /\.rs$|^tests\/|sdPlugin|streamDeckPlugin/m);
  });

  await t.test('works when installed globally, and names itself by its short name', async (t) => {
    const bin = join(await install('--global'), 'bin');
    const station = workstation('slopdeck');
    station.env.PATH += delimiter + bin;
    assert.match((await serveInstallAndApprove(t, station)).next, /^slopdeck install/);
    assert.match(await station.ok(['deploy', '--dry-run']), /Total Upload/);
    for (const command of ['keypad', 'dictate']) await station.refuses([command], /release archive.*checkout/);
  });

  await t.test("works when installed locally, and hooks to its builder's gateway outlive it", async (t) => {
    const prefix = await install();
    const bin = join(prefix, 'node_modules/.bin/slopdeck');
    await serveInstallAndApprove(t, workstation(bin));

    const stranger = workstation(bin);
    await stranger.ok(['install', '--yes']);
    const link = await stranger.pairingLink();
    assert.ok(link.startsWith(`${hosted.url}/#`));
    rmSync(prefix, { recursive: true });
    await approve(browser, stranger, link);
  });
});

test('an install from a git URL builds as it goes', async (t) => {
  const prefix = scratch('npm');
  const command = ['npm', 'install', '--no-audit', '--prefix', prefix, `git+${repository}`];
  await assert.rejects(run('/', [...command.with(4, scratch('npm')), '--global']), /needs one more flag/);
  await run('/', command);
  await serveInstallAndApprove(t, workstation(join(prefix, 'node_modules/.bin/slopdeck')));
});

test('cargo install gives the command, for a deployed gateway', async () => {
  const prefix = scratch('cargo');
  const profile = process.env.SLOPDECK_TEST_PROFILE === 'debug' ? ['--debug'] : [];
  await run('/', ['cargo', 'install', ...profile, '--locked', '--root', prefix, '--git', repository, 'slopdeck']);
  const station = workstation(join(prefix, 'bin/slopdeck'));
  await station.refuses(['serve', '--port', '0'], /came without the gateway/);
  await station.ok(['install', '--yes', '--gateway', hosted.url]);
  await approve(browser, station);
});
