// The everyday commands on an installed workstation: status, off and on, qr, invite, rotate and risk.
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { CLAUDE_VERSION } from '../../scripts/lib/test-tools.mjs';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { claudeBin } from '../support/paths.mjs';
import { payload } from '../support/payloads.mjs';
import { freePort } from '../support/ports.mjs';
import { startProxy } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation } from '../support/workstation.mjs';

const [HOOK_TOKEN, DECK_TOKEN] = ['standing-hook-token-0123456789', 'standing-deck-token-0123456789'];
const gateway = await startGateway({ vars: { HOOK_TOKEN, DECK_TOKEN } });
after(() => gateway.stop());

/** A workstation whose PATH holds only `bin`, so that it can find no Claude Code but the one a test puts there. */
async function installed(flags = [], env = { SLOPDECK_MINT_TOKEN: MINT_TOKEN }) {
  const station = createWorkstation();
  station.bin = station.env.PATH = join(station.home, 'bin');
  mkdirSync(station.bin);
  await station.ok(['install', '--yes', '--gateway', gateway.url, ...flags], { env });
  return station;
}

test('status shows a working chain, without a key', async () => {
  const station = await installed();
  symlinkSync(claudeBin, join(station.bin, 'claude'));
  writeFileSync(join(station.dataFolder, 'keypad.log'), '');
  const deck = await station.workspace().connect();
  assert.match((await station.status()).check('claude').detail, /not yet heard/);
  await station.hook({}, [], { AI_AGENT: `claude-code_${CLAUDE_VERSION.replaceAll('.', '-')}_harness` });
  const status = await station.status();
  assert.deepEqual(
    status.checks.map(({ name, level }) => `${name} ${level}`),
    ['config', 'hooks', 'claude', 'gateway', 'keys', 'decks', 'pause', 'station', 'link', 'steering', 'keypad'].map(
      (name) => `${name} ok`,
    ),
  );
  assert.deepEqual([status.code, status.ok, status.decks, status.paused], [0, true, 1, false]);
  const screen = await station.ok(['status']);
  assert.match(screen, /Claude Code \d+\.\d+\.\d+[\s\S]*1 connected[\s\S]*keypad\.log/);
  const { hookKey, deckKey, secret } = station.config();
  for (const key of [hookKey, deckKey, secret]) assert.ok(!(screen + JSON.stringify(status)).includes(key));
  deck.close();
});

test('status before an install says to install', async () => {
  const status = await createWorkstation().status({ env: { PATH: '/nowhere' } });
  assert.deepEqual([status.code, status.ok, status.decks], [1, false, null]);
  assert.match(status.check('config').fix, /slopdeck install$/);
});

test('the fix that status gives for broken hooks mends them, options and all', async () => {
  const station = await installed(['--gate', 'high', '--no-questions']);
  const whole = station.plugin();
  const breakages = [() => writeFileSync(station.pluginFile(), '{}'), () => rmSync(station.copy)];
  for (const breakIt of breakages) {
    breakIt();
    const { code, check } = await station.status();
    assert.deepEqual([code, check('hooks').level], [1, 'fail']);
    await station.ok(['-c', `${check('hooks').fix} --yes`], { bin: '/bin/sh' });
    assert.deepEqual([(await station.status()).code, station.plugin()], [0, whole]);
  }
});

test('status names disabled hooks, a malformed file, readable keys and an old Claude Code', async () => {
  const station = await installed();
  writeFileSync(station.settingsFile, JSON.stringify({ disableAllHooks: true }));
  chmodSync(station.keysFile, 0o644);
  writeFileSync(join(station.bin, 'claude'), '#!/bin/sh\necho "2.1.99 (Claude Code)"', { mode: 0o755 });
  const { check } = await station.status();
  assert.match(check('hooks').fix, /remove "disableAllHooks"/);
  assert.match(check('config').fix, /^chmod 600/);
  assert.match(check('claude').detail, /2\.1\.99, older/);
  assert.equal(check('steering').level, 'warn');
  writeFileSync(station.settingsFile, '{\n"a"}');
  assert.match((await station.status()).check('hooks').detail, /line 2 column 4/);
});

