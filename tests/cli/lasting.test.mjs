// An install keeps working, and stays out of the way: other clients, other machines, other accounts and other tools.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { runHeadless, startTui } from '../support/claude.mjs';
import { hooksIn, snapshot } from '../support/files.mjs';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { program, root, scratch } from '../support/paths.mjs';
import { sealerOf } from '../support/seal.mjs';
import { createWorkstation } from '../support/workstation.mjs';

const scripts = {
  touch: [{ tool: 'Bash', input: { command: 'touch made' } }, { text: 'Made it.' }],
  hello: [{ text: 'Hello there.' }],
};
const [gateway, model] = await Promise.all([startGateway(), startMockModel(scripts)]);
after(() => Promise.all([gateway.stop(), model.close()]));

const INSTALL = ['install', '--yes', '--no-steering', '--gateway', gateway.url];
const text = (file) => fs.readFileSync(file, 'utf8');
const workstation = (options) =>
  createWorkstation({ modelUrl: model.url, env: { SLOPDECK_MINT_TOKEN: MINT_TOKEN }, ...options });

async function installed(flags = [], options = {}) {
  const station = workstation(options);
  await station.ok([...INSTALL, ...flags]);
  return station;
}

/** Plays a turn in the real Claude Code, allows its call from a deck, and gives the number of cards that it made. */
async function cardsOfATurn(station, sandbox = station) {
  const [workspace, made] = [station.workspace(), join(station.cwd, 'made')];
  const deck = await workspace.connect();
  const turn = runHeadless(sandbox, 'play:touch', { args: ['--permission-mode', 'default'] });
  const card = await deck.next('card');
  const sealer = sealerOf(await station.pairingLink());
  await workspace.answer(card.id, sealer.answer(card, { action: 'allow' }));
  await turn;
  deck.close();
  fs.rmSync(made);
  return deck.of('card').length;
}

/** A program that runs `bin` after `mounts`, which no other process sees. */
function withMounts(mounts, bin) {
  const path = join(scratch('mounts'), 'program');
  const script = `#!/bin/sh\n[ "$INSIDE" ] || INSIDE=1 exec unshare -rm "$0" "$@"\n${mounts} && exec "${bin}" "$@"\n`;
  fs.writeFileSync(path, script, { mode: 0o755 });
  return path;
}

/** The mounts that give Claude Code these managed settings. */
function managed(settings) {
  const etc = scratch('etc');
  fs.mkdirSync(join(etc, 'claude-code/managed-settings.d'), { recursive: true });
  fs.writeFileSync(join(etc, 'claude-code/managed-settings.d/10-policy.json'), JSON.stringify(settings));
  return `mount --bind ${etc} /etc`;
}

test('with no gate, a hook is silent for any payload, with its arguments dropped, and with its program gone', async () => {
  const station = await installed();
  const cursor = { hook_event_name: 'preToolUse', conversation_id: 'c', tool_name: 'Shell', tool_input: { a: 1 } };
  const payloads = ['', '{}', '[1]', 'null', '\0\xff', JSON.stringify(cursor), `"${'x'.repeat(1 << 20)}"`];
  const commands = [...new Set(hooksIn(station.plugin()).map(({ command }) => command))];
  const isSilent = (bin, args) => {
    for (const input of payloads) {
      const { status, output, error } = spawnSync(bin, args, { input, env: station.env });
      assert.deepEqual([status, output.join(''), error], [0, '', undefined], `${args} with ${input.slice(0, 20)}`);
    }
  };
  for (const bin of [station.copy, station.relay]) isSilent(bin, []);
  for (const command of commands) isSilent('sh', ['-c', command]);
  fs.rmSync(station.relay);
  for (const command of commands) isSilent('sh', ['-c', command]);
});

test('a session shows no error when the program is missing, or is uninstalled under it', async (t) => {
  const station = await installed();
  await station.ok(['mod', 'install']);
  fs.rmSync(dirname(station.copy), { recursive: true });
  const tui = await startTui(station);
  t.after(tui.close);
  await tui.submit('play:hello');
  await tui.waitFor(/Hello there/);
  assert.doesNotMatch(tui.screen(), /hook|slopdeck/i);
  assert.match(await station.ok(['uninstall']), /\/reload-plugins/);
  await tui.submit('play:hello');
  await tui.waitFor(/Hello there[\s\S]*Hello there[\s\S]*done/);
  assert.doesNotMatch(tui.screen(), /error|steering/i);
});

test("a switcher that rewrites settings.json loses no card, and an old copy of our hooks or a project's adds none", async () => {
  const station = await installed();
  fs.writeFileSync(station.settingsFile, '{"env": {"PROVIDER": "other"}}');
  assert.equal(await cardsOfATurn(station), 1);

  await station.ok([...INSTALL, '--project']);
  assert.equal(await cardsOfATurn(station), 1);
  await station.ok(['uninstall', '--project']);

  const released = text(join(root, 'tests/released/0.1/settings.json')).replaceAll('/FOLDER', station.dataFolder);
  const { PreToolUse: _gate, ...hooks } = JSON.parse(released).hooks;
  fs.writeFileSync(station.settingsFile, JSON.stringify({ hooks }));
  assert.equal(await cardsOfATurn(station), 1);
  assert.match((await station.status()).check('hooks').fix, /repair$/);
});

