// From `slopdeck install` to an approval, with a real terminal, browser and Claude Code.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { approve, SCRIPTS } from './approval.mjs';
import { createWorkstation } from './workstation.mjs';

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
  const terminal = await station.terminal(t, ['install'], /Local[\s\S]*My own[\s\S]*Hosted/);
  terminal.press('Down', 'Enter');
  for (const [question, ...keys] of [
    [/Your gateway's address/, 'nonsense', 'Enter'],
    [/must start with http/, ...Array(8).fill('BSpace'), gateway.url, 'Enter'],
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
  await terminal.waitFor(/You are set[\s\S]*Exit code 0/);

  const claude = await startTui(station.sandbox, { args: ['--permission-mode', 'manual'] });
  t.after(() => claude.close());
  await claude.submit('play:touch');
  await deck.card('touch approved');
  assert.doesNotMatch(await deck.text(), /Unsealed/);
  await deck.allow();
  await until(() => existsSync(join(station.cwd, 'approved')));
});

test('leaving the guided install changes nothing', async (t) => {
  const station = createWorkstation({ env: MINTING.env });
  const terminal = await station.terminal(t, ['install', '--gateway', gateway.url], /questions and plans/);
  terminal.press('Escape');
  await terminal.waitFor(/Exit code 1\b/);
  assert.deepEqual([station.configFile, station.settingsFile].filter(existsSync), []);
});

test('install --yes fails for a deck with another secret, and succeeds once the console can read', async (t) => {
  const station = createWorkstation();
  await station.ok(INSTALL, MINTING);
  const deck = await openDeck(browser, (await station.link()).replace(/seal=.*/, `seal=${'A'.repeat(43)}`));
  t.after(() => deck.close());
  const { code, output } = await station.run(INSTALL);
  assert.match(`${code} ${output}`, /^1 [\s\S]*hooks are installed.*cannot read this workstation/);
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
