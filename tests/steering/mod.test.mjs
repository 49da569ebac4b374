// Installing and removing the mod, and what the commands say where it cannot load.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/claude.mjs';
import { scratch } from '../support/paths.mjs';
import { startWorkstation } from './sessions.mjs';

async function workstation(t, options) {
  const station = await startWorkstation(options);
  t.after(() => station.close());
  return station;
}

test('Claude Code finds the mod valid, and removing it leaves the rest of its folder as it was', async (t) => {
  const station = await workstation(t, { mod: false });
  const { configDir } = station.sandbox;
  mkdirSync(join(configDir, 'skills/mine'), { recursive: true });
  const settings = readFileSync(join(configDir, 'settings.json'), 'utf8');
  assert.match(await station.fails('stop'), /run `slopdeck mod install`/);

  await station.ok('mod', 'install');
  assert.match(await station.fails('stop'), /no running Claude Code session has loaded the mod/);
  const checked = await run(station.sandbox, ['plugin', 'validate', join(configDir, 'skills/slopdeck-steering')]);
  assert.equal(checked.code, 0, checked.stdout + checked.stderr);

  assert.equal(await station.ok('mod', 'remove'), 'Removed the mod.');
  assert.deepEqual(readdirSync(join(configDir, 'skills')), ['mine']);
  assert.equal(readFileSync(join(configDir, 'settings.json'), 'utf8'), settings);
  assert.equal(await station.ok('mod', 'remove'), 'The mod was not installed.');
});

test('with hooks disabled the mod does not load, and the commands say why', async (t) => {
  const station = await workstation(t, { settings: { disableAllHooks: true } });
  const tui = await station.open('demo', { steerable: false });
  await tui.submit('hello');
  await station.heard('hello');
  assert.match(await station.fails('stop'), /disableAllHooks/);
});

test('a mod switched off in Claude Code is named as the cause', async (t) => {
  const station = await workstation(t);
  const disabled = await run(station.sandbox, ['plugin', 'disable', 'slopdeck@skills-dir']);
  assert.equal(disabled.code, 0, disabled.stderr);
  assert.match(await station.fails('usage'), /claude plugin enable slopdeck@skills-dir/);
});

test('a Claude Code from before mods is named as the cause', async (t) => {
  const station = await workstation(t);
  const bin = scratch('bin');
  writeFileSync(join(bin, 'claude'), '#!/bin/sh\necho "2.1.99 (Claude Code)"\n', { mode: 0o755 });
  const { err } = await station.run(['stop'], { env: { PATH: bin } });
  assert.match(err, /Claude Code 2\.1\.99 is too old to load mods/);
});

test('text that is empty, too long or not UTF-8 is refused before any session is sought', async (t) => {
  const station = await workstation(t, { mod: false });
  const send = async (input) => (await station.run(['send', '-'], { input })).err;
  assert.match(await send(' \n'), /no text to send/);
  assert.match(await send('a'.repeat(300_000)), /over 256 KiB/);
  assert.match(await send(Buffer.from('hello', 'utf16le')), /not UTF-8/);
  assert.match(await send(Buffer.from('café', 'latin1')), /not UTF-8/);
});

test('steering works from a long home path with spaces and quotes, in a folder closed to others', async (t) => {
  const home = join(scratch('steer'), `Zoë's "home" ${'x'.repeat(80)}`);
  const station = await workstation(t, { home, env: { TMPDIR: scratch('tmp'), CLAUDE_CODE_TMPDIR: scratch('tmp') } });
  await station.open();
  await station.ok('send', 'From far away');
  await station.heard('From far away');
  const channel = join(home, '.local/share/slopdeck/steer');
  assert.equal(statSync(channel).mode & 0o777, 0o700);
  await station.ok('mod', 'remove');
  assert.ok(!existsSync(channel));
});