test('an upgrade moves the hooks out of settings.json and gives its bytes back', async () => {
  const original = '{\r\n\t"model": "opus",\r\n\t"hooks": { }\r\n}';
  for (const upgrade of [INSTALL, ['repair']]) {
    const station = await installed(['--in-settings'], { settings: original });
    // The first release wrote every install there, and recorded no such choice.
    fs.writeFileSync(station.configFile, text(station.configFile).replace('"inSettings": true,', ''));
    await station.ok(upgrade);
    assert.deepEqual([text(station.settingsFile), hooksIn(station.plugin()).length > 0], [original, true]);
    await station.ok(['uninstall']);
    assert.deepEqual(fs.readdirSync(station.configDir).sort(), ['.claude.json', 'settings.json']);
  }
});

test("status, repair and uninstall know each config folder, and repair keeps each one's choices", async () => {
  const station = await installed(['--no-questions', '--no-titles']);
  const work = join(station.home, 'work');
  const atWork = { env: { CLAUDE_CONFIG_DIR: work } };
  await station.ok(['install', '--yes', '--gate', 'high,WebFetch'], atWork);
  await station.ok(['mod', 'install'], atWork);
  const files = () => [work, dirname(station.copy)].map((folder) => Object.keys(snapshot(folder)));
  const whole = () => [station.plugin(), station.plugin(work), station.config(), files()];
  const before = whole();

  fs.rmSync(join(work, 'skills'), { recursive: true });
  const { code, checks } = await station.status();
  assert.deepEqual(
    [code, checks.filter(({ level }) => level === 'fail').map(({ detail }) => detail)],
    [1, [`missing or out of date in ${work}/skills/slopdeck-hooks`]],
  );
  fs.rmSync(dirname(station.copy), { recursive: true });
  fs.writeFileSync(station.pluginFile(), '{');
  await station.ok(['repair']);
  assert.deepEqual(whole(), before);

  assert.match(await station.ok(['uninstall']), /work still has our hooks, so the program stays/);
  assert.equal((await station.status(atWork)).code, 0);
  await station.ok(['uninstall'], atWork);
  assert.deepEqual([snapshot(work), snapshot(station.dataFolder)], [{}, {}]);
  await station.refuses(['repair'], /nothing is installed/);
});

test('status tells of an older copy, and of a plugin that is switched off', async () => {
  const station = await installed();
  fs.rmSync(station.copy);
  fs.writeFileSync(station.copy, '#!/bin/sh\necho slopdeck 0.1.0\n', { mode: 0o755 });
  assert.match((await station.status()).check('hooks').detail, /slopdeck 0\.1\.0, which is older than this command/);
  await station.ok(['repair']);
  assert.equal((await station.status()).check('hooks').level, 'ok');
  fs.writeFileSync(station.settingsFile, '{"enabledPlugins": {"slopdeck-hooks@skills-dir": false}}');
  assert.equal((await station.status()).check('hooks').fix, 'claude plugin enable slopdeck-hooks@skills-dir');
});

test('status names a managed setting that turns hooks off, and where plugins are forbidden the hooks move', async () => {
  const station = await installed();
  for (const policy of [{ allowManagedHooksOnly: true }, { strictPluginOnlyCustomization: ['hooks'] }]) {
    const { level, detail } = (await station.status({ bin: withMounts(managed(policy), station.copy) })).check('hooks');
    assert.equal(level, 'fail');
    assert.match(detail, RegExp(`managed settings turn our hooks off, with "${Object.keys(policy)}" in .*10-policy`));
  }
  const mounts = managed({ strictKnownMarketplaces: [] });
  const bin = withMounts(mounts, station.copy);
  assert.match((await station.status({ bin })).check('hooks').detail, /forbids our plugin/);
  assert.match(await station.ok(['repair'], { bin }), /so the hooks go in the settings file/);
  assert.equal(await cardsOfATurn(station, { ...station, bin: withMounts(mounts, station.bin) }), 1);
});

test('status names the policies that refuse the mod and drop direct hooks, as the real Claude Code does', async () => {
  const station = await installed();
  await station.ok(['mod', 'install']);
  const options = { allowManagedModsOnly: true };
  const bin = withMounts(managed({ pluginConfigs: { 'cc-plugin-sec-default@builtin': { options } } }), station.copy);
  assert.match((await station.status({ bin })).check('steering').detail, /refuse the mod, with "allowManagedModsOnly"/);

  await station.ok([...INSTALL, '--direct']);
  const { gateway } = station.config();
  for (const [urls, level] of [
    [[], 'fail'],
    [['https://hooks.example.com/*'], 'fail'],
    [['https://hooks.example.com/*', `${gateway}/*`], 'ok'],
  ]) {
    const mounts = managed({ allowedHttpHookUrls: urls });
    assert.equal((await station.status({ bin: withMounts(mounts, station.copy) })).check('hooks').level, level);
    const before = (await station.workspace().state()).active?.startedAt;
    await runHeadless({ ...station, bin: withMounts(mounts, station.bin) }, 'play:hello');
    assert.equal((await station.workspace().state()).active?.startedAt !== before, level === 'ok');
  }
});

