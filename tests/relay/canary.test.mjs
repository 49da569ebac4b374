// `slopdeck canary`, with the real Claude Code and with ones that are broken.
import assert from 'node:assert/strict';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { claudeBin, scratch } from '../support/paths.mjs';
import { configure, nowhere } from '../support/workstation.mjs';

const station = configure(nowhere);

function script(text) {
  const path = join(scratch('claude'), 'claude');
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return path;
}

test("the Claude Code on the PATH passes, and the user's home is left alone", async () => {
  const folder = scratch('path');
  symlinkSync(claudeBin, join(folder, 'claude'));
  const files = () => readdirSync(station.home, { recursive: true }).sort();
  const before = files();
  const { code, stdout, stderr } = await station.run(['canary'], { env: { PATH: `${folder}:/usr/bin:/bin` } });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /Claude Code \d+\.\d+[\s\S]*✓ +allow[\s\S]*✓ +deny[\s\S]*✓ +question/);
  assert.deepEqual(files(), before);
});

test('one that runs no hooks fails each check', async () => {
  const deaf = script(`head -n 1 | "${claudeBin}" "$@" --settings '{"disableAllHooks":true}'`);
  const { code, stdout } = await station.run(['canary', '--json', '--claude', deaf]);
  assert.equal(code, 1);
  const { ok, checks } = JSON.parse(stdout);
  assert.deepEqual([ok, checks.length], [false, 3]);
  for (const { error } of checks) assert.match(error, /no card came/);
});

test('one that hangs is given up', async () => {
  const stuck = script('[ "$1" = --version ] && echo 9.9.9 || exec sleep 600');
  const { code, stderr } = await station.run(['canary', '--timeout', '2', '--claude', stuck]);
  assert.equal(code, 1);
  assert.match(stderr, /never called the mock model \(it was still running after 2 s\)/);
});

test('a missing one is named', async () => {
  const { code, stderr } = await station.run(['canary'], { env: { PATH: scratch('empty') } });
  assert.equal(code, 1);
  assert.match(stderr, /no `claude` on the PATH/);
});
