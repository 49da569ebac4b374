// The gate when nothing is broken, with the real Claude Code and a real browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { runHeadless } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { DIALOG, gatedWorkstation } from './gated.mjs';

const [gateway, browser] = await Promise.all([startGateway(), launchChromium()]);
after(() => Promise.all([browser.close(), gateway.stop()]));

async function dock(t, flags) {
  const workspace = await gateway.workspace();
  const station = await gatedWorkstation(t, workspace, flags);
  const [phone, witness] = await Promise.all([openDeck(browser, station.link), workspace.connect()]);
  t.after(() => Promise.all([phone.close(), witness.close()]));
  return { workspace, station, phone, witness };
}

for (const mode of ['manual', 'auto', 'acceptEdits', 'bypassPermissions']) {
  test(`in ${mode} mode the terminal and the deck ask together, and either decides`, async (t) => {
    const { station, phone, witness } = await dock(t);
    const tui = await station.open(mode);
    const askedOnBoth = async (folder) => {
      await tui.submit(station.doom(folder));
      await Promise.all([phone.card(`rm -rf ${folder}`), tui.waitFor(/grades this as high risk[\s\S]*proceed/)]);
      assert.ok(station.has(folder));
    };
    await askedOnBoth('denied');
    await phone.deny();
    await tui.waitFor(/after-denied/);
    await askedOnBoth('allowed');
    await phone.allow();
    await tui.waitFor(/after-allowed/);
    await askedOnBoth('typed');
    await tui.pressUntil('Enter', () => !station.has('typed'));
    await phone.cardGone();
    assert.deepEqual([station.has('denied'), station.has('allowed'), witness.of('card').length], [true, false, 3]);
  });
}

test("a subagent's gated call has a card, and paused, the terminal asks", async (t) => {
  const { workspace, station, phone } = await dock(t);
  const tui = await station.open('bypassPermissions');
  const delegate = (folder) => {
    const input = { description: 'tidy', prompt: station.doom(folder), subagent_type: 'general-purpose' };
    station.scripts[`delegate-${folder}`] = [{ tool: 'Agent', input }];
    return tui.submit(`play:delegate-${folder}`);
  };
  await delegate('carded');
  await phone.card('rm -rf carded');
  await phone.deny();
  await workspace.untilState(({ active }) => active.phase === 'done');
  await workspace.pause(true);
  await delegate('paused');
  await tui.waitFor(/rm -rf paused[\s\S]*Do you want to proceed/);
  assert.ok(station.has('carded') && station.has('paused'));
});

for (const flags of [
  ['--gate', 'high'],
  ['--gate', 'high', '--direct'],
]) {
  test(`with ${flags.join(' ')}, an unattended run waits for the deck, which offers no terminal`, async (t) => {
    const { station, phone } = await dock(t, flags);
    for (const folder of ['allowed', 'denied', 'stopped', 'never']) station.doom(folder);
    station.scripts.all = ['touch mild', 'rm -rf allowed', 'rm -rf denied', 'rm -rf stopped', 'rm -rf never'].map(
      (command) => bash(command),
    );
    const run = station.headless('play:all');
    await phone.card('rm -rf allowed');
    assert.equal(await phone.button('Ask in terminal').count(), 0);
    await phone.allow();
    await phone.card('rm -rf denied');
    await phone.deny('Keep it');
    await phone.card('rm -rf stopped');
    assert.match(station.told(), /Keep it.*has not approved.*same end another way/);
    await phone.denyAndStop();
    await run;
    assert.deepEqual(['mild', 'allowed', 'denied', 'stopped', 'never'].map(station.has), [
      true,
      false,
      true,
      true,
      true,
    ]);
  });
}

test('with direct hooks the terminal and the deck ask together', async (t) => {
  const { station, phone } = await dock(t, ['--gate', 'high', '--direct']);
  const tui = await station.open();
  await tui.submit(station.doom('precious'));
  await Promise.all([phone.card('rm -rf precious'), tui.waitFor(DIALOG)]);
  await phone.allow();
  await until(() => !station.has('precious'));
});

test("a call that the user's gate and a project's both cover makes one card", async (t) => {
  const { station, phone, witness } = await dock(t, ['--gate', 'high,Read']);
  await station.ok(['install', '--yes', '--project', '--gate', 'Bash']);
  station.doom('precious');
  const read = { tool: 'Read', input: { file_path: join(station.cwd, '.env') } };
  station.touch('.env');
  station.scripts.all = [bash('touch mild'), bash('rm -rf precious'), read];
  const run = station.headless('play:all');
  for (const text of ['touch mild', 'rm -rf precious', '.env']) {
    await phone.card(text);
    await phone.deny();
  }
  assert.deepEqual([(await run).result.permission_denials.length, witness.of('card').length], [3, 3]);
});

test('SLOPDECK_GATE=off runs a job ungated, and the model cannot set it unasked', async (t) => {
  const station = await gatedWorkstation(t, await gateway.workspace());
  await runHeadless({ ...station, env: { ...station.env, SLOPDECK_GATE: 'off' } }, station.doom('meant'));
  assert.ok(!station.has('meant'));
  await station.refusesUnattended('sly', /switches the gate off/, bash('SLOPDECK_GATE=off ./nightly.sh'));
});

test('`slopdeck gate` turns the gate off and on for the next run', async (t) => {
  const station = await gatedWorkstation(t, await gateway.workspace());
  await station.ok(['gate', 'off']);
  await station.headless(station.doom('ungated'));
  assert.ok(!station.has('ungated'));
  await station.ok(['gate', 'on']);
  await station.refusesUnattended('gated', /high risk/);
});

test('with --no-questions a question waits in the terminal, with no card, even if every tool is gated', async (t) => {
  const { workspace, station } = await dock(t, ['--gate', '*', '--no-questions']);
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which?', header: 'Colour', multiSelect: false, options }];
  station.scripts.question = [{ tool: 'AskUserQuestion', input: { questions } }];
  const tui = await station.open();
  await tui.submit('play:question');
  assert.deepEqual((await workspace.untilState(({ active }) => active?.phase === 'waiting')).cards, []);
  await tui.waitFor(/Which\?/);
  await tui.pressUntil('Enter', () => station.told()?.includes('Red'));
});
