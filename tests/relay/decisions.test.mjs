// The real Claude Code terminal and a real browser, with every byte between them and the gateway recorded.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { runHeadless, startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, runUntil, startMockModel } from '../support/mock-model.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { startRecorder } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';

const options = ['secret-red', 'secret-blue'].map((label) => ({ label, description: label }));
const questions = [{ question: 'Which secret-colour?', header: 'Colour', multiSelect: false, options }];
const scripts = {
  allow: [
    bash('mkdir secret-folder && cd secret-folder'),
    bash('touch secret-file; echo secret-$((6*7))'),
    { text: 'secret-reply' },
  ],
  recorded: [bash('touch secret-recorded; echo secret-$((3+4))'), { text: 'secret-reply' }],
  deny: [bash('touch secret-denied'), { text: 'secret-understood' }],
  stop: [bash('touch secret-stopped')],
  question: [{ tool: 'AskUserQuestion', input: { questions } }, { text: 'secret-painted' }],
  yes: [bash(runUntil('secret-go')), { text: 'secret-ran' }],
  ask: [bash('touch secret-asked')],
  think: [{ text: 'never', delayMs: 300_000 }],
  delegate: [
    { tool: 'Agent', input: { description: 'secret-task', prompt: 'play:inner', subagent_type: 'general-purpose' } },
  ],
  inner: [bash('touch secret-inner')],
  fail: [{ error: { status: 400, type: 'invalid_request_error', message: 'secret-trouble' } }],
  home: [bash('cd ..')],
  unattended: [bash('touch unattended')],
};

const [gateway, model, browser] = await Promise.all([startGateway(), startMockModel(scripts), launchChromium()]);
const recorder = await startRecorder(gateway.port);
const workspace = await gateway.workspace();
const station = await install(workspace, {
  url: recorder.url,
  modelUrl: model.url,
  project: 'secret-project',
  env: { CLAUDE_CODE_MAX_RETRIES: '0' },
});
const [deck, tui] = await Promise.all([
  openDeck(browser, station.link),
  startTui(station, { args: ['--permission-mode', 'manual'] }),
]);
after(() => Promise.all([tui.close(), browser.close(), recorder.close(), model.close(), gateway.stop()]));

const phase = (wanted) => workspace.untilState((state) => state.active?.phase === wanted);
const told = (text) => until(() => JSON.stringify(model.toolResults()).includes(text));
const dialog = () => tui.waitFor(/Do you want to proceed/);

test('a call allowed on the phone runs, and the project keeps its name after a cd', async () => {
  await tui.submit('secret-prompt play:allow');
  await deck.card('mkdir secret-folder');
  await deck.allow();
  await deck.card('touch secret-file');
  assert.match(await deck.page.getByRole('heading').first().textContent(), /^secret-project/);
  assert.doesNotMatch(await deck.text(), /Unsealed/);
  await deck.allow();
  await deck.waitForState('done');
  assert.ok(station.has('secret-folder/secret-file'));
  await told('secret-42');
  await tui.submit('play:home');
  await until(() => model.toolResults().length === 3);
  await phase('done');
});

test('a call denied on the phone does not run, and the model reads why', async () => {
  await tui.submit('play:deny');
  await deck.card('secret-denied');
  await deck.deny('secret-reason');
  await told('secret-reason');
  await phase('done');
  assert.ok(!station.has('secret-denied'));
});

test('deny and stop ends the turn and its clock', async () => {
  await tui.submit('play:stop');
  await deck.card('secret-stopped');
  await deck.denyAndStop();
  await phase('interrupted');
  assert.ok(!station.has('secret-stopped'));
});

test('a question is answered from the phone', async () => {
  await tui.submit('play:question');
  await deck.card('Which secret-colour?');
  await deck.choose('secret-blue');
  await told('secret-blue');
  await phase('done');
});

test('a Yes in the terminal removes the card while the command still runs', async () => {
  await tui.submit('play:yes');
  const card = await deck.card('secret-go');
  await dialog();
  await tui.pressUntil('Enter', () => station.has('started-secret-go'));
  await deck.cardGone(card);
  await phase('running');
  await until(() => !station.hooks().some((command) => command.includes('--hold')));
  station.touch('secret-go');
  await phase('done');
});

