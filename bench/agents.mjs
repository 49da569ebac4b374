// What following Codex and OpenCode costs them, and how soon a deck hears. docs/performance.md has the methods.
import { setTimeout as sleep } from 'node:timers/promises';
import * as codex from '../tests/agents/codex.mjs';
import { startMockModel } from '../tests/agents/mock-model.mjs';
import * as opencode from '../tests/agents/opencode.mjs';
import * as opencode2 from '../tests/agents/opencode2.mjs';
import { MINT_TOKEN } from '../tests/support/gateway.mjs';
import { startRecorder } from '../tests/support/proxy.mjs';
import { until } from '../tests/support/until.mjs';
import { Workspace } from '../tests/support/workspace.mjs';
import { createWorkstation, install } from '../tests/support/workstation.mjs';
import { addedTo, atMost, median, megabytes, time } from './lib/measures.mjs';
import { startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */
/** @typedef {ReturnType<typeof createWorkstation>} Workstation */
/** @typedef {Awaited<ReturnType<typeof codex.start>>} Terminal */
/**
 * @typedef {object} Agent
 * @property {string} name
 * @property {string} id
 * @property {(command: string) => object} call
 * @property {(station: Workstation, modelUrl: string) => Promise<Terminal>} start
 * @property {number} escapes How many presses of Esc interrupt a turn.
 * @property {boolean} diesWithItsTerminal
 */

const [CALLS, ROUNDS] = [20, 15];

/** @type {(daemon: boolean) => Agent} */
const codexAgent = (daemon) => ({
  name: `Codex ${daemon ? 'with' : 'without'} its daemon`,
  id: 'codex',
  call: (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } }),
  async start(station, modelUrl) {
    const sandbox = codex.setUp(station, modelUrl, { access: 'danger-full-access' });
    await codex.trustHooks(sandbox);
    return codex.start(sandbox, { daemon });
  },
  escapes: 1,
  diesWithItsTerminal: !daemon,
});

/** @type {Agent[]} */
const AGENTS = [
  codexAgent(true),
  codexAgent(false),
  {
    name: 'OpenCode 1',
    id: 'opencode',
    call: opencode.run,
    start: (station, modelUrl) => opencode.start(opencode.setUp(station, modelUrl, { permission: { bash: 'allow' } })),
    escapes: 2,
    diesWithItsTerminal: true,
  },
  {
    name: 'OpenCode 2',
    id: 'opencode',
    call: opencode2.run,
    async start(station, modelUrl) {
      const tui = await opencode2.start(await opencode2.setUp(station, modelUrl, { permission: { bash: 'allow' } }));
      return { ...tui, close: () => void [tui.close(), opencode2.stopService(station)] };
    },
    escapes: 2,
    diesWithItsTerminal: false,
  },
];

/**
 * @param {Agent} agent
 * @param {Workspace} workspace
 * @param {string} url
 * @returns {Promise<Row[]>}
 */
async function measureAgent(agent, workspace, url) {
  /** @type {number[]} */
  const asked = [];
  const scripts = {
    steps: Array.from({ length: CALLS }, (_, index) => agent.call(`echo ${index}`)),
    think: [{ text: 'Too late.', delayMs: 600_000 }],
  };
  const model = await startMockModel(scripts, { onRequest: () => asked.push(performance.now()) });
  const station = await install(workspace, { url, flags: ['--agent', agent.id, '--gate', 'high'] });
  const [bare, connected] = [await agent.start(createWorkstation(), model.url), await agent.start(station, model.url)];
  const deck = await workspace.connect();
  const shows = (/** @type {string} */ phase) => () => deck.state.active?.phase === phase;
  const think = async () => {
    await connected.submit('play:think');
    await until(shows('running'));
    await sleep(1000);
  };
  try {
    /** @type {number[][]} */
    const [without, beside, finishes] = [[], [], []];
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const tui of round % 2 === 0 ? [bare, connected] : [connected, bare]) {
        await tui.submit('play:steps');
        await until(() => asked.length > CALLS, { everyMs: 5, describe: tui.screen });
        const turn = asked.splice(0);
        (tui === bare ? without : beside).push((turn[CALLS] - turn[0]) / CALLS);
        if (tui === connected) finishes.push(await time(() => {}, shows('done')));
        await sleep(500);
      }
    }
    const baseline = `a call takes ${median(without).toFixed(1)} ms without slopdeck`;
    await think();
    for (let press = 1; press < agent.escapes; press += 1) await sleep(500, connected.press('Escape'));
    const rows = [
      atMost(`${agent.name}: added to a routine call, gate on`, addedTo(beside, without), 10, 'ms', baseline),
      atMost('  a finish shows', median(finishes), 2000, 'ms'),
      atMost('  Esc shows', await time(() => connected.press('Escape'), shows('interrupted')), 2000, 'ms'),
      atMost('  the station afterwards', megabytes(station.stations()[0]), 20, 'MB'),
    ];
    if (!agent.diesWithItsTerminal) return rows;
    await think();
    const kill = () => process.kill(connected.pid, 'SIGKILL');
    return [...rows, atMost('  a killed client shows', await time(kill, () => deck.state.running === 0), 2000, 'ms')];
  } finally {
    for (const part of [bare, connected, deck, model]) part.close();
  }
}

/** @returns {Promise<Row[]>} */
export default async function measure() {
  const gateway = await startWorkerd('worker');
  const far = await startRecorder(Number(new URL(gateway.url).port), { delayMs: 50 });
  try {
    const rows = [];
    for (const agent of AGENTS) {
      rows.push(...(await measureAgent(agent, new Workspace(await gateway.mint(MINT_TOKEN)), far.url)));
    }
    return rows;
  } finally {
    await Promise.all([far.close(), gateway.stop()]);
  }
}
