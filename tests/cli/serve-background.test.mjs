// The local gateway looks after itself: it restarts, starts when it is needed, and gives way when it is told to.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { faultySystem } from '../support/faulty-system.mjs';
import { hooksIn } from '../support/files.mjs';
import { program, scratch } from '../support/paths.mjs';
import { payload } from '../support/payloads.mjs';
import { freePort } from '../support/ports.mjs';
import { descendants, processes } from '../support/processes.mjs';
import { until } from '../support/until.mjs';
import { request, Workspace } from '../support/workspace.mjs';
import { createWorkstation, PACKAGE } from '../support/workstation.mjs';

const health = (url) =>
  request(`${url}/api/health`, {}).then(
    ({ json }) => json,
    () => undefined,
  );
const untilUp = (url) => until(async () => (await health(url))?.name);
const isAlive = ({ pid }) => processes().some((process) => process.pid === pid);
const workspaceOf = ({ url, link }) => new Workspace({ url, deckKey: /deck-token=([^&]+)/.exec(link)[1] });

/** The workstation's gateway in the background and its workerd, if they run. */
function inBackground({ dataFolder }) {
  const all = processes();
  const gateways = all.filter(({ command }) => / gateway \//.test(command) && command.endsWith(dataFolder));
  return gateways.flatMap((gateway) => [gateway, ...descendants(gateway.pid, all)]);
}

test('a workerd that dies is started again, on the same port and state', async (t) => {
  const station = createWorkstation();
  const served = await station.serve(t, ['--port', '0'], { env: PACKAGE });
  const log = join(station.dataFolder, 'gateway/gateway.log');
  const workspace = workspaceOf(served);
  await workspace.pause(true);
  writeFileSync(log, 'An old line.\n'.repeat(50_000));

  for (const signal of ['SIGKILL', 'SIGTERM']) {
    const [workerd, ...others] = descendants(served.child.pid);
    assert.deepEqual(others, []);
    process.kill(workerd.pid, signal);
    await until(() => !isAlive(workerd));
    await untilUp(served.url);
    assert.equal((await workspace.state()).paused, true);
  }
  assert.match(served.output, /starting again, because workerd ended \(signal: 9/);
  assert.match(readFileSync(log, 'utf8'), /starting again/);
  assert.ok(statSync(log).size < 10_000, 'a log that has grown too long starts afresh');
});

test('on a full disk it says so, goes on serving, and saves again once there is room', async (t) => {
  const [station, state] = [createWorkstation(), scratch('disk')];
  // A small disk that only these processes see.
  const script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec sleep 600';
  const holder = station.start(['-Urm', 'sh', '-c', script, state], { bin: 'unshare' });
  t.after(() => holder.child.kill());
  await until(() => holder.output.includes('mounted'), { describe: () => holder.output });
  const filler = `/proc/${holder.child.pid}/root${state}/filler`;
  const fill = () => assert.throws(() => writeFileSync(filler, Buffer.alloc(9e6)), { code: 'ENOSPC' });
  const inside = ['-t', `${holder.child.pid}`, '--user', '--mount', '--preserve-credentials', program('slopdeck')];
  const serve = () =>
    station.start([...inside, 'serve', '--port', '0', '--state', state], { bin: 'nsenter', env: PACKAGE });

  fill();
  const refused = await serve().ended;
  assert.match(refused.output, /cannot start, because the disk is full\. Free some space/);
  assert.equal(refused.code, 1);

  rmSync(filler);
  const served = serve();
  t.after(() => served.child.kill());
  const [link, url] = await until(() => /(http\S+)\/#deck-token=\S+/.exec(served.output));
  const workspace = workspaceOf({ url, link });
  const pause = async (paused) => (await workspace.asDeck('POST', '/api/pause', { paused })).status;
  fill();
  // It looks at the disk at most once a second, so a later failure may be the one that it explains.
  const fails = async () => Math.max(await pause(true), await pause(false)) >= 500;
  await until(async () => (await fails()) && /cannot save changes, because the disk is full/.test(served.output), {
    describe: () => served.output,
  });
  await untilUp(url);

  const [workerd] = descendants(served.child.pid);
  process.kill(workerd.pid, 'SIGKILL');
  await until(() => served.output.includes('starting again'));
  rmSync(filler);
  await until(async () => (await pause(true)) === 200);
  assert.equal((await workspace.state()).paused, true);
});

test('the station starts a gateway that nothing serves', async (t) => {
  const station = createWorkstation();
  const port = await freePort();
  const first = await station.serve(t, ['--port', `${port}`], { env: { ...PACKAGE, SLOPDECK_TRANSPORT: 'socket' } });
  const { url } = first;
  t.after(() => station.run(['uninstall']).then(() => station.run(['serve', '--stop'])));
  await station.ok(['install', '--yes']);
  const { command } = hooksIn(station.plugin()).find(({ event }) => event === 'UserPromptSubmit');
  const prompt = () => station.ok(['-c', command], { bin: 'sh', input: JSON.stringify(payload('UserPromptSubmit')) });
  const workspace = station.workspace();
  await first.stop();

  await t.test('with its last options, and the turn that needed it is shown', async () => {
    assert.equal(await prompt(), '');
    await untilUp(url);
    assert.equal((await health(url)).transport, 'socket');
    await workspace.untilState(({ running }) => running === 1);
  });

  await t.test('and again after a kill, which leaves no workerd', async () => {
    const before = inBackground(station);
    assert.equal(before.length, 2);
    process.kill(before[0].pid, 'SIGKILL');
    await until(() => !before.some(isAlive));
    await untilUp(url);
  });

  await t.test('`serve` in a terminal takes over from it, with new options', async (t) => {
    const before = inBackground(station);
    const served = await station.serve(t, ['--port', `${port}`]);
    await until(() => !before.some(isAlive));
    assert.deepEqual([served.link, (await health(url)).transport], [first.link, 'sse']);
    await station.ok(['serve', '--stop']);
    assert.equal((await served.ended).code, 0);
  });

  await t.test('after `serve --stop` it stays stopped, until the next `serve`', async () => {
    // This is what the station and the keypad run.
    await station.ok(['gateway', join(station.configFile, '..'), station.dataFolder]);
    await prompt();
    await until(async () => (await station.status()).station?.link === 'down');
    assert.equal(await health(url), undefined);
    await (await station.serve(t, ['--again'])).stop();
    await prompt();
    await untilUp(url);
  });

  await t.test('`status` says why it cannot be started', async () => {
    const [{ pid }] = inBackground(station);
    const record = join(station.dataFolder, 'gateway/slopdeck-id');
    rmSync(record);
    process.kill(pid);
    await until(async () => /did not start: its state folder is gone/.test((await station.run(['status'])).output));
  });
});

test('`serve --background` returns, and what it started gives way or stops', async (t) => {
  const station = createWorkstation();
  const port = await freePort();
  const start = (...flags) => station.run(['serve', '--background', '--port', `${port}`, ...flags], { env: PACKAGE });
  t.after(() => station.run(['serve', '--stop']));

  const busy = createServer().listen(port, '127.0.0.1');
  await once(busy, 'listening');
  const refused = await start();
  assert.deepEqual([refused.code, /already in use/.test(refused.output)], [1, true]);
  await once(busy.close(), 'close');

  assert.match((await start()).output, /deck-token.*serve --stop/s);
  assert.equal(await health(`http://127.0.0.2:${port}`), undefined);
  await start('--lan');
  assert.equal((await health(`http://127.0.0.2:${port}`)).name, 'slopdeck');
  await station.ok(['serve', '--stop']);
  await until(() => inBackground(station).length === 0);

  await start();
  await start('--state', 'another');
  await until(() => inBackground(station).length === 2);
  rmSync(join(station.cwd, 'another'), { recursive: true });
  await until(() => inBackground(station).length === 0, { describe: () => 'it to leave with its state folder' });
});

test('uninstall ends a gateway in the background, and names one that runs in a terminal', async (t) => {
  const station = createWorkstation();
  t.after(() => station.run(['serve', '--stop']));
  await station.ok(['serve', '--background', '--port', '0'], { env: PACKAGE });
  await station.ok(['install', '--yes']);
  assert.match(await station.ok(['uninstall']), /Stopped the gateway on port \d+/);
  await until(() => inBackground(station).length === 0);

  const served = await station.serve(t, ['--again'], { env: PACKAGE });
  await station.ok(['install', '--yes']);
  assert.match(await station.ok(['uninstall']), /still runs in a terminal/);
  await untilUp(served.url);
});

test('workerd is started afresh when the clock is set back, since its timers would stand still', async (t) => {
  const station = createWorkstation();
  const env = { ...PACKAGE, ...faultySystem(), CLOCK_SHIFT: join(station.cwd, 'shift') };
  const served = await station.serve(t, ['--port', '0'], { env });
  const before = descendants(served.child.pid);
  writeFileSync(env.CLOCK_SHIFT, '-3600');
  await until(() => /clock was set back/.test(served.output) && !before.some(isAlive));
  await untilUp(served.url);
  assert.equal((await workspaceOf(served).state()).paused, false);
});

test("a tunnel's address can be given while the gateway runs in a terminal, and its workspace stays", async (t) => {
  const station = createWorkstation();
  t.after(() => station.run(['serve', '--stop']));
  const port = `${await freePort()}`;
  const served = await station.serve(t, ['--port', port], { env: PACKAGE });
  const flags = ['--background', '--port', port, '--public-url', 'https://deck.example'];
  const said = await station.ok(['serve', ...flags], { env: PACKAGE });
  assert.ok(said.includes(served.link.replace(served.url, 'https://deck.example')), said);
  assert.match((await served.ended).output, /taken it over/);
});
