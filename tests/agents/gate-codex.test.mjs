// The gate in the real Codex, with full access and no approvals.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { run, write } from '../support/claude.mjs';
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

describe('Codex without its daemon', () => {
  const desk = useCodex(false);
  ruleCases(desk, agent);

  test("a refusal holds although the shell's start-up file prints something", async () => {
    const BASH_ENV = join(desk.station.home, 'greeting.sh');
    write(BASH_ENV, 'echo Good morning');
    desk.scripts.greeted = [agent.unasked(precious(desk.station, 'greeted.md'))];
    const held = run({ ...desk.sandbox, env: { ...desk.sandbox.env, BASH_ENV } }, [...agent.script, 'play:greeted']);
    await (await desk.card()).answer({ action: 'deny', message: '{Keep it}' });
    await held;
    assert.ok(desk.station.has('greeted.md'));
    assert.match(desk.lastResult(), /Keep it/);
  });
});
