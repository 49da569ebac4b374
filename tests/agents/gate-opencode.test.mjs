// The gate in both real OpenCodes.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { FOR_EVER } from './cases.mjs';
import { useDesk } from './desk.mjs';
import { GATE, MCP_SERVER, precious, promiseCases, ruleCases } from './gate-cases.mjs';
import * as opencode1 from './opencode.mjs';
import * as opencode2 from './opencode2.mjs';

const OPTIONS = { mcp: { my_desk: { type: 'local', command: MCP_SERVER } } };

function useOpenCode(opencode, mcp, { permission, args, env }) {
  const agent = { ...opencode, name: 'OpenCode', unasked: opencode.run, mcp, script: ['run', '--auto'] };
  async function start(station, modelUrl) {
    desk.sandbox = await opencode.setUp(station, modelUrl, { ...OPTIONS, permission });
    return opencode.start({ ...desk.sandbox, env: { ...desk.sandbox.env, ...env } }, args);
  }
  const desk = useDesk('opencode', start, GATE);
  promiseCases(desk, agent);

  test('Deny and stop ends the turn', async () => {
    await desk.play(agent.unasked(precious(desk.station, 'stopped.md')), FOR_EVER);
    await (await desk.card()).answer({ action: 'stop' });
    await desk.phase('interrupted');
    assert.ok(desk.station.has('stopped.md'));
  });

  ruleCases(desk, agent);
  return desk;
}

describe('OpenCode 1, which would ask about `rm` itself', () => {
  const permission = { '*': 'allow', bash: { '*': 'allow', 'rm *-allowed.md': 'ask' } };
  useOpenCode(opencode1, { tool: 'my_desk_plain' }, { permission });
});

describe('OpenCode 2 under --auto, with a service that an ungated terminal has started', () => {
  const mcp = { tool: 'execute', input: { code: 'return await tools.my_desk.plain({})' } };
  const options = { permission: { bash: 'ask' }, args: ['--auto'], env: { SLOPDECK_GATE: 'off' } };
  const desk = useOpenCode(opencode2, mcp, options);
  after(() => opencode2.stopService(desk.sandbox));
});