test("status tells of a dead gateway and of the relay's last error", async () => {
  const station = await installed();
  const dead = `http://127.0.0.1:${await freePort()}`;
  station.moveTo(dead);
  assert.equal(await station.ok(['hook'], { input: JSON.stringify(payload('Stop')) }), '');
  await until(async () => (await station.status()).check('relay'));
  const { code, check } = await station.status();
  assert.deepEqual([code, check('gateway').level], [1, 'fail']);
  assert.match(check('relay').detail, RegExp(`last error \\d+ s ago: cannot reach the gateway at ${dead}`));
  await station.refuses(['off'], /cannot reach the gateway/);
});

test("off and on are the deck's Pause and Resume", async () => {
  const station = await installed();
  await station.ok(['off']);
  assert.equal((await station.workspace().state()).paused, true);
  assert.match((await station.status()).check('pause').fix, / on$/);
  await station.ok(['on']);
  assert.equal((await station.workspace().state()).paused, false);
});

test('qr makes a link for a new address and remembers it, while hooks keep theirs', async () => {
  const station = await installed();
  const moved = (await station.pairingLink()).replace(gateway.url, 'https://deck.example');
  assert.ok((await station.ok(['qr', '--address', '<https://deck.example/>.'])).includes(moved));
  await station.ok(['install', '--yes']);
  assert.deepEqual([await station.pairingLink(), station.config().gateway], [moved, gateway.url]);
  await station.refuses(['qr', '--lan'], /not open to this network/);
  await createWorkstation().refuses(['qr'], /no workspace yet/);
});

test('an invited workstation shares the workspace until it is rotated, and status then says what to run', async () => {
  const [first, second] = [await installed(), createWorkstation()];
  const invite = async () => (await first.run(['invite', '--code'])).stdout;
  const code = await invite();
  await second.ok(['install', '--yes', '--join'], { input: `(“${code.replace(/.{60}/g, '$&\r\n')}”).` });
  assert.equal(await second.pairingLink(), await first.pairingLink());

  const [before, deck] = [first.config(), await first.workspace().connect()];
  assert.match(
    await first.ok(['rotate', '--yes']),
    /Every phone must scan the new link, and every other workstation join/,
  );
  assert.deepEqual(await deck.next('bye'), { reason: 'revoked' });
  for (const name of ['hookKey', 'deckKey', 'secret']) assert.notEqual(first.config()[name], before[name]);
  assert.equal((await first.status({ env: { PATH: '/nowhere' } })).code, 0);

  const keys = (await second.status({ env: { PATH: '/nowhere' } })).check('keys');
  assert.match(`${keys.level} ${keys.detail} ${keys.fix}`, /^fail .*expired or was rotated.*slopdeck install.*--join/);
  for (const command of [['qr'], ['qr', '--url'], ['invite'], ['invite', '--code']]) {
    const { stdout, output } = await second.run(command);
    assert.match(output, /will not work: the gateway refuses the hook key.*install --join/);
    assert.doesNotMatch(stdout + (await first.ok(command)), /will not work/);
  }
  await second.refuses(['install', '--yes', '--join', code], /rotated or has expired/);
  await second.refuses(['install', '--yes', '--join', code.slice(0, -9)], /cut short/);
  await second.refuses(['install', '--yes', '--join', await first.pairingLink()], /pairing link, not an invitation/);
  await second.ok(['install', '--yes', '--join', await invite()]);
  assert.equal(await second.pairingLink(), await first.pairingLink());
});

