// The main job: real Claude Code, with direct http hooks, through the gateway.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { createSandbox, directHooks, runHeadless, startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';

const gateway = await startGateway({ runtime: 'wrangler' });
after(gateway.stop);

const manual = ['--permission-mode', 'manual'];
const bash = (command) => ({ tool: 'Bash', input: { command } });

/** ExitPlanMode shows the file that Claude Code has told the model to write. */
function writePlanFile({ messages }) {
  const path = /create your plan at (\S+\.md)/.exec(JSON.stringify(messages))?.[1];
  if (!path) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '# Paint it');
}

async function setUp(t, scripts, { docked = true } = {}) {
  const workspace = await gateway.workspace();
  const model = await startMockModel(scripts, { onRequest: writePlanFile });
  t.after(() => model.close());
  const deck = docked && (await workspace.connect());
  if (deck) t.after(deck.close);
  const sandbox = createSandbox({
    modelUrl: model.url,
    settings: directHooks(workspace),
    env: { ENABLE_TOOL_SEARCH: 'false' },
  });
  let taken = 0;
  return {
    workspace,
    model,
    sandbox,
    made: (file) => existsSync(join(sandbox.cwd, file)),
    nextCard: () => until(() => deck.of('card')[taken]).finally(() => taken++),
    phase: (wanted) => workspace.untilState(({ active, cards }) => active?.phase === wanted && cards.length === 0),
  };
}

test('Allow in a real browser makes the command run', async (t) => {
  const { workspace, sandbox, made } = await setUp(t, { main: [bash('touch made.txt')] }, { docked: false });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await openDeck(browser, workspace.link);
  const exited = runHeadless(sandbox, 'play:main', { args: manual });
  await page.card('touch made.txt');
  assert.ok(!made('made.txt'));
  await page.allow();
  assert.equal((await exited).code, 0);
  assert.ok(made('made.txt'));
  await page.waitForState('done');
});

test('a denial reaches the model, and always allow saves the rule shown', async (t) => {
  const { workspace, model, sandbox, made, nextCard } = await setUp(t, {
    main: [bash('touch made.txt'), bash('npm run one'), bash('npm run two')],
  });
  const exited = runHeadless(sandbox, 'play:main', { args: manual });
  await workspace.answer((await nextCard()).id, { action: 'deny', message: 'Use the makefile.' });
  const card = await nextCard();
  assert.deepEqual(card.content.suggestions, ['Bash(npm run *) in this project, for you']);
  await workspace.answer(card.id, { action: 'always', suggestion: 0 });
  assert.equal((await exited).result.permission_denials.length, 1);
  assert.match(JSON.stringify(model.toolResults()[0].content), /Use the makefile/);
  assert.ok(!made('made.txt'));
  assert.match(readFileSync(join(sandbox.cwd, '.claude/settings.local.json'), 'utf8'), /Bash\(npm run \*\)/);
});

test('a question is answered, and a plan sent back and then approved', async (t) => {
  const options = ['Red', 'Blue, dark'].map((label) => ({ label, description: label }));
  const questions = [
    { question: 'Colours?', header: 'Colours', options, multiSelect: true },
    { question: 'Name?', header: 'Name', options, multiSelect: false },
  ];
  const plan = { tool: 'ExitPlanMode', input: {} };
  const { workspace, model, sandbox, nextCard, phase } = await setUp(t, {
    main: [{ tool: 'AskUserQuestion', input: { questions } }, plan, plan],
  });
  const tui = await startTui(sandbox, { args: ['--permission-mode', 'plan'] });
  t.after(tui.close);
  await tui.submit('play:main');
  await workspace.answer((await nextCard()).id, { action: 'choose', answers: [['Red', 'Blue, dark'], ['Clawd 🦀']] });
  const card = await nextCard();
  assert.deepEqual(card.content.body, { type: 'plan', plan: '# Paint it' });
  await workspace.answer(card.id, { action: 'deny', message: 'Prime it first.' });
  await workspace.answer((await nextCard()).id, { action: 'allow' });
  assert.notEqual((await phase('done')).active.startedAt, null);
  const [answered, sentBack, approved] = model.toolResults().map(({ content }) => content);
  assert.match(answered, /"Colours\?"="Red, .*Blue, dark.*"Name\?"="Clawd 🦀"/);
  assert.match(sentBack, /Prime it first/);
  assert.match(approved, /approved/i);
});

test('the terminal and the deck each follow what the other decides', async (t) => {
  const scripts = Object.fromEntries(['yes', 'esc', 'stop', 'ask'].map((name) => [name, [bash(`touch ${name}.txt`)]]));
  scripts.yes.push(bash('touch next.txt'));
  scripts.feedback = [bash('touch feedback.txt'), bash('touch instead.txt')];
  const { workspace, sandbox, made, nextCard, phase } = await setUp(t, scripts);
  const tui = await startTui(sandbox, { args: manual });
  t.after(tui.close);
  const dialog = (file) => tui.waitFor(new RegExp(`touch ${file}[^]*Do you want to proceed`));
  const only = async (card) => {
    assert.deepEqual(
      (await workspace.state()).cards.map(({ id }) => id),
      [card.id],
    );
    return card;
  };

  await tui.submit('play:yes');
  await Promise.all([nextCard(), dialog('yes')]);
  await tui.pressUntil('1', () => made('yes.txt'));
  await workspace.answer((await only(await nextCard())).id, { action: 'allow' });
  await phase('done');

  await tui.submit('play:feedback');
  await Promise.all([nextCard(), dialog('feedback')]);
  await tui.pressUntil('Up', () => /❯ \d\. No/.test(tui.screen()));
  tui.press('Tab');
  await tui.submit('Not that one.');
  await workspace.answer((await only(await nextCard())).id, { action: 'deny' });
  await phase('done');

  await tui.submit('play:esc');
  await Promise.all([nextCard(), dialog('esc')]);
  await tui.closeDialog('Escape');
  await phase('interrupted');

  await tui.submit('play:ask');
  await workspace.answer((await nextCard()).id, { action: 'ask' });
  await Promise.all([phase('waiting'), dialog('ask')]);
  await tui.pressUntil('1', () => made('ask.txt'));
  await phase('done');

  await tui.submit('play:stop');
  await workspace.answer((await nextCard()).id, { action: 'stop' });
  await until(() => !/Do you want to proceed|esc to interrupt/.test(tui.screen()));
  await phase('interrupted');
  assert.deepEqual(
    ['next', 'feedback', 'instead', 'esc', 'stop'].map((name) => made(`${name}.txt`)),
    [true, false, false, false, false],
  );
});
