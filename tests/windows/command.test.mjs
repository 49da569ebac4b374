// The Windows command from install to uninstall, with the real Windows Claude Code, under Wine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { windowsProgram } from '../../scripts/lib/windows.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { SLOPDECK, startPc } from './pc.mjs';

const scripts = {};
const pc = await startPc(scripts);
const { wine } = pc;
beforeEach(() => pc.install('--no-steering'));

const prompt = () =>
  pc.slopdeck(['hook'], { program: pc.installed, input: JSON.stringify(payload('UserPromptSubmit')) });

test('a hook starts the station, which answers over its named pipe', async () => {
  assert.equal(await prompt(), '');
  await pc.workspace.untilState(({ running }) => running === 1);
  assert.equal((await pc.status()).station.link, 'socket');
  const [name] = readdirSync(join(pc.data, 'station')).filter((file) => file.endsWith('.sock'));
  assert.match(readFileSync(join(pc.data, 'station', name), 'utf8'), /^slopdeck-[0-9a-f]{32}$/);
});

test('Claude Code writes the file that a deck allows, and not the one that it denies', async (t) => {
  const files = ['allowed.txt', 'denied.txt'].map((name) => join(pc.project, name));
  scripts.write = files.map((file) => ({ tool: 'Write', input: { file_path: wine.path(file), content: 'hello' } }));
  const deck = await pc.dock(t);
  const run = pc.claude(['-p', 'play:write', '--permission-mode', 'manual']);
  for (const [at, answer] of [{ action: 'allow' }, { action: 'deny', message: 'Not that one.' }].entries()) {
    const card = await deck.card();
    assert.deepEqual([card.content.body.path, card.content.change.scope], [wine.path(files[at]), 'new file']);
    await card.answer(answer);
  }
  const { code, stderr } = await run;
  assert.equal(code, 0, stderr);
  assert.deepEqual(files.map(existsSync), [true, false]);
  assert.match(JSON.stringify(pc.model.toolResults()), /Not that one/);
});

test('where the data folder is missing, hooks print no error', async (t) => {
  await pc.slopdeck(['uninstall']);
  const env = { SLOPDECK_DIR: 'C:\\elsewhere' };
  await pc.slopdeck(['install', '--yes', '--join', '--no-steering'], {
    env,
    input: await pc.slopdeck(['invite', '--code']),
  });
  t.after(() => pc.slopdeck(['uninstall'], { env }));
  await until(() => wine.run('cmd', ['/c', 'rmdir', '/s', '/q', env.SLOPDECK_DIR]).then(({ code }) => code === 0));
  const file = join(pc.project, 'unasked.txt');
  scripts.unasked = [{ tool: 'Write', input: { file_path: wine.path(file), content: 'hello' } }];
  const flags = ['--permission-mode', 'manual', '--verbose', '--output-format', 'stream-json', '--include-hook-events'];
  const { stdout } = await pc.claude(['-p', 'play:unasked', ...flags]);
  const ends = stdout
    .split('\n')
    .filter((line) => line.includes('"hook_response"'))
    .map((line) => JSON.parse(line));
  // Claude Code cancels the hooks that it does not wait for when it exits.
  const finished = ends.filter(({ outcome }) => outcome !== 'cancelled');
  assert.deepEqual(new Set(finished.map(({ outcome, output }) => `${outcome}${output}`)), new Set(['success']));
});

test("a project's paths are plain, and an install that version 0.1 recorded is the same one", async () => {
  const file = join(pc.data, 'config.json');
  const projects = () => JSON.parse(readFileSync(file, 'utf8')).installs.flatMap(({ project }) => project ?? []);
  const said = await pc.install('--no-steering', '--project', wine.path(pc.project));
  assert.ok(said.includes(` ${wine.path(pc.project)}\\.claude`), said);
  assert.deepEqual(projects(), [wine.path(pc.project)]);

  const config = JSON.parse(readFileSync(file, 'utf8'));
  const install = config.installs.find(({ project }) => project);
  for (const name of ['project', 'settings']) install[name] = `\\\\?\\${install[name]}`;
  writeFileSync(file, JSON.stringify(config));
  await pc.slopdeck(['uninstall', '--project', wine.path(pc.project)]);
  assert.deepEqual([projects(), existsSync(join(pc.project, '.claude/settings.local.json'))], [[], false]);
});

