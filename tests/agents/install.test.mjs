// Connecting and disconnecting Codex and OpenCode, and what happens when they or we are not as expected.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { CLAUDE_VERSION } from '../../scripts/lib/test-tools.mjs';
import { runHeadless, write } from '../support/claude.mjs';
import { hooksIn } from '../support/files.mjs';
import { startGateway } from '../support/gateway.mjs';
import { scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation, nowhere, OPTIONS } from '../support/workstation.mjs';
import * as codex from './codex.mjs';

const gateway = await startGateway();
after(() => gateway.stop());

const BOTH = ['--agent', 'codex', '--agent', 'opencode'];
const THEIRS = '{\r\n\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]\r\n\t}\r\n}';

async function machine(options) {
  const workspace = await gateway.workspace();
  const station = createWorkstation({
    env: { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey },
    ...options,
  });
  const [hooks, plugin] = ['.codex/hooks.json', '.config/opencode/plugins/slopdeck.js'].map((file) =>
    join(station.home, file),
  );
  const install = (...flags) => station.ok(['install', '--yes', '--gateway', gateway.url, ...flags]);
  return { station, workspace, hooks, plugin, install };
}

test('--yes alone connects neither, and --agent leaves Claude Code alone', async () => {
  const { station, hooks, plugin, install } = await machine();
  for (const file of [hooks, plugin]) mkdirSync(dirname(file), { recursive: true });
  assert.doesNotMatch(await install(), /Codex|OpenCode/);
  assert.doesNotMatch(await station.ok(['status']), /codex|opencode/i);
  assert.deepEqual([hooks, plugin].map(existsSync), [false, false]);

  const other = await machine();
  await other.install('--agent', 'opencode');
  assert.deepEqual([other.plugin, other.station.pluginFile()].map(existsSync), [true, false]);
  const { ok, checks } = await other.station.status();
  assert.deepEqual([ok, checks.filter(({ name }) => /claude|hooks|steering/.test(name))], [true, []]);
});

test("others' hooks and plugins stay, repair puts ours back, and uninstall restores every byte", async () => {
  const { station, hooks, plugin, install } = await machine();
  write(hooks, THEIRS);
  write(join(dirname(plugin), 'theirs.js'), '');
  assert.match(
    await install('--agent', 'claude', ...BOTH, '--gate', 'high'),
    /gate is on for Codex: high-risk calls[\s\S]*gate is on for OpenCode: high-risk calls/,
  );
  const written = [hooks, plugin].map((file) => readFileSync(file, 'utf8'));
  assert.equal(hooksIn(JSON.parse(written[0])).find(({ event }) => event === 'Stop').command, 'true');

  write(hooks, THEIRS);
  appendFileSync(plugin, '// changed');
  const status = await station.status();
  for (const name of ['codex', 'opencode']) assert.match(status.check(name).fix, /repair$/);
  await station.ok(['repair']);
  assert.deepEqual(
    [hooks, plugin].map((file) => readFileSync(file, 'utf8')),
    written,
  );

  await station.ok(['uninstall', '--agent', 'claude', '--agent', 'codex']);
  assert.deepEqual(
    [readFileSync(hooks, 'utf8'), ...[station.pluginFile(), plugin, station.copy].map(existsSync)],
    [THEIRS, false, true, true],
  );
  await station.ok(['uninstall']);
  assert.deepEqual([readdirSync(dirname(plugin)), existsSync(station.copy)], [['theirs.js'], false]);
});

