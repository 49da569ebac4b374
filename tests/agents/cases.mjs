// What every agent must do on a deck. `agent` has its `name`, its `DIALOG`, its steps, and the keys of its terminal.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { until } from '../support/until.mjs';
import { TITLE } from './mock-model.mjs';

export const FOR_EVER = { text: 'Too late.', delayMs: 600_000 };
const PATCH = `*** Begin Patch
*** Add File: .env
+KEY=1
*** Update File: a.txt
@@
 one
-two
+2
*** Delete File: b.txt
*** Update File: m.txt
*** Move to: moved.txt
@@
-x
+y
*** End Patch`;

/** The cases that need nothing but hooks. */
export function basicCases(desk, agent) {
  test('a command is shown with its risk, runs once it is allowed, and its turn is done under its name', async () => {
    const command = "touch 'allowed file'; false && git push --force origin main; true";
    await desk.play(agent.run(command), { text: 'Done.', delayMs: 500 });
    const card = await desk.card();
    assert.deepEqual(
      [card.body.command, card.body.description ?? undefined, card.risk.tier, card.agent],
      [command, agent.description, 'high', agent.name],
    );
    assert.ok(!desk.station.has('allowed file'));
    await card.answer({ action: 'allow' });
    const { who, project, activity } = await desk.phase('done');
    assert.deepEqual([who.agent, who.title, project, activity.text], [agent.name, TITLE, 'demo', command]);
    assert.ok(desk.station.has('allowed file'));
    const { stderr } = await desk.station.run(['go', agent.name]);
    assert.match(stderr, /is in tmux 0:0, not attached/, 'its terminal is found');
    const PATH = `${dirname(desk.sandbox.bin)}:${desk.sandbox.env.PATH}`;
    const { level, detail } = (await desk.station.status({ env: { ...desk.sandbox.env, PATH } })).check(desk.agent);
    assert.match(`${level}: ${detail}`, RegExp(`^ok: .*heard from ${agent.name} \\d`));
  });

  test('a denied command does not run, and the model reads the message', async () => {
    await desk.play(agent.run('touch denied'));
    await (await desk.card()).answer({ action: 'deny', message: 'Use make instead.' });
    await desk.phase('done');
    assert.match(JSON.stringify(desk.model.requests.at(-1)), /Use make instead/);
    assert.ok(!desk.station.has('denied'));
  });

  test('a patch shows every file that it touches, and has the risk of the worst', async () => {
    await desk.play(agent.patch(PATCH));
    const { body, fields, risk, answer } = await desk.card();
    const files = fields[0].value.replaceAll(`${desk.station.cwd}/`, '').split('\n').sort();
    assert.deepEqual(files, [
      '.env (new file)',
      'a.txt (changed)',
      'b.txt (deletes the file)',
      'm.txt (moves to moved.txt)',
    ]);
    for (const lines of ['+KEY=1', ' one\n-two\n+2', '-x\n+y']) assert.ok(body.diff.includes(lines), body.diff);
    assert.notEqual(risk.tier, 'routine');
    await answer({ action: 'allow' });
    await desk.phase('done');
    assert.equal(readFileSync(join(desk.station.cwd, 'moved.txt'), 'utf8'), 'y\n');
  });

  test('paused, or sent to the terminal, a prompt waits there', async (t) => {
    t.after(() => desk.workspace.pause(false));
    for (const file of ['asked', 'paused']) {
      await desk.station.ok([file === 'paused' ? 'off' : 'on']);
      await desk.play(agent.run(`touch ${file}`));
      if (file === 'asked') await desk.workspace.answer((await desk.card()).id, { action: 'ask' });
      await Promise.all([desk.phase('waiting'), desk.tui.waitFor(agent.DIALOG)]);
      await desk.tui.pressUntil(agent.yes, () => desk.station.has(file));
      await desk.phase('done');
    }
  });

  test('Esc interrupts a turn', async () => {
    await desk.play(FOR_EVER);
    await Promise.all([desk.phase('running'), desk.thinking()]);
    await agent.interrupt(desk.tui);
    await desk.phase('interrupted');
  });

  test('an API error fails a turn, and says why', async () => {
    await desk.play({ error: { status: 401, type: 'invalid_request_error', message: 'Who are you?' } });
    assert.equal((await desk.phase('failed')).failure, 'authentication_failed');
  });

  test('a card outlasts a restart of the gateway', async () => {
    await desk.play(agent.run('touch restarted'));
    const { id } = await desk.card();
    await desk.gateway.restart();
    await desk.dock();
    const card = await desk.card();
    assert.equal(card.id, id);
    await card.answer({ action: 'allow' });
    await desk.phase('done');
    assert.ok(desk.station.has('restarted'));
  });
}