test('a code that PowerShell pipes with a byte-order mark joins', async () => {
  const input = `\ufeff${(await pc.slopdeck(['invite', '--code'])).trim()}\r\n`;
  const env = { SLOPDECK_DIR: 'C:\\second', CLAUDE_CONFIG_DIR: 'C:\\second\\claude' };
  await pc.slopdeck(['install', '--yes', '--join'], { input, env });
  assert.equal(await pc.slopdeck(['qr', '--url'], { env }), await pc.slopdeck(['qr', '--url']));
});

test('a station that cannot start is named as the reason that steering is off', async (t) => {
  const folder = join(wine.home, 'broken');
  const env = { SLOPDECK_DIR: wine.path(folder), CLAUDE_CONFIG_DIR: wine.path(join(folder, 'claude')) };
  t.after(() => rmSync(folder, { recursive: true }));
  await pc.slopdeck(['mod', 'install'], { env });
  writeFileSync(join(folder, 'station'), 'in the way');
  assert.match(
    (await wine.run(SLOPDECK, ['stop'], { env })).stderr,
    /steering is off, because the station cannot start/,
  );
});

test('an upgrade while the station holds a card keeps the card', async (t) => {
  const deck = await pc.dock(t);
  const decision = pc.hold(bashRequest('dir', { session_id: 'upgraded' }));
  const card = await deck.card();
  const { pid } = (await pc.status()).station;
  const newer = join(wine.home, 'Downloads/slopdeck.exe');
  mkdirSync(join(newer, '..'), { recursive: true });
  copyFileSync(SLOPDECK, newer);
  appendFileSync(newer, 'another build');
  await pc.slopdeck(['repair'], { program: newer });
  assert.ok(readFileSync(pc.installed).equals(readFileSync(newer)));
  await until(async () => {
    const { station } = await pc.status();
    return station?.pid !== pid && station?.link === 'socket';
  });
  await pc.workspace.untilState(({ cards }) => cards.length === 1);
  await card.answer({ action: 'allow' });
  assert.deepEqual(await decision, { behavior: 'allow' });
});

test('uninstall, run by the installed copy, ends the station and leaves no program behind', async () => {
  await prompt();
  await pc.slopdeck(['uninstall'], { program: pc.installed });
  const left = readdirSync(pc.data, { recursive: true });
  assert.equal((await pc.status()).station, null);
  assert.deepEqual(
    left.filter((name) => /retired|\.exe$|station/.test(name)),
    [],
  );
  assert.ok(!existsSync(join(pc.claudeFolder, 'skills/slopdeck-hooks/hooks')));
});

test('the programs load no library that a fresh Windows lacks', () => {
  const SYSTEM =
    /^(api-ms-win-core-.*|advapi32|bcrypt(primitives)?|combase|crypt32|iphlpapi|kernel32|msvcrt|ncrypt|ntdll|ole32|oleaut32|pdh|powrprof|psapi|rpcrt4|secur32|shell32|user32|userenv|ws2_32)$/;
  for (const name of ['slopdeck', 'slopdeck-relay', 'slopdeck-keypad']) {
    const headers = execFileSync('x86_64-w64-mingw32-objdump', ['-p', windowsProgram(name)], { maxBuffer: 1 << 28 });
    const libraries = [...`${headers}`.matchAll(/DLL Name: (.+)\.dll/gi)].map(([, library]) => library.toLowerCase());
    assert.ok(libraries.includes('kernel32'));
    assert.deepEqual(
      libraries.filter((library) => !SYSTEM.test(library)),
      [],
      name,
    );
  }
});
