// The real OpenCode 2 on a deck, with its shared service and without.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { run } from '../support/claude.mjs';
import { until } from '../support/until.mjs';
import { answerQuestion, basicCases, killMidTurn, mirroredCases, QUESTION } from './cases.mjs';
import { useDesk } from './desk.mjs';
import * as opencode from './opencode2.mjs';

const agent = {
  ...opencode,
  name: 'OpenCode',
  yes: 'Enter',
  grant: 'shell(mkdir *) in this project from now on, even after OpenCode restarts',
};

describe('OpenCode 2', () => {
  const desk = useDesk('opencode', async (station, modelUrl) => {
    desk.sandbox = await opencode.setUp(station, modelUrl);
    return opencode.start(desk.sandbox);
  });
  after(() => opencode.stopService(desk.sandbox));

  /** Uses another terminal for the rest of test `t`. */
  async function openTerminal(t, sandbox, args) {
    const first = desk.tui;
    const tui = await opencode.start(sandbox, args);
    desk.tui = tui;
    t.after(() => {
      tui.close();
      desk.tui = first;
    });
  }

  test('it loads the plugin with no complaint', () => assert.doesNotMatch(desk.tui.screen(), /plugin/i));

  basicCases(desk, agent);
  mirroredCases(desk, agent);

  test('a question is answered from the deck', () => answerQuestion(desk, 'question'));

  test('several choices and free text are answers too, and a question can be dismissed', async () => {
    const questions = [QUESTION, { ...QUESTION, question: 'Which others?', multiple: true }];
    await desk.play({ tool: 'question', input: { questions } }, { tool: 'question', input: { questions: [QUESTION] } });
    const first = await desk.card();
    await first.answer({ action: 'choose', answers: [['Teal'], ['Red', 'Blue']] });
    await desk.untilState(({ cards }) => cards.length === 1 && cards[0].id !== first.id);
    assert.match(desk.lastResult(), /"Teal".*"Red, Blue"/);
    await (await desk.card()).answer({ action: 'deny' });
    await desk.phase('interrupted');
  });

  test('a turn whose subagent works in the background is done once, afterwards', async () => {
    const endings = desk.deck.of('ended').length;
    desk.scripts.late = [{ ...agent.run('touch late'), delayMs: 1000 }];
    await desk.play(agent.delegate('play:late', true));
    const card = await desk.card();
    assert.equal(desk.deck.of('ended').length, endings);
    await card.answer({ action: 'allow' });
    await desk.phase('done');
    assert.deepEqual([desk.station.has('late'), desk.deck.of('ended').length], [true, endings + 1]);
  });

  test("a second folder's request makes one card, outlives its terminal, and then its session closes", async (t) => {
    const cwd = join(desk.station.home, 'projects/shop');
    mkdirSync(cwd);
    const cards = desk.deck.of('card').length;
    await openTerminal(t, { ...desk.sandbox, cwd });
    await desk.play(agent.run('touch there'));
    const { project, session, answer } = await desk.card();
    process.kill(desk.tui.pid, 'SIGKILL');
    await answer({ action: 'allow' });
    await until(() => existsSync(join(cwd, 'there')));
    await until(() => desk.station.trace().includes(`hook End ${session}`));
    assert.deepEqual([project, desk.deck.of('card').length], ['shop', cards + 1]);
    assert.match(await desk.station.ok(['sessions']), /^. .*demo.*\n$/, 'the first terminal keeps its session');
    assert.equal(desk.station.hooks().length, 1, 'the copies of the plugin share one adapter');
  });

  test('`opencode run` beside a terminal counts as a script, and gets no card', async () => {
    const cards = desk.deck.of('card').length;
    desk.scripts.job = [agent.run('touch job')];
    const { code, stderr } = await run(desk.sandbox, ['run', 'play:job']);
    assert.equal(code, 0, stderr);
    const { session } = await desk.deck.next('ended', ({ session }) => session.unattended);
    assert.deepEqual([session.phase, desk.deck.of('card').length], ['done', cards]);
    await until(() => desk.station.trace().includes(`hook End ${session.session}`));
  });

  test('with --standalone, an edit is a diff, a question stays in the terminal, and a kill ends the turn', async (t) => {
    await killMidTurn(desk, t, async () => {
      const config = JSON.stringify({ model: 'mock/other', provider: { mock: { models: { other: {} } } } });
      const env = { ...desk.sandbox.env, OPENCODE_CONFIG_CONTENT: config };
      const tui = await opencode.start({ ...desk.sandbox, env }, ['--standalone']);
      desk.scripts.edit = [
        { tool: 'edit', input: { path: 'a.txt', oldString: 'three', newString: '3' } },
        { tool: 'question', input: { questions: [QUESTION] } },
      ];
      await tui.submit('play:edit');
      const { body, change, answer } = await desk.card();
      assert.deepEqual([body.path, change.numbers.at(-1)], [join(desk.station.cwd, 'a.txt'), 3]);
      assert.match(body.diff, /^ one\n.*\n-three\n\+3$/);
      await answer({ action: 'allow' });
      await Promise.all([tui.waitFor(/Which colour/), desk.phase('waiting')]);
      await tui.pressUntil('Enter', () => /Red/.test(desk.lastResult()));
      await desk.phase('done');
      return tui;
    });
  });
});