/** The cases that need the terminal and the deck to ask at once. */
export function mirroredCases(desk, agent) {
  const noDialog = () => until(() => !agent.DIALOG.test(desk.tui.screen()));

  test('an answer in the terminal comes first, and takes the card away', async () => {
    await desk.play(agent.run('touch first; sleep 1'));
    const [{ id, terminal }] = await Promise.all([desk.card(), desk.tui.waitFor(agent.DIALOG)]);
    await desk.tui.pressUntil(agent.yes, () => desk.station.has('first'));
    assert.deepEqual([terminal, (await desk.deck.next('left', (left) => left.id === id)).why], ['mirrors', 'terminal']);
    await desk.phase('done');
  });

  test("don't ask again says what it grants, and grants that", async () => {
    await desk.play(agent.run('mkdir -p always'), agent.run('mkdir -p always again'));
    const card = await desk.card();
    assert.deepEqual(card.suggestions, [agent.grant]);
    await card.answer({ action: 'always', suggestion: 0 });
    await desk.phase('done');
    assert.ok(desk.station.has('again'));
  });

  test('Stop ends a turn that thinks', async () => {
    await desk.play(FOR_EVER);
    await desk.thinking();
    await desk.stop();
    await desk.phase('interrupted');
  });

  for (const [name, stop] of Object.entries({
    Stop: () => desk.stop(),
    'Deny and stop': (card) => card.answer({ action: 'stop' }),
    'Deny and stop with a message': (card) => card.answer({ action: 'stop', message: 'Ask me first.' }),
  })) {
    test(`${name} leaves no dialog that could still run its command`, async () => {
      await desk.play(agent.run('touch stopped'), FOR_EVER);
      const [card] = await Promise.all([desk.card(), desk.tui.waitFor(agent.DIALOG)]);
      await stop(card);
      await Promise.all([desk.phase('interrupted'), noDialog()]);
      assert.ok(!desk.station.has('stopped'));
    });
  }

  test("a subagent's card belongs to its session, which is done only afterwards", async () => {
    desk.scripts.helper = [agent.run('touch helped')];
    await desk.play(agent.delegate('play:helper'));
    const card = await desk.card();
    const { active, sessions } = await desk.untilState(({ active }) => desk.open(active.content).subagents === 1);
    assert.deepEqual(
      [Boolean(card.subagent), card.session, active.phase, sessions.length],
      [true, active.session, card.terminal === 'mirrors' ? 'waiting' : 'running', 1],
    );
    await card.answer({ action: 'allow' });
    await desk.phase('done');
    assert.ok(desk.station.has('helped'));
  });

  test('a card outlasts a station that is killed', async () => {
    await desk.play(agent.run('touch survived'));
    const { id } = await desk.card();
    const seen = desk.deck.of('left').length;
    await desk.station.kill();
    await until(() => desk.deck.of('left').length > seen);
    const card = await desk.card();
    assert.equal(card.id, id);
    await card.answer({ action: 'allow' });
    await desk.phase('done');
    assert.ok(desk.station.has('survived'));
  });

  test('`slopdeck stop` stops it, and the commands that only Claude Code supports say so', async () => {
    await desk.play(FOR_EVER);
    await desk.thinking();
    for (const args of [['send', 'hello'], ['model'], ['effort', 'low'], ['usage', '--session', agent.name]]) {
      const { code, stderr } = await desk.station.run(args);
      assert.match(stderr, RegExp(`works only with Claude Code, and this session belongs to ${agent.name}`));
      assert.equal(code, 1);
    }
    assert.match(await desk.station.ok(['sessions']), RegExp(`^\\* .* busy .*${agent.name}`));
    await desk.station.ok(['stop']);
    await desk.phase('interrupted');
  });
}

/** A question, as both agents' tools take it. */
export const QUESTION = {
  id: 'colour',
  question: 'Which colour?',
  header: 'Colour',
  options: ['Red', 'Blue'].map((label) => ({ label, description: label })),
};

export async function answerQuestion(desk, tool) {
  await desk.play({ tool, input: { questions: [QUESTION] } });
  const { body, answer } = await desk.card();
  assert.deepEqual(body.questions[0].options.slice(0, 2), QUESTION.options);
  await answer({ action: 'choose', answers: [['Blue']] });
  await desk.phase('done');
  assert.match(desk.lastResult(), /Blue/);
}

/** It starts a session of its own with `start`, as it ends it. */
export async function killMidTurn(desk, t, start) {
  const shared = desk.tui;
  desk.tui = await start();
  t.after(() => {
    desk.tui.close();
    desk.tui = shared;
  });
  await desk.play(FOR_EVER);
  const { session } = await desk.phase('running');
  process.kill(desk.tui.pid, 'SIGKILL');
  await desk.untilState(({ running, sessions }) => running === 0 && sessions.every((open) => open.session !== session));
  await desk.deck.next('ended', (ended) => ended.session.session === session && ended.session.phase === 'interrupted');
}