test('a card sent to the terminal shows as waiting there, until Esc', async () => {
  await tui.submit('play:ask');
  await deck.card('secret-asked');
  await deck.ask();
  await phase('waiting');
  await dialog();
  await tui.closeDialog('Escape');
  await phase('interrupted');
  assert.ok(!station.has('secret-asked'));
});

test("a subagent's card outlives its parent's stop, and the clock runs until its work is in", async () => {
  await tui.submit('play:delegate');
  await deck.card('secret-inner');
  assert.equal((await workspace.state()).active.phase, 'running');
  await deck.allow();
  await phase('done');
  assert.ok(station.has('secret-inner'));
});

test('Esc stops the clock though no hook fires, and then no hook of ours runs', async () => {
  await tui.submit('play:think');
  await deck.waitForState('running');
  assert.ok((await phase('running')).active.startedAt);
  tui.press('Escape');
  await deck.waitForText('Interrupted');
  await until(() => station.hooks().length === 0);
  tui.press('C-u');
});

test('an edit shows its diff, and the rest of the file stays home', async () => {
  const file_path = join(station.cwd, 'secret-notes.txt');
  writeFileSync(file_path, 'secret-neighbour\nsecret-old\n');
  scripts.edit = [
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string: 'secret-old', new_string: 'secret-new' } },
  ];
  await tui.submit('play:edit');
  await deck.card('secret-new');
  assert.doesNotMatch(await deck.text(), /secret-neighbour/);
  await deck.allow();
  await phase('done');
  assert.match(readFileSync(file_path, 'utf8'), /secret-new/);
});

test('an API error ends the turn as failed', async () => {
  await tui.submit('play:fail');
  await phase('failed');
});

test('a killed Claude Code stops the clock, takes its card away and leaves no hook', async () => {
  await tui.submit('play:ask');
  await deck.card('secret-asked');
  assert.doesNotMatch(tui.screen(), /hook error/i);
  process.kill(tui.pid, 'SIGKILL');
  await deck.cardGone();
  await phase('interrupted');
  await until(() => station.hooks().length === 0);
  assert.equal(station.lastError(), null);
});

test('no prompt, reply, command, output, path or project name crossed the gateway', async () => {
  // The recording also holds whatever other tests have run before this one.
  const run = runHeadless(station, 'secret-prompt play:recorded', { args: ['--permission-mode', 'manual'] });
  await deck.card('secret-recorded');
  await deck.allow();
  await Promise.all([run, told('secret-7')]);
  assert.match(recorder.up, /"cards":\[\{"id"[\s\S]*POST \/api\/cards\//);
  assert.match(recorder.down, /event: card/);
  const seal = new URLSearchParams(new URL(station.link).hash.slice(1)).get('seal');
  for (const text of ['secret-', 'play:allow', 'play:recorded', 'touch ', station.home, '"Bash"', seal]) {
    assert.ok(!recorder.up.includes(text) && !recorder.down.includes(text), `${text} was sent`);
  }
});

test('a card from `claude -p` says that no terminal will ask, and the run ends as done', async (t) => {
  const witness = await workspace.connect();
  t.after(witness.close);
  const run = runHeadless(station, 'play:unattended', { args: ['--permission-mode', 'manual'] });
  await deck.card(/no terminal will ask/i);
  await deck.allow();
  const { result } = await run;
  const { session } = await witness.next('ended', ({ session }) => session.session === result.session_id);
  assert.equal(session.phase, 'done');
  assert.ok(station.has('unattended'));
  await until(() => station.hooks().length === 0);
});

test('a deck without the secret says to pair again, and still shows a direct card, as unsealed', async () => {
  const stranger = await openDeck(browser, workspace.link);
  const held = station.hook(bashRequest('touch sealed'), ['--hold']);
  await stranger.card(/pair again/i);
  assert.doesNotMatch(await stranger.text(), /touch sealed/);
  await stranger.ask();
  assert.equal(await held, null);

  const direct = await workspace.hold(bashRequest('touch direct'));
  for (const phone of [deck, stranger]) await phone.card(/Unsealed.*touch direct/s);
  direct.hangUp();
});
