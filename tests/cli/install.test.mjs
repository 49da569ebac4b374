// `slopdeck install` and `uninstall` without a terminal, against a real gateway.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { filesHolding, hooksIn, snapshot } from '../support/files.mjs';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { program } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { Workspace } from '../support/workspace.mjs';
import { createWorkstation, readConfig } from '../support/workstation.mjs';

const [HOOK_TOKEN, DECK_TOKEN] = ['standing-hook-token-0123456789', 'standing-deck-token-0123456789'];
const gateway = await startGateway({ vars: { HOOK_TOKEN, DECK_TOKEN } });
after(() => gateway.stop());

const INSTALL = ['install', '--yes', '--gateway', gateway.url];
const IN_SETTINGS = [...INSTALL, '--in-settings'];
const MINTING = { env: { SLOPDECK_MINT_TOKEN: MINT_TOKEN } };
const STANDING = { env: { SLOPDECK_HOOK_TOKEN: HOOK_TOKEN, SLOPDECK_DECK_TOKEN: DECK_TOKEN } };
const THEIRS = { hooks: [{ type: 'command', command: 'say done' }] };
const text = (file) => fs.readFileSync(file, 'utf8');
const mode = (file) => fs.statSync(file).mode & 0o777;

test('it mints, keeps the keys in one private file, and writes nowhere but its own folders and plugins', async () => {
  const station = createWorkstation();
  const before = snapshot(station.home);
  const output = await station.ok(INSTALL, MINTING);
  const { hookKey, deckKey, secret } = station.config();
  assert.ok(output.includes(`${gateway.url}/#deck-token=${deckKey}&seal=${secret}`));
  assert.match(output, /The gateway says: .*free plan/);
  assert.equal(mode(station.keysFile), 0o600);
  for (const key of [hookKey, deckKey, secret]) {
    assert.deepEqual(
      filesHolding(station.home, key).map((name) => join(station.home, name)),
      [station.keysFile],
    );
  }
  const added = Object.keys(snapshot(station.home)).filter((name) => !(name in before));
  assert.deepEqual(
    added.filter((name) => !/\/slopdeck\/|^\.claude\/skills\/slopdeck-(steering|hooks)\//.test(name)),
    [],
  );
});

test('hooks run a copy that outlives the program that installed them', async () => {
  const station = createWorkstation();
  const bin = join(station.cwd, 'slopdeck');
  fs.copyFileSync(program('slopdeck'), bin);
  await station.ok(INSTALL, { ...MINTING, bin });
  fs.rmSync(bin);
  const quoted = `exec '${station.relay.replaceAll("'", "'\\''")}' hook`;
  assert.deepEqual(new Set(hooksIn(station.plugin()).map(({ command }) => command.includes(quoted))), new Set([true]));
  const deck = await station.workspace().connect();
  assert.match(await station.ok(['install', '--yes'], { bin: station.copy }), /handshake went through/);
  await deck.next('handshake');
  deck.close();
});

test('a second install changes nothing, and an uninstall gives back bytes, mode and symlink', async () => {
  const station = createWorkstation();
  const real = join(station.home, 'dotfiles.json');
  const settings = { model: 'opus', hooks: { Stop: [THEIRS], SessionEnd: [] }, env: { NAME: 'Zoë' } };
  const original = `\uFEFF${JSON.stringify(settings, null, '\t').replaceAll('\n', '\r\n')}`;
  fs.writeFileSync(real, original, { mode: 0o640 });
  fs.symlinkSync('../dotfiles.json', station.settingsFile);

  await station.ok(IN_SETTINGS, MINTING);
  assert.deepEqual(station.settings().hooks.Stop[0], THEIRS);
  assert.equal(text(real), `\uFEFF${JSON.stringify(station.settings(), null, '\t').replaceAll('\n', '\r\n')}`);
  const [installed, config] = [snapshot(station.home)['dotfiles.json'], text(station.configFile)];
  assert.match(await station.ok(IN_SETTINGS, MINTING), /Hooks already in/);
  assert.deepEqual([snapshot(station.home)['dotfiles.json'], text(station.configFile)], [installed, config]);

  await station.ok(['uninstall']);
  assert.deepEqual(
    [text(real), mode(real), fs.readlinkSync(station.settingsFile)],
    [original, 0o640, '../dotfiles.json'],
  );
  assert.deepEqual(snapshot(station.dataFolder), {});
  await station.ok(['install', '--yes', '--in-settings']);
  assert.equal(text(station.configFile), config);
});

test('a missing or empty file works, and comes back so', async () => {
  for (const settings of [undefined, '', '{ }\n']) {
    const station = createWorkstation({ settings });
    await station.ok(IN_SETTINGS, STANDING);
    assert.ok(hooksIn(station.settings()).length > 0);
    await station.ok(['uninstall']);
    assert.equal(fs.existsSync(station.settingsFile) ? text(station.settingsFile) : undefined, settings);
  }
});

test('a malformed file stops it with line and column before a workspace is minted', async () => {
  const workspaces = async () => (await gateway.api('GET', '/api/workspaces', { key: MINT_TOKEN })).json;
  const before = await workspaces();
  for (const [settings, where] of [
    ['{\n  "model": "opus",\n}', /settings\.json is malformed.*trailing comma at line 3 column 1/],
    ['{\n  "hooks": []\n}', /settings\.json is malformed.*"hooks" to be an object at line 2 column 12/],
  ]) {
    await createWorkstation({ settings }).refuses(IN_SETTINGS, where, MINTING);
  }
  assert.deepEqual(await workspaces(), before);
});

test('a dead gateway, wrong keys or bad flags stop it before anything is written', async () => {
  const station = createWorkstation({ settings: {} });
  const dead = `http://127.0.0.1:${await freePort()}`;
  const swapped = { SLOPDECK_HOOK_TOKEN: DECK_TOKEN, SLOPDECK_DECK_TOKEN: HOOK_TOKEN };
  await station.refuses(['install', '--yes', '--gateway', dead], RegExp(`cannot reach the gateway at ${dead}`));
  await station.refuses(INSTALL, /refuses the hook key/, { env: swapped });
  await station.refuses(INSTALL, /refuses the deck key/, {
    env: { ...STANDING.env, SLOPDECK_DECK_TOKEN: 'x'.repeat(32) },
  });
  await station.refuses(INSTALL, /check its SLOPDECK_MINT_TOKEN/, { env: { SLOPDECK_MINT_TOKEN: 'x'.repeat(32) } });
  await station.refuses(INSTALL, /wants keys: set both SLOPDECK_HOOK_TOKEN and/);
  await station.refuses(['install'], /pass --yes/);
  await station.refuses(['install', '--yes', '--join', 'slopdeck1.e30'], /not a whole invitation/);
  await station.refuses([...INSTALL, '--project', 'nowhere'], /no folder nowhere/);
  await station.refuses([...INSTALL, '--direct', '--project'], /must not be in a project/);
  await station.refuses([...INSTALL, '--titles', '--no-titles'], /cannot be used with/, { code: 2 });
  await station.refuses([...INSTALL, '--gate', 'off,high'], /cannot stand beside/, { code: 2 });
  await station.refuses([...INSTALL, '--gate', 'mcp__*__query'], /no tool's name/, { code: 2 });
  await station.refuses([...INSTALL, '--gate', 'bash'], /no tool's name/, { code: 2 });
  await station.refuses(['install', '--gateway', 'deck.example'], /must start with http/, { code: 2 });
});

test('a gateway of another protocol is told apart from one of another version', async (t) => {
  const { json: health } = await gateway.api('GET', '/api/health');
  let changes;
  const other = createServer(async ({ url, headers }, response) => {
    const reply = await gateway.api('GET', url, { headers: { authorization: headers.authorization ?? '' } });
    response.end(url === '/api/health' ? JSON.stringify({ ...health, ...changes }) : reply.text);
  }).listen(0, '127.0.0.1');
  t.after(() => other.close());
  await once(other, 'listening');
  const station = createWorkstation();
  const install = ['install', '--yes', '--gateway', `http://127.0.0.1:${other.address().port}`];

  changes = { version: '9.0.0', protocol: health.protocol + 1 };
  await station.refuses(install, /runs slopdeck 9\.0\.0.*upgrade this command/, STANDING);
  changes = { version: '9.0.0', novelty: true };
  await station.ok(install, STANDING);
  changes = { version: '0.0.1', protocol: health.protocol - 1 };
  assert.match((await station.status()).check('gateway').detail, /upgrade the gateway/);
});

test('--project puts hooks but no key in the project, and its uninstall leaves the rest', async () => {
  const station = createWorkstation();
  await station.ok([...INSTALL, '--project'], MINTING);
  const local = join(station.cwd, '.claude/settings.local.json');
  assert.ok(hooksIn(station.settings(local)).length > 0);
  assert.ok(!fs.existsSync(station.pluginFile()));
  const { hookKey, deckKey, secret } = station.config();
  for (const key of [hookKey, deckKey, secret]) assert.deepEqual(filesHolding(station.cwd, key), []);

  assert.match(await station.ok([...INSTALL, '--no-questions']), /can make two cards/);
  await station.ok(['uninstall', '--project']);
  assert.deepEqual(snapshot(station.cwd), {});
  assert.equal((await station.status()).check('hooks').level, 'ok');
});

test('--direct writes http hooks, says what they upload, and keeps their key private', async () => {
  const station = createWorkstation({ settings: { model: 'opus' } });
  const [original, former] = [text(station.settingsFile), mode(station.settingsFile)];
  await station.ok(INSTALL, MINTING);
  assert.match(await station.ok([...INSTALL, '--direct']), /upload every prompt, reply, command output/);
  assert.deepEqual([...new Set(hooksIn(station.settings()).map(({ type }) => type))], ['http']);
  assert.equal(mode(station.settingsFile), 0o600);
  assert.ok(!fs.existsSync(station.pluginFile()));

  await station.ok(['rotate', '--yes']);
  for (const { headers } of hooksIn(station.settings())) {
    assert.equal(headers.Authorization, `Bearer ${station.config().hookKey}`);
  }
  await station.ok(['uninstall']);
  assert.deepEqual([text(station.settingsFile), mode(station.settingsFile)], [original, former]);
});

test('--no-questions holds everything but questions and plans, in both modes', async () => {
  const station = createWorkstation();
  const held = () =>
    ['Bash', 'AskUserQuestion', 'ExitPlanMode'].filter((tool) =>
      hooksIn(station.settings()).some(
        ({ matcher = '', command = '', url = '' }) =>
          RegExp(matcher).test(tool) && (command.includes('--hold') || url.endsWith('/api/permission')),
      ),
    );
  for (const flags of [['--in-settings'], ['--direct']]) {
    await station.ok([...INSTALL, ...flags, '--no-questions'], STANDING);
    assert.deepEqual(held(), ['Bash']);
    await station.ok([...INSTALL, ...flags, '--questions'], STANDING);
    assert.deepEqual(held(), ['Bash', 'AskUserQuestion', 'ExitPlanMode']);
  }
});

test('--gate gives each call one hook at most, and says what it covers and what it drops', async () => {
  const station = createWorkstation();
  const gated = () =>
    hooksIn(station.plugin()).filter(({ event, command }) => event === 'PreToolUse' && command.includes('--hold'));
  assert.match(await station.ok([...INSTALL, '--gate', 'Bash, Write'], STANDING), /every call of Bash, Write/);
  assert.deepEqual(
    gated().map(({ matcher }) => matcher),
    ['Bash|Write'],
  );
  assert.match(
    await station.ok([...INSTALL, '--gate', 'high,mcp__db__*,WebFetch']),
    /no longer asks about every call of Bash, Write/,
  );
  const holding = (tool) =>
    gated().flatMap(({ matcher, command }) =>
      new RegExp(matcher).test(tool) ? command.match(/\S+(?= --plugin)/) : [],
    );
  assert.deepEqual(['Bash', 'WebFetch', 'mcp__db__query', 'mcp__git__push', 'TodoWrite'].map(holding), [
    ['--high-risk'],
    ['--gate'],
    ['--gate'],
    ['--high-risk'],
    [],
  ]);
  assert.match(await station.ok(['status']), /high-risk calls and every call of mcp__db__\*, WebFetch/);
  assert.match(await station.ok([...INSTALL, '--gate', 'off']), /no longer asks about high-risk calls/);
  assert.deepEqual(gated(), []);
});

test('an install changes only what it is told to change, and each choice has its opposite', async () => {
  const station = createWorkstation();
  const choices = () => {
    const { gate, questions, noTitles = false, direct, inSettings = false } = station.config().installs[0];
    const steering = fs.existsSync(join(station.configDir, 'skills/slopdeck-steering'));
    return { gate, questions, noTitles, direct, inSettings, steering };
  };
  await station.ok([...INSTALL, '--gate', 'high'], STANDING);
  let wanted = choices();
  for (const [flag, change] of [
    ['--no-titles', { noTitles: true }],
    ['--no-questions', { questions: false }],
    ['--no-steering', { steering: false }],
    ['--in-settings', { inSettings: true }],
    ['--agent=codex', {}],
    ['--direct', { direct: true }],
    ['--questions', { questions: true }],
    ['--no-direct', { direct: false }],
    ['--no-in-settings', { inSettings: false }],
    ['--titles', { noTitles: false }],
    ['--steering', { steering: true }],
  ]) {
    wanted = { ...wanted, ...change };
    await station.ok([...INSTALL, flag]);
    assert.deepEqual(choices(), wanted, flag);
  }
  await station.ok([...INSTALL, '--agent', 'codex']);
  const [{ questions, noTitles }] = station.config().agents;
  assert.deepEqual([wanted.gate, questions, noTitles], ['high', false, true]);

  fs.rmSync(station.configFile);
  await station.ok(INSTALL, STANDING);
  assert.deepEqual(choices(), wanted, 'the gate outlasts a lost config');
});

test('`slopdeck gate` shows the gate, and changes nothing else', async () => {
  const station = createWorkstation();
  await station.refuses(['gate', 'on'], /slopdeck install/);
  await station.ok([...INSTALL, '--no-titles'], STANDING);
  const before = snapshot(station.home);
  assert.match(await station.ok(['gate']), /The gate is off.*\nYour rules would go in .*rules\.txt/);
  for (const [word, shown] of [
    ['on', /: high-risk calls\n/],
    ['high,mcp__db__*', /: high-risk calls and every call of mcp__db__\*\n/],
  ]) {
    await station.ok(['gate', word]);
    assert.match(await station.ok(['gate']), shown);
  }
  await station.refuses(['gate', 'of'], /no tool's name/, { code: 2 });
  await station.refuses(['gate', 'off', '--project'], /no install of its own/);
  fs.rmSync(station.relay);
  await station.refuses(['gate'], /does not start.*repair/);
  await station.ok(['gate', 'off']);
  assert.deepEqual(Object.keys(snapshot(station.home)), Object.keys(before));
  assert.equal(station.config().installs[0].noTitles, true);
});

test('rotate and --delete-workspace refuse where nobody has agreed', async () => {
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  for (const command of [['rotate'], ['uninstall', '--delete-workspace']]) {
    for (const input of ['', 'n\n', 'y\n'])
      await station.refuses(command, /nothing was changed: pass --yes/, { input });
  }
  await station.workspace().state();
});

test("it replaces the Node slopdeck's hooks, and removes its token only when told to", async () => {
  const old = (route) => ({
    type: 'http',
    url: `https://old.example/api/${route}`,
    headers: { Authorization: 'Bearer $SLOPDECK_HOOK_TOKEN' },
    allowedEnvVars: ['SLOPDECK_HOOK_TOKEN'],
  });
  const hooks = {
    Stop: [{ hooks: [old('events'), ...THEIRS.hooks] }],
    PermissionRequest: [{ hooks: [old('permission')] }],
    PreToolUse: [{ matcher: 'AskUserQuestion', hooks: [old('question')] }],
  };
  const station = createWorkstation({ settings: { env: { SLOPDECK_HOOK_TOKEN: 'old', EDITOR: 'vi' }, hooks } });
  const zshrc = join(station.home, '.zshrc');
  const profile =
    'a\n# >>> slopdeck hook token >>>\nexport SLOPDECK_HOOK_TOKEN=old\n# <<< slopdeck hook token <<<\nb\n';
  fs.writeFileSync(zshrc, profile);

  const output = await station.ok(INSTALL, { env: { ...MINTING.env, SLOPDECK_HOOK_TOKEN: 'old' } });
  assert.match(output, /replace the Node slopdeck's hooks[\s\S]*\.zshrc.*--remove-old-token/);
  assert.ok(!text(station.settingsFile).includes('old.example'));
  assert.deepEqual([station.settings().env.SLOPDECK_HOOK_TOKEN, text(zshrc)], ['old', profile]);

  await station.ok([...INSTALL, '--remove-old-token']);
  await station.ok(['uninstall']);
  assert.deepEqual([station.settings(), text(zshrc)], [{ env: { EDITOR: 'vi' }, hooks: { Stop: [THEIRS] } }, 'a\nb\n']);
});

test('--delete-workspace removes it from the gateway, but a standing one stays installed', async () => {
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  const workspace = station.workspace();
  await station.ok(['uninstall', '--delete-workspace', '--yes']);
  assert.equal((await workspace.asDeck('GET', '/api/state')).status, 401);
  assert.deepEqual(filesHolding(station.home, workspace.hookKey), []);

  await station.ok(INSTALL, STANDING);
  await station.refuses(['uninstall', '--delete-workspace', '--yes'], /SLOPDECK_HOOK_TOKEN[\s\S]*Nothing was changed/);
  await station.ok(['uninstall', '--forget-keys']);
  assert.deepEqual(filesHolding(station.home, HOOK_TOKEN), []);
});

test('the steering mod comes by default, stays away once declined, and goes with the hooks', async () => {
  const station = createWorkstation();
  const hasMod = () => fs.existsSync(join(station.configDir, 'skills/slopdeck-steering/hooks/hooks.json'));
  const steps = [
    [INSTALL, true],
    [[...INSTALL, '--no-steering'], false],
    [INSTALL, false],
    [['uninstall'], false],
    [INSTALL, true],
    [['uninstall'], false],
    [[...INSTALL, '--project'], false],
  ];
  for (const [args, expected] of steps) {
    await station.ok(args, STANDING);
    assert.equal(hasMod(), expected, args.join(' '));
  }
});

test('hooks come out even when the config is damaged', async () => {
  const station = createWorkstation({ settings: { model: 'opus' } });
  const original = text(station.settingsFile);
  await station.ok(IN_SETTINGS, STANDING);
  fs.writeFileSync(station.configFile, '{');
  await station.refuses(INSTALL, /config\.json is not valid JSON/, STANDING);
  await station.ok(['uninstall']);
  assert.equal(text(station.settingsFile), original);
  assert.ok(fs.existsSync(station.copy), "a project's hooks may still run it");
});

test('going back to a workspace that was left finds the same link, until the keys are forgotten', async (t) => {
  const other = await startGateway();
  t.after(other.stop);
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  const [link, { hookKey }] = [await station.pairingLink(), station.config()];
  await station.ok(['install', '--yes', '--gateway', other.url], MINTING);
  assert.notEqual(await station.pairingLink(), link);
  await station.ok(INSTALL);
  assert.equal(await station.pairingLink(), link);
  await station.ok(['uninstall', '--forget-keys']);
  assert.deepEqual(filesHolding(station.home, hookKey), []);
});

test("--no-steering leaves another config folder's mod alone", async () => {
  const station = createWorkstation();
  await station.ok(INSTALL, STANDING);
  const env = { ...STANDING.env, CLAUDE_CONFIG_DIR: join(station.home, 'other') };
  await station.ok([...INSTALL, '--no-steering'], { env });
  assert.ok(fs.existsSync(join(station.configDir, 'skills/slopdeck-steering')));
});

test("hooks find the config though Claude Code lacks the shell's XDG variables", async () => {
  const station = createWorkstation();
  await station.ok(INSTALL, { env: { ...STANDING.env, XDG_CONFIG_HOME: join(station.home, 'dotfiles') } });
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'from-a-launcher' });
  await station.ok(['hook'], { bin: station.copy, input });
  const { gateway: url, ...keys } = readConfig(join(station.home, 'dotfiles/slopdeck'));
  await new Workspace({ url, ...keys }).untilState(({ active }) => active?.session === 'from-a-launcher');
});