test('installs that run at once all keep their record, and share one workspace', async () => {
  const station = workstation();
  const projects = Array.from({ length: 6 }, () => scratch('project'));
  const places = [[], ['--in-settings'], ...projects.map((project) => ['--project', project])];
  const outputs = await Promise.all(places.map((place) => station.ok([...INSTALL, ...place])));
  const recorded = station.config().installs.map(({ project = '' }) => project);
  assert.deepEqual(recorded.sort(), ['', ...projects].sort());
  const link = await station.pairingLink();
  assert.ok(outputs.every((output) => output.includes(link)));
  assert.notEqual(fs.existsSync(station.pluginFile()), fs.existsSync(station.settingsFile));
});

test('a read-only settings file stops an install that needs it before anything is written, and a mounted one works', async () => {
  const original = '{"model": "opus"}';
  const station = workstation({ settings: original });
  const [file, inSettings] = [`"${station.settingsFile}"`, [...INSTALL, '--in-settings']];
  const readOnly = withMounts(`mount --bind -o ro ${file} ${file}`, program('slopdeck'));
  await station.refuses(inSettings, /cannot write .*settings\.json: Read-only/, { bin: readOnly });
  fs.chmodSync(station.settingsFile, 0o444);
  await station.refuses(inSettings, /cannot write .*settings\.json: it is read-only/);
  await station.ok(INSTALL);

  fs.chmodSync(station.settingsFile, 0o644);
  const bin = withMounts(`mount --bind ${file} ${file}`, program('slopdeck'));
  await station.ok(inSettings, { bin });
  assert.ok(hooksIn(station.settings()).length > 0);
  await station.ok(['uninstall'], { bin });
  assert.equal(text(station.settingsFile), original);
});

test("one project's malformed settings hold up neither repair nor the rest of an uninstall", async () => {
  const station = await installed(['--project']);
  const other = scratch('project');
  await station.ok([...INSTALL, '--project', other]);
  await station.ok(INSTALL);
  const local = join(station.cwd, '.claude/settings.local.json');
  const whole = text(local);
  fs.writeFileSync(local, `${whole},`);
  fs.rmSync(station.pluginFile());
  for (const [command, hasPlugin] of Object.entries({ repair: true, uninstall: false })) {
    const { code, output } = await station.run([command]);
    assert.match(output, /all else is re\w+, but:\n.*settings\.local\.json is malformed/);
    assert.deepEqual([code, fs.existsSync(station.pluginFile())], [1, hasPlugin]);
  }
  assert.deepEqual([snapshot(other), fs.existsSync(station.copy)], [{}, true]);
  fs.writeFileSync(local, whole);
  await station.ok(['uninstall']);
  assert.deepEqual([snapshot(station.cwd), snapshot(station.dataFolder)], [{}, {}]);
});

test('the guided install starts from the recorded choices', async (t) => {
  const station = await installed(['--no-questions', '--no-titles', '--in-settings', '--gate', 'WebFetch']);
  const { installs } = station.config();
  const terminal = await station.terminal(t, ['install', '--gateway', gateway.url], /\?/);
  await terminal.pressUntil('Enter', () => /Hooks already in/.test(terminal.screen()));
  assert.deepEqual(station.config().installs, installs);
});

test("repair puts back the keypad's plugin, until that is uninstalled", async () => {
  const station = await installed();
  const plugins = join(station.home, '.config/opendeck/plugins');
  fs.mkdirSync(plugins, { recursive: true });
  await station.ok(['keypad', 'install', '--no-layout']);
  const whole = Object.keys(snapshot(plugins));
  fs.rmSync(plugins, { recursive: true });
  await station.ok(['repair']);
  assert.deepEqual([whole.length > 0, Object.keys(snapshot(plugins))], [true, whole]);
  await station.ok(['keypad', 'uninstall']);
  await station.ok(['repair']);
  assert.deepEqual(snapshot(plugins), {});
});

test('a reader that leaves early, as `head -1` does, stops no command halfway', async () => {
  const station = await installed();
  const unread = async (...args) => {
    const { child, ended } = station.start(args);
    child.stdout.destroy();
    child.stderr.destroy();
    assert.equal((await ended).code, 0, args.join(' '));
  };
  for (const command of ['status', 'qr', 'gate', 'console', 'invite', 'uninstall']) await unread(command);
  assert.deepEqual([fs.existsSync(station.pluginFile()), fs.existsSync(station.copy)], [false, false]);
  await unread('install', '--yes');
  assert.equal((await station.status()).check('hooks').level, 'ok');
});
