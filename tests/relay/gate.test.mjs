// `install --gate` and `--no-questions`, with the real Claude Code terminal and a real browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { runHeadless, startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';

const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
const scripts = {
  question: [
    {
      tool: 'AskUserQuestion',
      input: { questions: [{ question: 'Which?', header: 'Colour', multiSelect: false, options }] },
    },
  ],
  risks: [bash('touch mild'), bash('rm -rf ~/projects/precious')],
};
const [gateway, model, browser] = await Promise.all([startGateway(), startMockModel(scripts), launchChromium()]);
const workspace = await gateway.workspace();
const allowed = { modelUrl: model.url, settings: { permissions: { allow: ['Bash'] } } };
const station = await install(workspace, { ...allowed, flags: ['--gate', 'Bash,Write', '--no-questions'] });
const tui = await startTui(station, { args: ['--permission-mode', 'manual'] });
after(() => Promise.all([tui.close(), browser.close(), model.close(), gateway.stop()]));

const phase = (wanted) => workspace.untilState((state) => state.active?.phase === wanted);

// The cases share one session, because it is slow to start. Each finds it idle, with a gateway and no deck.
afterEach(() => tui.press('C-u'));

async function dock(t) {
  const deck = await openDeck(browser, station.link);
  t.after(() => deck.close());
  return deck;
}

async function touch(file) {
  scripts[file] = [bash(`touch ${file}`), { text: `after-${file}` }];
  await tui.submit(`play:${file}`);
}

async function runsUnasked(file) {
  await touch(file);
  await tui.waitFor(new RegExp(`after-${file}`), 60_000);
  assert.ok(station.has(file));
}

async function refuseInTerminal(file) {
  await tui.waitFor(/Do you want to proceed/, 60_000);
  assert.ok(!station.has(file));
  await tui.closeDialog('Escape');
}

test('with no deck the gate is off', async () => {
  await workspace.untilState(({ decks }) => decks === 0);
  await runsUnasked('deckless');
});

test('a call that Claude Code would have run is held until it is allowed', async (t) => {
  const deck = await dock(t);
  await touch('allowed');
  await deck.card('touch allowed');
  assert.ok(!station.has('allowed'));
  await deck.allow();
  await until(() => station.has('allowed'));
  await phase('done');
});

test('a denied call does not run', async (t) => {
  const deck = await dock(t);
  await touch('denied');
  await deck.card('touch denied');
  await deck.deny();
  await phase('done');
  assert.ok(!station.has('denied'));
});

test('deny and stop ends the turn', async (t) => {
  const deck = await dock(t);
  await touch('stopped');
  await deck.card('touch stopped');
  await deck.denyAndStop();
  await phase('interrupted');
  await until(() => station.hooks().length === 0);
  assert.equal((await workspace.state()).active.phase, 'interrupted');
  assert.ok(!station.has('stopped') && !tui.screen().includes('after-stopped'));
});

test('Esc takes a held call and its card away', async (t) => {
  const deck = await dock(t);
  await touch('escaped');
  await deck.card('touch escaped');
  tui.press('Escape');
  await deck.cardGone();
  await phase('interrupted');
  await until(() => station.hooks().length === 0);
  assert.ok(!station.has('escaped'));
});

test('Ask in terminal brings up the dialog, and no second card', async (t) => {
  const deck = await dock(t);
  const witness = await workspace.connect();
  await touch('asked');
  await deck.card('touch asked');
  await deck.ask();
  await tui.waitFor(/Do you want to proceed/);
  await until(() => !station.hooks().some((command) => command.includes('--hold')));
  await phase('waiting');
  assert.equal(witness.of('card').length, 1);
  await refuseInTerminal('asked');
  await phase('interrupted');
  witness.close();
});

test('with --no-questions a question waits in the terminal, with no card', async (t) => {
  await dock(t);
  await tui.submit('play:question');
  assert.deepEqual((await phase('waiting')).cards, []);
  await tui.waitFor(/Which\?/);
  await tui.pressUntil('Enter', () => JSON.stringify(model.toolResults()).includes('Red'));
  await phase('done');
});

test('paused, the gate is off', async (t) => {
  await dock(t);
  await workspace.pause(true);
  t.after(() => workspace.pause(false));
  await runsUnasked('paused');
});

test('--gate high holds only high-risk calls, and with a project gate besides each call makes one card', async () => {
  const other = await gateway.workspace();
  const second = await install(other, { ...allowed, files: { '.env': 'KEY=1' }, flags: ['--gate', 'high'] });
  const [phone, witness] = await Promise.all([openDeck(browser, second.link), other.connect()]);
  const play = async (cards) => {
    const run = runHeadless(second, 'play:risks', { args: ['--permission-mode', 'manual'] });
    for (const text of cards) {
      await phone.card(text);
      await phone.deny();
    }
    assert.equal((await run).result.permission_denials.length, cards.length);
  };
  scripts.risks.push({ tool: 'Read', input: { file_path: join(second.cwd, '.env') } });
  await play(['rm -rf', '.env']);
  assert.ok(second.has('mild'));
  assert.equal((await second.run(['install', '--yes', '--no-steering', '--project', '--gate', 'Bash'])).code, 0);
  await play(['touch mild', 'rm -rf', '.env']);
  assert.equal(witness.of('card').length, 5);
  await Promise.all([phone.close(), witness.close()]);
});

test('in auto mode --gate high holds a high-risk call, and Ask in terminal still asks a person', async (t) => {
  const other = await gateway.workspace();
  const files = { 'allowed/file': '', 'asked/file': '' };
  const second = await install(other, { modelUrl: model.url, files, flags: ['--gate', 'high'] });
  const [phone, auto] = await Promise.all([
    openDeck(browser, second.link),
    startTui(second, { args: ['--permission-mode', 'auto'] }),
  ]);
  t.after(() => Promise.all([phone.close(), auto.close()]));
  await auto.waitFor(/auto mode on/);
  scripts.auto = ['allowed', 'asked'].map((folder) => bash(`rm -rf ${join(second.cwd, folder)}`));
  await auto.submit('play:auto');
  await phone.card(/rm -rf.*allowed/);
  assert.ok(second.has('allowed'));
  await phone.allow();
  await phone.card(/rm -rf.*asked/);
  assert.ok(!second.has('allowed'));
  await phone.ask();
  await auto.waitFor(/Do you want to proceed/, 60_000);
  assert.ok(second.has('asked'));
});

test('a gateway that dies under a card brings up the dialog, and while it is down the gate is off', async (t) => {
  const deck = await dock(t);
  await touch('orphaned');
  await deck.card('touch orphaned');
  await gateway.stop();
  t.after(() => gateway.start());
  await refuseInTerminal('orphaned');
  await runsUnasked('offline');
  assert.doesNotMatch(tui.screen().split('play:orphaned')[1], /hook error/i);
  assert.match((await station.run(['status'])).stdout, /cannot reach the gateway/);
});

test('a timeout brings up the dialog', async (t) => {
  await gateway.restart({ BLOCKING_TIMEOUT_MS: 1500 });
  t.after(() => gateway.restart({ BLOCKING_TIMEOUT_MS: '' }));
  const witness = await workspace.connect();
  await touch('unanswered');
  await refuseInTerminal('unanswered');
  assert.equal(witness.of('card').length, 1);
  witness.close();
});