/** Puts a network between a workstation and the gateway. It drops each message for which `loses(path, part)` says so. */
async function behindNetwork(t, station) {
  const network = { loses: () => false };
  const { url, close } = await startProxy(gateway.port, { loses: (request, part) => network.loses(request.url, part) });
  t.after(close);
  station.moveTo(url);
  return network;
}

test('a rotation whose request or reply is lost keeps the workspace', async (t) => {
  const station = await installed(['--direct']);
  await station.ok(['off']);
  const network = await behindNetwork(t, station);
  const rotates = async (steps) => {
    const before = station.config();
    network.loses = () => false;
    await steps();
    const after = station.config();
    for (const name of ['hookKey', 'deckKey', 'secret']) assert.notEqual(after[name], before[name]);
    assert.deepEqual([(await station.workspace().state()).paused, after.rotation], [true, undefined]);
    assert.ok(JSON.stringify(station.settings()).includes(after.hookKey));
  };

  await rotates(() => {
    network.loses = (path, part) => path === '/api/rotate' && part === 'reply';
    return station.ok(['rotate', '--yes']);
  });
  for (const [lost, ...next] of [
    ['request', 'rotate', '--yes'],
    ['reply', 'rotate', '--yes'],
    ['reply', 'qr'],
    ['reply', 'install', '--yes', '--direct'],
  ]) {
    await rotates(async () => {
      network.loses = (_, part) => part === lost;
      const { code, output } = await station.run(['rotate', '--yes']);
      assert.match(`${code} ${output}`, /^1 .*nothing is lost: run .* rotate` again/);
      network.loses = () => false;
      assert.match((await station.status()).check('keys').detail, lost === 'reply' ? /interrupted/ : /accepted/);
      await station.ok(next);
    });
  }
});

test('install mints anew when the old keys have expired', async () => {
  const station = await installed();
  const gone = station.workspace();
  await gone.asDeck('POST', '/api/remove', { hookKey: gone.hookKey });
  const output = await station.ok(['install', '--yes'], { env: { SLOPDECK_MINT_TOKEN: MINT_TOKEN } });
  assert.match(output, /must scan the new link/);
  assert.equal((await station.status()).check('keys').level, 'ok');
});

test('rotate on the standing workspace names the secrets to change, and keeps the link', async () => {
  const station = await installed([], { SLOPDECK_HOOK_TOKEN: HOOK_TOKEN, SLOPDECK_DECK_TOKEN: ` ${DECK_TOKEN}\r\n` });
  const link = await station.pairingLink();
  const { code, output } = await station.run(['rotate', '--yes']);
  assert.match(output, /SLOPDECK_HOOK_TOKEN.*SLOPDECK_DECK_TOKEN/);
  assert.deepEqual([code, await station.pairingLink()], [1, link]);
});

test('risk grades a command without an install', async () => {
  const station = createWorkstation();
  const tier = async (...command) => JSON.parse(await station.ok(['risk', '--json', '--', ...command])).tier;
  assert.equal(await tier('npm install && terraform destroy'), 'high');
  assert.equal(await tier('git commit -m "remove deploy step"'), 'routine');
  assert.equal(await tier('git', 'reset', '--hard'), 'high');
  assert.equal(await tier('git', 'commit', '-m', 'tidy; rm -rf /'), 'routine');
  assert.match(await station.ok(['risk', 'npm install']), /^notable: \S/);
});

test('hook is silent and exits 0 on any arguments, and every other command has help', async () => {
  const station = createWorkstation();
  for (const args of [['--help'], ['--no-such-flag', 'x']]) assert.equal(await station.ok(['hook', ...args]), '');
  const commands = [...(await station.ok(['--help'])).matchAll(/^ {2}([a-z]+) {2,}\S/gm)].map(([, name]) => name);
  assert.ok(commands.includes('install'));
  for (const name of commands.filter((name) => name !== 'help')) {
    assert.match(await station.ok(['help', name]), RegExp(`Usage: slopdeck ${name}`));
  }
});