test('a file that cannot take the install stops it before anything is written', async () => {
  const { station, hooks, plugin } = await machine();
  const refuses = (why, ...flags) => station.refuses(['install', '--yes', '--gateway', gateway.url, ...flags], why);
  write(hooks, '{"hooks": {,}}');
  write(plugin, '// Mine.');
  await refuses(/hooks\.json is malformed.*line 1/, '--agent', 'claude', '--agent', 'codex');
  await refuses(/slopdeck\.js is not slopdeck's plugin/, '--agent', 'opencode');
  await refuses(/for Claude Code only/, '--agent', 'codex', '--direct');
});

test('trust is left to the person, `status` asks Codex about it, and an upgrade keeps it', async (t) => {
  const { station, install } = await machine();
  const sandbox = codex.setUp(station, nowhere);
  const env = { ...sandbox.env, PATH: `${dirname(sandbox.bin)}:${sandbox.env.PATH}` };
  const config = () => readFileSync(join(sandbox.configDir, 'config.toml'), 'utf8');
  const before = config();
  assert.match(await install('--agent', 'codex'), /only once you trust it/);
  assert.equal(config(), before);
  const check = async () => (await station.status({ env })).check('codex');
  assert.match((await check()).detail, /untrusted/);

  const tui = await codex.start(sandbox, { daemon: false, ready: /Hooks need review/ });
  t.after(tui.close);
  await tui.pressUntil('Down', () => /› 2\. Trust all/.test(tui.screen()));
  await tui.pressUntil('Enter', () => / default · /.test(tui.screen()));
  await until(() => config().includes('trusted_hash'));
  assert.doesNotMatch(tui.screen(), /warning/);
  appendFileSync(station.copy, 'an older build');
  await station.ok(['repair']);
  assert.match((await check()).detail, /^not yet heard from Codex \d/);

  assert.match(await station.ok(['gate', 'on']), /Codex is not gated until you trust the gate's hook/);
  assert.match((await check()).detail, /gate's hook is untrusted/);
  assert.match((await station.run(['gate'], { env })).output, /gate's hook is untrusted[\s\S]*gate is not working/);
  await codex.trustHooks(sandbox);
  for (const gate of ['off', 'high,WebFetch']) {
    await station.ok(['gate', gate]);
    assert.match((await check()).detail, /^not yet heard/, 'trust lasts through a change of the gate');
  }
});

test('`status` says "connected" only of a version that has run our code', async () => {
  const { station, install } = await machine({ runsCopy: true });
  await install('--agent', 'claude', '--agent', 'opencode');
  const bin = scratch('bin');
  async function says(name, version) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho '${version}'\n`, { mode: 0o755 });
    const { level, detail } = (await station.status({ env: { PATH: `${bin}:/usr/bin:/bin` } })).check(name);
    return `${level}: ${detail}`;
  }
  assert.equal(await says('opencode', 'opencode v2.2.5'), 'warn: not yet heard from OpenCode 2.2.5');
  const loaded = { type: 'slopdeck.loaded', properties: { version: '2.2.5' } };
  await station.hook(`${JSON.stringify(loaded)}\n`, ['--agent', 'opencode', `${process.pid}`]);
  assert.equal(await says('opencode', 'opencode v2.2.5'), 'ok: connected: heard from OpenCode 2.2.5');
  assert.match(await says('opencode', 'opencode v3.0.0'), /^warn: not yet heard from OpenCode 3.0.0, which is newer/);

  assert.match(await says('claude', `${CLAUDE_VERSION} (Claude Code)`), /^warn: not yet heard/);
  await runHeadless(station, 'Hello', { timeoutMs: 5000 });
  assert.match(await says('claude', `${CLAUDE_VERSION} (Claude Code)`), /^ok: connected/);
  assert.match(await says('claude', '9.0.0 (Claude Code)'), /^warn: not yet heard .* newer than any/);
});

test("Claude Code's gate covers the others, also after an upgrade or a lost config, and `gate off` ends it", async () => {
  const { station, hooks, install } = await machine();
  await install('--agent', 'codex');
  await install('--gate', 'high');
  const gate = () => hooksIn(JSON.parse(readFileSync(hooks, 'utf8'))).find(({ command }) => /--gate/.test(command));
  const { command } = gate();
  const SHELLS = ['sh', 'bash', 'zsh', 'fish'];
  const call = { ...CALL, hook_event_name: 'PreToolUse', tool_input: { command: 'git push --force' } };
  async function decide(input = JSON.stringify(call), shell = 'sh') {
    const { code, stdout, stderr } = await station.run(['-c', command], { bin: shell, input });
    if (code === 0) return ['', '{}'].includes(stdout) ? 'runs' : `prints ${stdout}`;
    // Codex takes any other code, or this one with no reason, for a hook that has failed.
    return code === 2 && /slopdeck/.test(stderr) ? 'deny' : `fails with ${code}`;
  }
  const { agents, ...config } = JSON.parse(readFileSync(station.configFile, 'utf8'));
  write(station.configFile, { ...config, agents: agents.map(({ gate: _, ...asReleased }) => asReleased) });
  const routine = JSON.stringify({ ...call, tool_input: { command: 'ls' } });
  for (const shell of SHELLS) {
    assert.equal(await decide(undefined, shell), 'deny', shell);
    assert.equal(await decide(routine, shell), 'runs', shell);
  }
  for (const input of ['', '7', '{"tool_name":', `"${'x'.repeat(9 << 20)}"`]) assert.equal(await decide(input), 'deny');

  rmSync(station.configFile);
  assert.equal(await decide(), 'deny');
  await install();
  assert.match(await station.run(['gate']).then(({ stdout }) => stdout), /gate is on for Codex/);
  for (const damage of ['', '#!/bin/sh\nkill -SEGV $$\n', '#!/bin/sh\necho {}; exit 1\n', null]) {
    rmSync(station.relay);
    if (damage !== null) writeFileSync(station.relay, damage, { mode: 0o755 });
    for (const shell of SHELLS) assert.equal(await decide(routine, shell), 'deny', `${shell} with ${damage}`);
  }

  await station.ok(['gate', 'off']);
  assert.deepEqual([gate(), await decide()], [undefined, 'runs']);
  await station.ok(['gate', 'on']);
  await station.ok(['uninstall', '--agent', 'codex']);
  assert.equal(await decide(), 'runs', 'an open session keeps the hook');
  await station.ok(['uninstall']);
  assert.equal(await decide(), 'runs');
});

test('the guided install offers the agents that it finds', async (t) => {
  const { station, hooks, plugin } = await machine();
  mkdirSync(dirname(plugin), { recursive: true });
  const terminal = await station.terminal(t, ['install', '--gateway', gateway.url], /Where will the screen be/);
  await terminal.accept(/Where will the screen be/, ...OPTIONS, /OpenCode is on this computer too/);
  await terminal.waitFor(/Waiting for the deck/);
  assert.deepEqual([hooks, plugin, station.pluginFile()].map(existsSync), [false, true, true]);
});

const CALL = { session_id: 's', turn_id: 't', cwd: '/code/shop', tool_name: 'Bash', tool_input: { command: 'ls' } };

test("Codex's hook prints nothing for what it does not know, or once the program is gone", async () => {
  const { station, workspace, hooks, install } = await machine();
  await install('--agent', 'codex');
  const deck = await workspace.connect();
  const [{ command }] = hooksIn(JSON.parse(readFileSync(hooks, 'utf8')));
  const hook = (body) => station.ok(['-c', command], { bin: 'sh', input: JSON.stringify(body) });
  const asks = { ...CALL, hook_event_name: 'PermissionRequest' };
  for (const body of [
    7,
    { ...asks, session_id: 7 },
    { ...CALL, hook_event_name: 'PreTeleport' },
    { ...CALL, hook_event_name: 'PreToolUse', tool_input: { command: 'rm -rf ~' } },
    { ...asks, tool_input: { argv: ['ls'] } },
    { ...asks, tool_name: 'teleport' },
    { ...asks, tool_name: 'apply_patch' },
  ]) {
    assert.equal(await hook(body), '');
  }
  await workspace.untilState(({ active }) => active?.phase === 'waiting');
  assert.deepEqual(deck.of('card'), []);
  assert.match((await station.status()).check('codex').detail, /Codex has changed: a hook's payload/);
  deck.close();
  rmSync(station.copy);
  assert.equal(await hook(asks), '');
});

test('a daemon whose interface has changed leaves status only, and `status` says why', async (t) => {
  const { station, workspace, install } = await machine({ oneFolder: true, runsCopy: true });
  await install('--agent', 'codex');
  // This process stands in for the daemon, which is the parent of its hooks.
  write(join(station.home, '.codex/app-server-daemon/daemon.pid'), { pid: process.pid });
  mkdirSync(join(station.home, '.codex/app-server-control'));
  const server = createServer().listen(join(station.home, '.codex/app-server-control/app-server-control.sock'));
  t.after(() => server.close());
  await once(server, 'listening');
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (text) => socket.send(JSON.stringify({ id: JSON.parse(text).id, error: { code: -32601 } }))),
  );
  const deck = await workspace.connect();
  t.after(deck.close);
  const hook = (hook_event_name) => station.hook({ ...CALL, hook_event_name }, ['--agent', 'codex']);
  await hook('UserPromptSubmit');
  let detail;
  const status = async () => ({ detail } = (await station.status()).check('codex'));
  await until(async () => (await status()) && /has changed/.test(detail), { describe: () => detail });
  assert.match(detail, /daemon's initialize .* cannot be answered/);

  await hook('UserPromptSubmit');
  assert.equal(await hook('PermissionRequest'), null);
  await workspace.untilState(({ active }) => active?.phase === 'waiting');
  await hook('Stop');
  await workspace.untilState(({ active }) => active.phase === 'done');
  assert.deepEqual(deck.of('card'), []);
});
