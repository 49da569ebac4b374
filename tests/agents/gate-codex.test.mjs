// The gate in the real Codex, with full access and no approvals.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { NO_CARD, openConsole } from '../support/console.mjs';
import { until } from '../support/until.mjs';
import * as codex from './codex.mjs';
import { useDesk } from './desk.mjs';
import { GATE, MCP_SERVER, precious, promiseCases, ruleCases } from './gate-cases.mjs';

const agent = {
  ...codex,
  name: 'Codex',
  unasked: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  mcp: { tool: 'plain', namespace: 'mcp__my_desk' },
  script: ['exec', '--skip-git-repo-check'],
};

function useCodex(daemon, env) {
  const [command, ...args] = MCP_SERVER.map((word) => JSON.stringify(word));
  const config = `mcp_servers.my_desk = { command = ${command}, args = [${args}] }`;
  async function start(station, modelUrl) {
    desk.sandbox = codex.setUp(station, modelUrl, { access: 'danger-full-access', config });
    await codex.trustHooks(desk.sandbox);
    return codex.start({ ...desk.sandbox, env: { ...desk.sandbox.env, ...env } }, { daemon });
  }
  const desk = useDesk('codex', start, GATE);
  promiseCases(desk, agent);
  return desk;
}

describe('Codex with a daemon that an ungated terminal has started', () => {
  const desk = useCodex(true, { SLOPDECK_GATE: 'off' });

  test('`slopdeck console` counts as a deck', async (t) => {
    desk.deck.close();
    await desk.untilState(({ decks }) => decks === 0);
    const terminal = await openConsole(t, desk.station);
    await desk.untilState(({ decks }) => decks === 1);
    await desk.play(agent.unasked(precious(desk.station, 'console.md')));
    await terminal.waitFor(/rm console\.md[\s\S]*No terminal will ask|No terminal will ask[\s\S]*rm console\.md/);
    await terminal.pressUntil(['d'], NO_CARD);
    await until(() => /denied this/.test(desk.lastResult()));
    await until(async () => (await desk.workspace.state()).running === 0);
    assert.ok(desk.station.has('console.md'));
  });
});

describe('Codex without its daemon', () => ruleCases(useCodex(false), agent));
