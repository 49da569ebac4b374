// The station as a process: how it starts, what it keeps, what it survives and when it leaves.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { program, scratch } from '../support/paths.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';
import { cardFor, inPhase, openSession } from './agent.mjs';

const gateway = await startGateway();
after(gateway.stop);

/** A workstation with a workspace and a bare deck of its own. */
async function desk(t, make = (workspace) => configure(gateway.url, workspace)) {
  const workspace = await gateway.workspace();
  const deck = await workspace.connect();
  t.after(deck.close);
  return { workspace, deck, station: await make(workspace) };
}

const files = (station, ending) =>
  readdirSync(join(station.dataFolder, 'station'))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(station.dataFolder, 'station', name));
const gone = (station) => until(() => station.stations().length === 0, { timeoutMs: 150_000, everyMs: 500 });

describe('the station', { concurrency: 2 }, () => {
  test('leaves by itself after its last session, and takes its notes along', async (t) => {
    const { workspace, station } = await desk(t);
    assert.equal((await station.status()).station, null, 'status starts none');
    const session = openSession(t, station, 'only');
    await session.prompt();
    await session.finish();
    await inPhase(workspace, 'only', 'done');
    assert.doesNotMatch(readFileSync(files(station, '.json')[0], 'utf8'), /Add a|npm/);
    await session.hook('SessionEnd.prompt_input_exit');
    session.kill();
    await gone(station);
    assert.deepEqual([...files(station, '.json'), ...files(station, '.sock')], []);
    const { active } = await workspace.state();
    assert.deepEqual([active.phase, active.staleAt], ['done', null]);
  });

  test('is one, when twenty hooks race to start it over a stale socket', async (t) => {
    const { workspace, station } = await desk(t);
    await station.hook(payload('SessionEnd.other'));
    await station.kill();
    assert.equal(files(station, '.sock').length, 1);
    await Promise.all(Array.from({ length: 20 }, (_, at) => openSession(t, station, `s${at}`).prompt()));
    await workspace.untilState(({ running }) => running === 20);
    await until(() => station.stations().length === 1);
    const { pid, sessions, link } = (await station.status()).station;
    assert.deepEqual({ pid, sessions, link }, { pid: station.stations()[0], sessions: 20, link: 'socket' });
  });

  test("keeps only the network's settings and the way to git from the session that started it", async (t) => {
    const { station } = await desk(t);
    const env = { ...station.env, MY_SECRET: 'hush', no_proxy: 'example.test' };
    const hook = spawn(program('slopdeck'), ['hook'], {
      cwd: station.cwd,
      env,
      detached: true,
      stdio: Array(4).fill('pipe'),
    });
    hook.stdin.end(JSON.stringify(payload('UserPromptSubmit')));
    for (const stream of hook.stdio.slice(1)) stream.resume();
    // Node says `close` only when no process holds any of those pipes.
    await once(hook, 'close');
    const [pid] = station.stations();
    const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
    assert.deepEqual(variables.toSorted(), [`HOME=${env.HOME}`, `PATH=${env.PATH}`, 'no_proxy=example.test']);
    assert.deepEqual(
      ['cwd', 'fd/0', 'fd/1', 'fd/2'].map((name) => readlinkSync(`/proc/${pid}/${name}`)),
      ['/', '/dev/null', '/dev/null', '/dev/null'],
    );
    const ids = execFileSync('ps', ['-o', 'pgid=,sid=', '-p', `${pid}`], { encoding: 'utf8' });
    assert.deepEqual(ids.trim().split(/\s+/).map(Number), [pid, pid]);
    assert.equal(statSync(join(station.dataFolder, 'station')).mode & 0o077, 0);
  });

  test('is followed, after kill -9, by one that takes the turn up with its true start', async (t) => {
    const { workspace, deck, station } = await desk(t);
    const [asking, quiet] = ['asking', 'quiet'].map((id) => openSession(t, station, id));
    await quiet.prompt();
    await asking.prompt();
    const before = await inPhase(workspace, 'quiet', 'running');
    const held = [asking.ask('plain'), asking.ask('theirs', 'PermissionRequest.Bash.subagent')];
    await Promise.all(['plain', 'theirs'].map((command) => cardFor(deck, station, command)));
    asking.is('waiting');
    await station.kill();
    assert.deepEqual(await Promise.all(held), [null, null]);
    await deck.next('left', ({ why }) => why === 'away');
    await workspace.untilState(({ running, cards }) => running === 0 && cards.length === 0);

    await station.hook(payload('SessionEnd.other', { session_id: 'bystander' }));
    await inPhase(workspace, 'asking', 'waiting');
    assert.ok(Math.abs((await inPhase(workspace, 'quiet', 'running')).startedAt - before.startedAt) < 2000);
    assert.equal(station.sealer.open((await workspace.state()).active.content).project, 'shop');
  });

  test("watches each session in its own account's folder", async (t) => {
    const { workspace, station } = await desk(t);
    const [work, own] = ['work', 'own'].map((id) => openSession(t, station, id, { configDir: scratch(id) }));
    await work.prompt();
    await own.prompt();
    own.is('idle');
    await inPhase(workspace, 'own', 'interrupted');
    await inPhase(workspace, 'work', 'running');
    work.kill();
    await inPhase(workspace, 'work', 'interrupted');
  });

  test('goes by its own clock, whatever the time of day says', async (t) => {
    const { workspace, station } = await desk(t);
    const session = openSession(t, station, 's');
    for (const jump of [-3_600_000, 3_600_000]) {
      await session.prompt();
      await inPhase(workspace, 's', 'running');
      session.is('idle', Date.now() + jump);
      const { startedAt, endedAt } = await inPhase(workspace, 's', 'interrupted');
      assert.ok(startedAt <= endedAt && Math.abs(endedAt - Date.now()) < 600_000);
    }
  });

  test('is one for each container that shares a home folder', async (t) => {
    const { workspace, station } = await desk(t);
    await openSession(t, station, 'outside').prompt();
    const script = 'echo "$1" | CLAUDE_PID=1 "$0" hook; exec sleep 3600';
    const inside = JSON.stringify(payload('UserPromptSubmit', { session_id: 'inside' }));
    const flags = ['--user', '--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
    const container = spawn('unshare', [...flags, 'sh', '-c', script, program('slopdeck'), inside], {
      env: station.env,
      stdio: 'inherit',
    });
    t.after(() => container.kill('SIGKILL'));
    await workspace.untilState(({ running }) => running === 2);
    assert.equal(station.stations().length, 2);
    container.kill('SIGKILL');
    await inPhase(workspace, 'outside', 'running');
    await workspace.untilState(({ running }) => running === 1);
  });

  test('follows the config through a rotation and to another workspace', async (t) => {
    const { workspace, deck, station } = await desk(t, install);
    const session = openSession(t, station, 's');
    await session.prompt();
    const held = session.ask('ls');
    await cardFor(deck, station, 'ls');
    const pids = station.stations();
    assert.equal((await station.run(['rotate', '--yes'])).code, 0);
    assert.equal(await held, null);
    session.is('busy');
    const { hookKey, deckKey } = station.config();
    await inPhase(Object.assign(workspace, { hookKey, deckKey }), 's', 'running');

    const other = await gateway.workspace();
    const env = { SLOPDECK_HOOK_TOKEN: other.hookKey, SLOPDECK_DECK_TOKEN: other.deckKey };
    assert.equal((await station.run(['install', '--yes', '--no-steering'], { env })).code, 0);
    await inPhase(other, 's', 'running');
    await workspace.untilState(({ running }) => running === 0);
    assert.deepEqual(station.stations(), pids);

    assert.equal((await station.run(['uninstall', '--yes'])).code, 0);
    await gone(station);
    assert.ok(!existsSync(join(station.dataFolder, 'station')));
  });

  test('gives way to a newer version and to a replaced program, and a held card lives through both', async (t) => {
    const { workspace, deck, station } = await desk(t, (workspace) => install(workspace, { runsCopy: true }));
    const session = openSession(t, station, 's');
    await session.prompt();
    const held = session.ask('ls');
    const card = await cardFor(deck, station, 'ls');
    const succeeded = async (cause) => {
      const [before, shown] = [station.stations()[0], deck.of('card').length];
      await cause();
      await until(() => station.stations().length === 1 && station.stations()[0] !== before);
      await until(() => deck.of('card').length > shown);
      assert.deepEqual({ ...deck.of('card').at(-1), content: null }, { id: card.id, alert: false, content: null });
    };
    await succeeded(async () => {
      const starter = { version: [99, 0, 0], network: '', trace: null };
      const socket = connect(files(station, '.sock')[0]);
      socket.write(`${JSON.stringify({ starter, request: { fromALaterRelease: true } })}\n`);
      assert.equal(`${await once(socket, 'data')}`, '"again"\n');
    });
    await succeeded(() => {
      const copy = join(station.dataFolder, 'bin/slopdeck');
      copyFileSync(copy, `${copy}.new`);
      renameSync(`${copy}.new`, copy);
    });
    await workspace.answer(card.id, station.sealer.answer(card));
    assert.deepEqual((await held).decision, { behavior: 'allow' });
  });

  test('leaves when its folder is deleted, and lets its held hooks go', async (t) => {
    const { deck, station } = await desk(t);
    const held = openSession(t, station, 's').ask('held');
    await cardFor(deck, station, 'held');
    rmSync(station.dataFolder, { recursive: true, maxRetries: 5 });
    assert.equal(await held, null);
    await gone(station);
    assert.ok(!existsSync(station.dataFolder));
  });

  test('leaves to another when its folder is deleted and at once made again', async (t) => {
    const { workspace, station } = await desk(t);
    const session = openSession(t, station, 's');
    await session.prompt();
    const [first] = station.stations();
    process.kill(first, 'SIGSTOP');
    rmSync(join(station.dataFolder, 'station'), { recursive: true });
    await session.prompt();
    const second = station.stations().find((pid) => pid !== first);
    process.kill(first, 'SIGCONT');
    await until(() => station.stations().length === 1);
    assert.equal((await station.status()).station.pid, second);
    await session.finish();
    await inPhase(workspace, 's', 'done');
  });

  test('may be unable to start: hooks stay silent, a high-risk call asks, and status says why', async (t) => {
    const { station } = await desk(t);
    writeFileSync(join(station.dataFolder, 'station'), 'in the way');
    const gate = (command) =>
      station.hook(payload('PreToolUse.Bash', { tool_input: { command } }), ['--hold', '--high-risk']);
    assert.equal(await station.hook(payload('UserPromptSubmit')), null);
    assert.equal(await station.hook(payload('PermissionRequest.Bash'), ['--hold']), null);
    assert.deepEqual([await gate('ls'), (await gate('rm -rf ~')).permissionDecision], [null, 'ask']);
    const status = await station.status();
    assert.equal(status.station, null);
    assert.match(status.checks.find(({ name }) => name === 'station').detail, /cannot start in .*station/);
  });

  test('may be suspended, and no hook hangs on it', async (t) => {
    const { station } = await desk(t);
    await station.hook(payload('UserPromptSubmit'));
    const [pid] = station.stations();
    process.kill(pid, 'SIGSTOP');
    t.after(() => process.kill(pid, 'SIGKILL'));
    const risky = payload('PreToolUse.Bash', { tool_input: { command: 'rm -rf ~' } });
    const [plain, gated, { checks }] = await Promise.all([
      station.hook(payload('PermissionRequest.Bash'), ['--hold']),
      station.hook(risky, ['--hold', '--high-risk']),
      station.status(),
    ]);
    assert.deepEqual([plain, gated.permissionDecision], [null, 'ask']);
    assert.match(checks.find(({ name }) => name === 'station').detail, /does not answer/);
  });

  test('loses only the connection that sends garbage, 100 MB or nothing, or never reads', async (t) => {
    const { workspace, deck, station } = await desk(t);
    const session = openSession(t, station, 's');
    const held = session.ask('ls');
    const card = await cardFor(deck, station, 'ls');
    const [pids, [path]] = [station.stations(), files(station, '.sock')];
    const line = (request) => `${JSON.stringify({ starter: null, request })}\n`;
    const open = (...bytes) => {
      const socket = connect(path).on('error', () => {});
      t.after(() => socket.destroy());
      for (const part of bytes) socket.write(part);
      return socket;
    };
    const flood = Buffer.alloc(100 << 20, 'x');
    const post = { bridge: 'deaf', session: 'deaf', folder: '/', gauge: null, details: 'x'.repeat(1 << 20) };
    open(line('bridge'), `${JSON.stringify({ post })}\n`);
    const bad = [
      open('\0\xff garbage\n'),
      open(flood),
      open(line({ hook: { at: 2 ** 53, bytes: flood.length, unattended: false } }), flood),
      open(line('bridge'), flood),
      open(),
    ];
    for (let at = 0; at < 40; at += 1) open(line(at % 2 ? 'posts' : { steer: ['deaf', 'x'.repeat(1 << 19)] }));
    await Promise.all(bad.map((socket) => new Promise((resolve) => socket.resume().on('close', resolve))));

    await workspace.answer(card.id, station.sealer.answer(card));
    assert.deepEqual((await held).decision, { behavior: 'allow' });
    await session.finish();
    await inPhase(workspace, 's', 'done');
    assert.deepEqual(station.stations(), pids);
  });

  test('writes a trace when asked, with no content or key', async (t) => {
    const { workspace, deck, station } = await desk(t);
    await openSession(t, station, 'untraced').prompt();
    const log = join(station.dataFolder, 'station.log');
    assert.ok(!existsSync(log));
    writeFileSync(log, 'x'.repeat(600_000));
    const session = openSession(t, station, 'traced', { env: { SLOPDECK_LOG: '1' } });
    await session.prompt();
    const held = session.ask('echo private');
    const card = await cardFor(deck, station, 'echo private');
    await workspace.answer(card.id, station.sealer.answer(card, { action: 'deny', message: 'private' }));
    await held;
    await session.finish();
    await inPhase(workspace, 'traced', 'done');
    const trace = readFileSync(log, 'utf8');
    assert.match(trace, /hook Prompt traced[\s\S]*hook Permission[\s\S]*reply caller[\s\S]*phase traced Some\(Done\)/);
    assert.ok(trace.length < 100_000 && existsSync(`${log}.1`));
    for (const text of [
      'private',
      'shop',
      station.home,
      workspace.hookKey,
      station.sealer.open(card.content).challenge,
    ]) {
      assert.ok(!trace.includes(text), text);
    }
    assert.match((await station.run(['status'])).stdout, /tracing to .*station\.log/);
  });
});
