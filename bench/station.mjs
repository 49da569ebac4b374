// What hooks and the station cost a workstation, and how soon a deck hears. docs/performance.md has the methods.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { promisify } from 'node:util';
import { openSession } from '../tests/station/agent.mjs';
import { createSandbox, directHooks, runHeadless, startTui } from '../tests/support/claude.mjs';
import { MINT_TOKEN } from '../tests/support/gateway.mjs';
import { bash, runUntil, startMockModel } from '../tests/support/mock-model.mjs';
import { program, scratch } from '../tests/support/paths.mjs';
import { payload } from '../tests/support/payloads.mjs';
import { startRecorder, startTls } from '../tests/support/proxy.mjs';
import { until } from '../tests/support/until.mjs';
import { Workspace } from '../tests/support/workspace.mjs';
import { configure, install } from '../tests/support/workstation.mjs';
import { addedTo, atMost, cpuMs, median, megabytes, time } from './lib/measures.mjs';
import { startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */
/** @typedef {ReturnType<typeof configure>} Workstation */

const [CALLS, ROUNDS, HOOKS, SOAK] = [20, 25, 2000, 50_000];
const BATCH = 100;
const ROUND_TRIP_MS = 100;

/** @type {(() => void)[]} */
const cleanups = [];
const context = { after: (/** @type {() => void} */ cleanup) => cleanups.push(cleanup) };

/**
 * @param {Workspace} workspace
 * @param {string} url
 * @returns {Promise<Row>}
 */
async function addedToACall(workspace, url) {
  /** @type {number[]} */
  const asked = [];
  const steps = Array.from({ length: CALLS }, (_, index) => bash(`echo ${index}`));
  const model = await startMockModel({ steps }, { onRequest: () => asked.push(performance.now()) });
  const modelUrl = model.url;
  const bare = createSandbox({ modelUrl });
  const relayed = await install(workspace, { url, modelUrl });
  const idle = await install(workspace, { url, modelUrl });
  const plugin = idle.plugin();
  for (const group of Object.values(plugin.hooks).flat()) group.hooks[0].command = ':';
  writeFileSync(idle.pluginFile(), JSON.stringify(plugin));
  const timeACall = async (/** @type {typeof bare} */ sandbox) => {
    await runHeadless(sandbox, 'play:steps', { args: ['--allowedTools', 'Bash'] });
    const turn = asked.splice(0);
    if (turn.length <= CALLS) throw new Error(`the turn made only ${turn.length} requests`);
    return (Math.max(...turn) - Math.min(...turn)) / CALLS;
  };
  /** @type {number[][]} */
  const [withRelay, without, withIdle] = [[], [], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    withRelay.push(await timeACall(relayed));
    without.push(await timeACall(bare));
    withIdle.push(await timeACall(idle));
  }
  // Direct hooks are so slow that one turn tells.
  const settings = directHooks({ url, hookKey: workspace.hookKey });
  const direct = await timeACall(createSandbox({ modelUrl, settings }));
  model.close();
  const baseline = [
    `a call takes ${median(without).toFixed(1)} ms with no hooks`,
    `hooks that do nothing add ${addedTo(withIdle, without).toFixed(1)} ms`,
    `direct hooks add ${(direct - median(without)).toFixed(0)} ms`,
  ].join('; ');
  return atMost('Added to a tool call, gateway 100 ms away', addedTo(withRelay, without), 4, 'ms', baseline);
}

/**
 * Runs a command many times from a shell, and returns the mean of its CPU time and of its duration.
 * @param {Workstation} station
 * @param {string[]} command
 * @param {object} body
 */
async function repeat(station, command, body) {
  const input = join(station.home, 'payload.json');
  writeFileSync(input, JSON.stringify(body));
  const loop = `for _ in {1..${BATCH}}; do "$@" < "$0"; done; times`;
  const [env, began] = [{ ...station.env, CLAUDE_PID: `${process.pid}` }, performance.now()];
  const { stdout } = await promisify(execFile)('bash', ['-c', loop, input, ...command], { env });
  const children = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  const seconds = children.reduce((sum, [, minutes, rest]) => sum + Number(minutes) * 60 + Number(rest), 0);
  return { cpu: (seconds * 1000) / BATCH, took: (performance.now() - began) / BATCH };
}

/**
 * The same for several commands. They take turns, since the machine's speed drifts.
 * @param {Workstation} station
 * @param {string[][]} commands
 * @param {object} body
 */
async function inTurns(station, commands, body) {
  const turns = HOOKS / BATCH;
  const means = commands.map(() => ({ cpu: 0, took: 0 }));
  for (let turn = 0; turn < turns; turn += 1) {
    for (const [index, command] of commands.entries()) {
      const { cpu, took } = await repeat(station, command, body);
      means[index].cpu += cpu / turns;
      means[index].took += took / turns;
    }
  }
  return means;
}

/**
 * @param {Workstation} station
 * @param {Workstation} gated one that is installed with the gate
 * @param {{ up: string }} recorder
 * @returns {Promise<Row[]>}
 */
async function hooks(station, gated, recorder) {
  const idler = join(scratch('idler'), 'idler');
  execFileSync('rustc', ['-O', '-C', 'strip=debuginfo', '-o', idler, '-'], { input: 'fn main() {}' });
  const [hook, result] = [[program('slopdeck-relay'), 'hook'], payload('PostToolUse.Bash')];
  await station.hook(payload('UserPromptSubmit'));
  const [pid] = station.stations();
  const before = cpuMs(pid);
  const [bare, { cpu }] = await inTurns(station, [[idler], hook], result);
  const share = (cpuMs(pid) - before) / HOOKS;
  await sleep(1000);
  const sent = recorder.up.length;
  const [{ command }] = gated.plugin().hooks.PreToolUse[0].hooks;
  const scripts = [command, 'reply=$(exec "$0")'].map((script) => ['sh', '-c', script, idler]);
  const [gate, shell] = await inTurns(gated, scripts, payload('PreToolUse.Bash'));
  const gateSent = recorder.up.length - sent;

  const edit = payload('PostToolUse.Edit');
  edit.tool_response.originalFile = 'export const rate = 0.19;\n'.repeat(80_000);
  await station.hook(edit);
  await sleep(1000);
  const direct = `a direct hook sends ${(JSON.stringify(edit).length / 1e6).toFixed(1)} MB`;
  return [
    atMost(
      'CPU of one hook, over a Rust program that does nothing',
      cpu / bare.cpu,
      1.3,
      'times',
      `${cpu.toFixed(2)} ms against ${bare.cpu.toFixed(2)} ms`,
    ),
    { measure: "  and the station's share", value: `${share.toFixed(2)} ms` },
    atMost(
      'A routine call passes --gate high, shell included',
      gate.took,
      3,
      'ms',
      `a shell that runs the program that does nothing: ${shell.took.toFixed(2)} ms`,
    ),
    atMost(`  bytes sent for ${HOOKS} of them`, gateSent, 0, 'bytes'),
    atMost('Sent for an edit to a 2 MB file', recorder.up.length - sent - gateSent, 2000, 'bytes', direct),
  ];
}

/**
 * @param {Workspace} workspace
 * @param {Workstation} station
 * @returns {Promise<Row>}
 */
async function hookToCard(workspace, station) {
  let onCard = (/** @type {{ id: string }} */ _card) => {};
  const far = await startRecorder(Number(new URL(workspace.url).port), { delayMs: ROUND_TRIP_MS / 2 });
  const deck = await new Workspace({ ...workspace, url: far.url }).connect({
    onEvent: ({ event, data }) => event === 'card' && onCard(data),
  });
  const samples = [];
  const starts = [];
  for (let count = 0; count < 31; count += 1) {
    const card = new Promise((resolve) => {
      onCard = resolve;
    });
    const began = performance.now();
    const held = station.hook(payload('PermissionRequest.Bash'), ['--hold']);
    starts.push(performance.now() - began);
    const { id } = await card;
    samples.push(performance.now() - began);
    await workspace.answer(id, { action: 'ask' });
    await held;
    await sleep(200);
  }
  for (const part of [deck, far]) part.close();
  const measure = 'Hook to card, both ends 100 ms from the gateway, https';
  const baseline = `${median(starts).toFixed(1)} ms of it pass while Node starts the hook's process`;
  return atMost(measure, median(samples), ROUND_TRIP_MS + 8, 'ms', baseline);
}

/**
 * @param {Workstation} station
 * @returns {Promise<Row[]>}
 */
async function soak(station) {
  const sessions = Array.from({ length: 8 }, (_, at) => openSession(context, station, `session-${at}`));
  for (const session of sessions) await session.prompt();
  const [pid] = station.stations();
  const folder = join(station.dataFolder, 'station');
  const socket = join(folder, readdirSync(folder).find((name) => name.endsWith('.sock')) ?? '');
  /** What a hook's process says, without the minutes that starting 50,000 of them would take. */
  const tell = async (/** @type {string} */ session_id, /** @type {number} */ count) => {
    const turn = { session_id, prompt_id: `turn-${Math.floor(count / 20)}`, tool_input: { command: `echo ${count}` } };
    const body = JSON.stringify(payload(count % 20 === 0 ? 'UserPromptSubmit' : 'PostToolUse.Bash', turn));
    const hook = { at: 2 ** 52, bytes: Buffer.byteLength(body), unattended: false };
    const line = connect(socket);
    line.write(`${JSON.stringify({ starter: null, request: { hook } })}\n${body}`);
    await once(line.resume(), 'close');
  };
  const sizes = [];
  for (let count = 0; count < SOAK / sessions.length; count += 1) {
    await Promise.all(sessions.map(({ id }) => tell(id, count)));
    if ((count + 1) % (SOAK / sessions.length / 5) === 0) sizes.push(megabytes(pid));
  }
  for (const session of sessions) {
    await session.prompt();
    await session.finish();
  }
  await sleep(5000);
  const [before, began] = [cpuMs(pid), performance.now()];
  await sleep(60_000);
  const idle = ((cpuMs(pid) - before) / (performance.now() - began)) * 100;
  return [
    atMost('Station with 8 busy sessions, after 50,000 hooks', sizes[4], 20, 'MB'),
    atMost('  against its size after 10,000', sizes[4] / sizes[0], 1.1, 'times'),
    atMost('Station with 8 open, idle sessions', idle, 0.1, '% of a core'),
  ];
}

/**
 * @param {Workspace} workspace
 * @param {string} url
 * @returns {Promise<Row[]>}
 */
async function noticing(workspace, url) {
  const model = await startMockModel({ ask: [bash(runUntil('never'))] });
  const station = await install(workspace, { url, modelUrl: model.url });
  const [deck, tui] = await Promise.all([
    workspace.connect(),
    startTui(station, { args: ['--permission-mode', 'manual'] }),
  ]);
  const dialog = async () => {
    await tui.submit('play:ask');
    await until(() => deck.state.cards.length === 1);
    await tui.waitFor(/Do you want to proceed/);
    await sleep(1000);
  };
  const stopped = () => deck.state.active.phase === 'interrupted';
  try {
    const [yes, escaped] = [[], []];
    for (let count = 0; count < 5; count += 1) {
      await dialog();
      yes.push(
        await time(
          () => tui.press('Enter'),
          () => deck.state.cards.length === 0,
        ),
      );
      escaped.push(await time(() => tui.press('Escape'), stopped));
    }
    await dialog();
    await sleep(60_000);
    const [pid] = station.stations();
    const [before, began] = [cpuMs(pid), performance.now()];
    await sleep(60_000);
    const waiting = ((cpuMs(pid) - before) / (performance.now() - began)) * 100;
    const killed = await time(() => process.kill(tui.pid, 'SIGKILL'), stopped);
    return [
      atMost('A Yes in the terminal removes the card', median(yes), 500, 'ms'),
      atMost('Esc stops the clock', median(escaped), 500, 'ms'),
      atMost('A killed Claude Code stops the clock', killed, 2000, 'ms'),
      atMost('Station whose session waits at a card', waiting, 0.1, '% of a core'),
    ];
  } finally {
    station.touch('never');
    for (const part of [tui, deck, model]) part.close();
  }
}

/** @returns {Promise<Row[]>} */
export default async function measure() {
  const gateway = await startWorkerd('worker');
  const far = await startRecorder(Number(new URL(gateway.url).port), { delayMs: ROUND_TRIP_MS / 2 });
  const tls = await startTls(far.port);
  const roots = join(scratch('roots'), 'roots.pem');
  writeFileSync(roots, [...rootCertificates, readFileSync(tls.certificate)].join('\n'));
  const mint = async () => new Workspace(await gateway.mint(MINT_TOKEN));
  const overHttps = (/** @type {Workspace} */ workspace) => {
    const station = configure(tls.url, workspace);
    Object.assign(station.env, { SSL_CERT_FILE: roots, SSL_CERT_DIR: '/etc/ssl/certs' });
    return station;
  };
  try {
    const workspace = await mint();
    const station = overHttps(workspace);
    return [
      atMost('The command on disk', statSync(program('slopdeck')).size / 1e6, 8, 'MB'),
      { measure: 'The relay on disk', value: `${(statSync(program('slopdeck-relay')).size / 1e6).toFixed(2)} MB` },
      ...(await hooks(station, await install(workspace, { url: far.url, flags: ['--gate', 'high'] }), far)),
      await hookToCard(workspace, station),
      await addedToACall(await mint(), far.url),
      ...(await noticing(await mint(), far.url)),
      ...(await soak(overHttps(await mint()))),
    ];
  } finally {
    for (const cleanup of cleanups) cleanup();
    await Promise.all([far.close(), tls.close(), gateway.stop()]);
  }
}
