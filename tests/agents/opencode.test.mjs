// The real OpenCode on a deck.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { run } from '../support/claude.mjs';
import { until } from '../support/until.mjs';
import { answerQuestion, basicCases, FOR_EVER, killMidTurn, mirroredCases } from './cases.mjs';
import { useDesk } from './desk.mjs';
import * as opencode from './opencode.mjs';

const agent = {
  ...opencode,
  name: 'OpenCode',
  yes: 'Enter',
  grant: 'bash(mkdir *) until OpenCode restarts',
  description: 'May I?',
};

describe('OpenCode', () => {
  const desk = useDesk('opencode', (station, modelUrl) => {
    desk.sandbox = opencode.setUp(station, modelUrl);
    return opencode.start(desk.sandbox);
  });

  // OpenCode is slow to begin its first turn, so when this comes first, Esc is pressed before the model is asked.
  test('Esc at once interrupts a turn', async () => {
    await desk.play(FOR_EVER);
    await agent.interrupt(desk.tui);
    await desk.phase('interrupted');
  });

  basicCases(desk, agent);
  mirroredCases(desk, agent);

  test('a question is answered from the deck', () => answerQuestion(desk, 'question'));

  test('an edit is a diff, and a killed OpenCode ends its turn', async (t) => {
    const start = async () => {
      const tui = await opencode.start(opencode.setUp(desk.station, desk.model.url, { model: 'other' }));
      const filePath = join(desk.station.cwd, 'a.txt');
      desk.scripts.edit = [{ tool: 'edit', input: { filePath, oldString: 'three', newString: '3' } }];
      await tui.submit('play:edit');
      const { body, suggestions, change, answer } = await desk.card();
      assert.deepEqual(
        [body.path, change.numbers.at(-1), suggestions],
        [filePath, 3, ['Every edit request until OpenCode restarts']],
      );
      assert.match(body.diff, /^ one\n.*\n-three\n\+3$/);
      await answer({ action: 'deny' });
      await desk.phase('done');
      return tui;
    };
    const adapters = desk.station.hooks().length;
    await killMidTurn(desk, t, start);
    await until(() => desk.station.hooks().length === adapters);
  });

  test('`opencode run` is done, counts as a script, and exits', async () => {
    const { code, stderr } = await run(desk.sandbox, ['run', 'hello']);
    assert.equal(code, 0, stderr);
    const { session } = await desk.deck.next('ended', ({ session }) => session.unattended);
    assert.equal(session.phase, 'done');
  });
});
