// What the relay costs a workstation, and how soon it notices what no hook tells.
//
// The gateway is the real one, behind a proxy that makes each round trip 100 ms.
// - Added to a tool call: real `claude -p` turns of 20 Bash calls with no hooks, the relay and direct hooks, taken in
//   turn. A turn is timed from the mock model's first request to its last, and the medians are compared.
// - CPU: user and system time of 100 `slopdeck hook` processes that report a command, as their shell counts it, so
//   with its forks. Over https each also reads all of the system's certificates. Memory is the peak resident size.
// - Bytes: all that goes up, HTTP headers included, for the PostToolUse of a one-word edit to a 2 MB file.
// - Noticing: from the key press or signal in a real Claude Code terminal to the deck's new state, once each.
import { execFile, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { promisify } from 'node:util';
import { startRecorder, startTls } from '../tests/relay/proxy.mjs';
import { bash, configure, install, runUntil } from '../tests/relay/workstation.mjs';
import { createSandbox, directHooks, runHeadless, startTui } from '../tests/support/claude.mjs';
import { startGateway } from '../tests/support/gateway.mjs';
import { startMockModel } from '../tests/support/mock-model.mjs';
import { program } from '../tests/support/paths.mjs';
import { payload } from '../tests/support/payloads.mjs';
import { until } from '../tests/support/until.mjs';

/** @typedef {{ measure: string, value: string, baseline?: string, target?: string, met?: boolean }} Row */
/** @typedef {import('../tests/support/workspace.mjs').Workspace} Workspace */

const CALLS = 20;
const ROUNDS = 7;
const HOOKS = 100;

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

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
  const stations = [
    createSandbox({ modelUrl }),
    await install(workspace, { url, modelUrl }),
    createSandbox({ modelUrl, settings: directHooks({ url, hookKey: workspace.hookKey }) }),
  ];
  /** @type {number[][]} */
  const times = [[], [], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    // Direct hooks are so slow that one turn tells.
    for (const [index, station] of stations.slice(0, round === 1 ? 3 : 2).entries()) {
      await runHeadless(station, 'play:steps', { args: ['--allowedTools', 'Bash'] });
      const turn = asked.splice(0);
      if (turn.length <= CALLS) throw new Error(`the turn made only ${turn.length} requests`);
      times[index].push((Math.max(...turn) - Math.min(...turn)) / CALLS);
    }
  }
  model.close();
  const [bare, relay, direct] = times.map(median);
  return {
    measure: 'Added to a tool call by the relay, gateway 100 ms away',
    value: `${(relay - bare).toFixed(1)} ms`,
    baseline: `a call takes ${bare.toFixed(1)} ms with no hooks; direct hooks add ${(direct - bare).toFixed(0)} ms`,
    target: 'at most 10 ms',
    met: relay - bare <= 10,
  };
}

/**
 * @param {Workspace} workspace
 * @param {string} url
 * @param {string} [certificate]
 */
async function oneHook(workspace, url, certificate) {
  const station = configure(url, workspace);
  const [input, roots] = [join(station.home, 'payload.json'), join(station.home, 'roots.pem')];
  writeFileSync(input, JSON.stringify(payload('PostToolUse.Bash')));
  writeFileSync(roots, [...rootCertificates, certificate ? readFileSync(certificate) : ''].join('\n'));
  const own = { CLAUDE_PID: `${process.pid}`, SSL_CERT_FILE: roots, SSL_CERT_DIR: '/etc/ssl/certs' };
  const env = { ...station.env, ...own };

  const loop = `for _ in {1..${HOOKS}}; do "$0" hook < "$1"; done; times`;
  const { stdout } = await promisify(execFile)('bash', ['-c', loop, program('slopdeck'), input], { env });
  const children = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  const seconds = children.reduce((sum, [, minutes, rest]) => sum + Number(minutes) * 60 + Number(rest), 0);

  const child = spawn(program('slopdeck'), ['hook'], { env });
  child.stdin.end(readFileSync(input));
  let kilobytes = 0;
  while (child.exitCode === null) {
    kilobytes = Math.max(
      kilobytes,
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? 0),
    );
    await sleep(1);
  }
  await station.hook(payload('SessionEnd.other'), [], own);
  if (station.lastError()) throw new Error(station.lastError());
  return { cpu: (seconds * 1000) / HOOKS, megabytes: kilobytes / 1024 };
}

/**
 * @param {Workspace} workspace
 * @param {{ url: string, up: string }} recorder
 * @returns {Promise<Row>}
 */
async function bigEdit(workspace, recorder) {
  const edit = payload('PostToolUse.Edit');
  edit.tool_response.originalFile = 'export const rate = 0.19;\n'.repeat(80_000);
  const before = recorder.up.length;
  await configure(recorder.url, workspace).hook(edit);
  const bytes = recorder.up.length - before;
  return {
    measure: 'Sent for an edit to a 2 MB file',
    value: `${bytes} bytes`,
    baseline: `a direct hook sends ${(JSON.stringify(edit).length / 1e6).toFixed(1)} MB`,
    target: 'under 2 KB',
    met: bytes > 0 && bytes < 2000,
  };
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
  /** @type {(measure: string, act: () => void, noticed: () => boolean) => Promise<Row>} */
  const time = async (measure, act, noticed) => {
    const began = performance.now();
    act();
    await until(noticed, { everyMs: 5 });
    const took = performance.now() - began;
    return { measure, value: `${took.toFixed(0)} ms`, target: 'within 2 s', met: took <= 2000 };
  };
  const stopped = () => deck.state.active.phase === 'interrupted';
  try {
    await dialog();
    const yes = await time(
      'A Yes in the terminal removes the card',
      () => tui.press('Enter'),
      () => deck.state.cards.length === 0,
    );
    const escaped = await time('Esc stops the clock', () => tui.press('Escape'), stopped);
    await dialog();
    return [
      yes,
      escaped,
      await time('A killed Claude Code stops the clock', () => process.kill(tui.pid, 'SIGKILL'), stopped),
    ];
  } finally {
    station.touch('never');
    for (const part of [tui, deck, model]) part.close();
  }
}

/** @returns {Promise<Row[]>} */
export default async function relay() {
  const gateway = await startGateway();
  const [far, tls] = await Promise.all([startRecorder(gateway.port, { delayMs: 50 }), startTls(gateway.port)]);
  try {
    const workspace = await gateway.workspace();
    const added = await addedToACall(workspace, far.url);
    const plain = await oneHook(workspace, gateway.url);
    const secure = await oneHook(workspace, tls.url, tls.certificate);
    /** @param {{ cpu: number, megabytes: number }} cost */
    const spelled = ({ cpu, megabytes }) => `${cpu.toFixed(1)} ms of CPU, ${megabytes.toFixed(1)} MB`;
    const met = plain.cpu <= 5 && plain.megabytes <= 15;
    return [
      added,
      { measure: 'One `slopdeck hook` over http', value: spelled(plain), target: 'at most 5 ms and 15 MB', met },
      { measure: 'One `slopdeck hook` over https', value: spelled(secure) },
      await bigEdit(workspace, far),
      ...(await noticing(await gateway.workspace(), far.url)),
    ];
  } finally {
    await Promise.all([far.close(), tls.close(), gateway.stop()]);
  }
}
