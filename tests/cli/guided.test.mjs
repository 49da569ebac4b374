// From `slopdeck install` to an approval, with a real terminal, browser and Claude Code.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { freePort } from '../support/ports.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation, OPTIONS, PACKAGE } from '../support/workstation.mjs';
import { approve, SCRIPTS } from './approval.mjs';

const [HOOK_TOKEN, DECK_TOKEN] = ['standing-hook-token-0123456789', 'standing-deck-token-0123456789'];
const [gateway, browser, model] = await Promise.all([
  startGateway({ vars: { HOOK_TOKEN, DECK_TOKEN } }),
  launchChromium(),
  startMockModel(SCRIPTS),
]);
after(() => Promise.all([gateway.stop(), browser.close(), model.close()]));

const INSTALL = ['install', '--yes', '--gateway', gateway.url];
const MINTING = { env: { SLOPDECK_MINT_TOKEN: MINT_TOKEN } };

test('the guided install pairs a phone, which then approves a command', async (t) => {
  const station = createWorkstation({ modelUrl: model.url });
  const zshrc = join(station.home, '.zshrc');
  writeFileSync(zshrc, 'a\n# >>> slopdeck hook token >>>\nexport X=1\n# <<< slopdeck hook token <<<\n');
  const terminal = await station.terminal(t, [], /Where will the screen be[\s\S]*I have the address/);
  terminal.press('Down', 'Down', 'Down', 'Down', 'Enter');
  for (const [question, ...keys] of [
    [/The gateway's address/, 'nonsense', 'Enter'],
    [/must start with http/, ...Array(8).fill('BSpace'), gateway.url, 'Enter'],
    [/Where will the screen be[\s\S]*Where will the screen be/, 'Enter'],
    [/standing workspace\?/, 'Enter'],
    [/SLOPDECK_HOOK_TOKEN/, HOOK_TOKEN, 'Enter'],
    [/SLOPDECK_DECK_TOKEN/, DECK_TOKEN, 'Enter'],
  ]) {
    await terminal.waitFor(question);
    terminal.press(...keys);
  }
  await terminal.waitFor(/questions and plans/);
  assert.doesNotMatch(terminal.screen(), /standing-(hook|deck)/);
  assert.ok(!existsSync(station.configFile));
  terminal.press('Enter');
  for (const question of [/cannot be undone/, /steer your sessions\?/, /Remove the old token's block/]) {
    await terminal.waitFor(question);
    terminal.press('Enter');
  }
  await terminal.waitFor(/Waiting for the deck/);
  assert.equal(readFileSync(zshrc, 'utf8'), 'a\n');
  assert.equal(station.config().installs[0].questions, true);
  assert.equal(station.config().installs[0].gate, 'high');

  const [link, cut] = /(http\S+#deck-token=\S+)&\S+/.exec(terminal.screen());
  const deck = await openDeck(browser, cut);
  t.after(() => deck.close());
  await deck.waitForText('cannot read your workstation');
  await terminal.waitFor(/Still waiting: .*cut short/);
  assert.doesNotMatch(terminal.screen(), /You are set|Exit code/);
  await deck.page.goto(link);
  await deck.waitForText('Your workstation is connected');
  assert.doesNotMatch(await deck.text(), /cannot read/);
  await terminal.waitFor(/You are set[\s\S]*Exit code 0/);

  const claude = await startTui(station, { args: ['--permission-mode', 'manual'] });
  t.after(() => claude.close());
  await claude.submit('play:touch');
  await deck.card('touch approved');
  assert.doesNotMatch(await deck.text(), /Unsealed/);
  await deck.allow();
  await until(() => existsSync(join(station.cwd, 'approved')));
});

test('leaving the guided install changes nothing', async (t) => {
  const station = createWorkstation({ env: MINTING.env });
  const terminal = await station.terminal(t, ['install', '--gateway', gateway.url], /Where will the screen be/);
  terminal.press('Escape');
  await terminal.waitFor(/you left the install.\s+Nothing was changed[\s\S]*Exit code 1\b/);
  assert.deepEqual([station.configFile, station.settingsFile].filter(existsSync), []);
});

test('with no gateway running, the guided install starts one, speaks plainly, and tells what Esc leaves', async (t) => {
  const station = createWorkstation({ env: { ...PACKAGE, SLOPDECK_HOOK_TOKEN: 'left-by-the-node-slopdeck' } });
  t.after(() => station.ok(['serve', '--stop']));
  const install = ['install', '--gateway', `http://127.0.0.1:${await freePort()}`];
  const left = await station.terminal(t, install, /on this computer[\s\S]*same Wi-Fi[\s\S]*anywhere/);
  left.press('Enter');
  await left.waitFor(/questions and plans/);
  left.press('Escape');
  await left.waitFor(/you left the install.\s+The gateway was started[\s\S]*Nothing in Claude Code was changed/);
  assert.deepEqual([station.configFile, station.settingsFile].filter(existsSync), []);

  const terminal = await station.terminal(t, install, /Where will the screen be/);
  await terminal.accept(/Where will/, ...OPTIONS);
  await terminal.waitFor(/Waiting for the deck/);
  assert.doesNotMatch(terminal.screen(), /█|\b(keys?|mod|mint\w*|relay|sealed|station)\b/i);
  const deck = await openDeck(browser, /http\S+#deck-token=\S+/.exec(terminal.screen())[0]);
  t.after(() => deck.close());
  await terminal.waitFor(/You are set/);
});

test('for a deck that is elsewhere, the guided install takes over the gateway that runs in a terminal', async (t) => {
  const station = createWorkstation({ env: PACKAGE });
  const served = await station.serve(t, ['--port', '0']);
  t.after(() => station.ok(['serve', '--stop']));
  const terminal = await station.terminal(t, ['install', '--gateway', served.url], /Where will the screen be/);
  terminal.press('Down', 'Down', 'Down', 'Enter');
  await terminal.waitFor(/address of your tunnel/);
  terminal.press('https://deck.example', 'Enter');
  await terminal.accept(...OPTIONS);
  await terminal.waitFor(/Waiting for the deck/);
  assert.match(terminal.screen(), /█▀/);
  assert.equal((await served.ended).code, 0);
  assert.equal(await station.pairingLink(), served.link.replace(served.url, 'https://deck.example'));
  assert.equal((await station.status()).check('keys').level, 'ok');
});

test('a tab at the old address does not vouch for a tunnel, and `status` checks the tunnel', async (t) => {
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  const old = await openDeck(browser, await station.pairingLink());
  t.after(() => old.close());
  const port = await freePort();
  const terminal = await station.terminal(t, ['install', '--gateway', gateway.url], /Where will the screen be/);
  terminal.press('Down', 'Down', 'Down', 'Enter');
  await terminal.waitFor(/address of your tunnel/);
  terminal.press(`http://localhost:${port}/deck`, 'Enter');
  await terminal.waitFor(/must have no path/);
  terminal.press(...Array(5).fill('BSpace'), 'Enter');
  await terminal.accept(...OPTIONS);
  await terminal.waitFor(RegExp(`Still waiting: a deck is connected, but none at http://localhost:${port}`));
  assert.doesNotMatch(terminal.screen(), /You are set/);
  assert.equal((await station.status()).check('address').level, 'warn');

  const tunnel = createServer((near) => pipeline(near, connect(gateway.port, '127.0.0.1'), near, () => {}));
  t.after(() => tunnel.close());
  await once(tunnel.listen(port, '127.0.0.1'), 'listening');
  const phone = await openDeck(browser, await station.pairingLink());
  t.after(() => phone.close());
  await terminal.waitFor(/You are set/);
  assert.equal((await station.status()).check('address').level, 'ok');
});

test('install --yes fails for a deck with another secret, and succeeds once the console can read', async (t) => {
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  const deck = await openDeck(browser, (await station.pairingLink()).replace(/seal=.*/, `seal=${'A'.repeat(43)}`));
  t.after(() => deck.close());
  const { code, output } = await station.run(INSTALL);
  assert.match(`${code} ${output}`, /^1 [\s\S]*hooks are installed.*cannot read this computer/);
  await station.terminal(t, ['console'], /./);
  await station.workspace().untilState(({ decks }) => decks >= 2);
  await until(async () => /You are set/.test((await station.run(INSTALL)).output));
});

test("a project's install carries an approval", async () => {
  const station = createWorkstation({ modelUrl: model.url });
  await station.ok([...INSTALL, '--project'], MINTING);
  await approve(browser, station);
});

test('a direct install greets the deck, and its gate holds an allowlisted command', async () => {
  const station = createWorkstation({ modelUrl: model.url, settings: { permissions: { allow: ['Bash'] } } });
  const install = [...INSTALL, '--direct', '--gate', 'Bash'];
  await station.ok(install, MINTING);
  const deck = await station.workspace().connect();
  assert.match(await station.ok(install), /handshake went through.*did not confirm/);
  await deck.next('handshake');
  deck.close();
  assert.match(await approve(browser, station), /Unsealed/);
});
