// `slopdeck canary --agent`, with the real Codex and both real OpenCodes.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { agentBin } from '../../scripts/lib/test-tools.mjs';
import { scratch } from '../support/paths.mjs';
import { processes } from '../support/processes.mjs';
import { until } from '../support/until.mjs';
import { configure, nowhere } from '../support/workstation.mjs';

const station = configure(nowhere);
const canary = (agent, folder, ...flags) =>
  station.run(['canary', '--agent', agent, '--json', ...flags], { env: { PATH: `${folder}:/usr/bin:/bin` } });

for (const name of ['codex', 'opencode', 'opencode2']) {
  test(`${name} passes, and nothing is left behind`, async () => {
    const files = () => readdirSync(station.home, { recursive: true }).sort();
    const before = files();
    const { code, output, stdout } = await canary(name.replace('2', ''), dirname(agentBin(name)), '--timeout', '120');
    assert.equal(code, 0, output);
    const checks = JSON.parse(stdout).checks.map((check) => check.name);
    assert.deepEqual(checks, ['allow', 'deny', 'question', 'gate']);
    assert.deepEqual(files(), before);
    await until(() => !processes().some(({ command }) => command.includes(station.env.TMPDIR)));
  });
}

test('an OpenCode that loads no plugin fails', async () => {
  const folder = scratch('path');
  const script = `#!/bin/sh\nrm -rf "$HOME/.config/opencode/plugins"\nexec "${agentBin('opencode2')}" "$@"\n`;
  writeFileSync(join(folder, 'opencode'), script, { mode: 0o755 });
  const { code, stdout } = await canary('opencode', folder, '--timeout', '4');
  assert.equal(code, 1);
  for (const { error } of JSON.parse(stdout).checks) assert.match(error, /no card came|never called the mock model/);
});
