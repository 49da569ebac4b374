// The real Codex on a deck, with its daemon and without.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { run } from '../support/claude.mjs';
import { processes } from '../support/processes.mjs';
import { until } from '../support/until.mjs';
import { answerQuestion, basicCases, FOR_EVER, killMidTurn, mirroredCases } from './cases.mjs';
import * as codex from './codex.mjs';
import { useDesk } from './desk.mjs';
import { isReview } from './mock-model.mjs';

const agent = {
  ...codex,
  name: 'Codex',
  yes: 'y',
  grant: 'Commands that start with mkdir -p always run unasked and outside the sandbox, in all your projects',
  description: 'May I?',
};

function useCodex(daemon) {
  const desk = useDesk('codex', async (station, modelUrl) => {
    desk.sandbox = codex.setUp(station, modelUrl);
    await codex.trustHooks(desk.sandbox);
    return codex.start(desk.sandbox, { daemon });
  });
  basicCases(desk, agent);
  return desk;
}

describe('Codex with its daemon', () => {
  const desk = useCodex(true);
  mirroredCases(desk, agent);

  test('a question in Plan mode is answered from the deck', async (t) => {
    const toggle = (mode) => desk.tui.pressUntil('BTab', () => mode.test(desk.tui.screen()));
    await toggle(/Plan mode/);
    t.after(() => toggle(/^(?![\s\S]*Plan mode[^\n]*$)/));
    await answerQuestion(desk, 'request_user_input');
  });

  test('a follower that starts late catches up with a patch that is waiting', async () => {
    await desk.play(codex.patch('*** Begin Patch\n*** Add File: late.txt\n+late\n*** End Patch'));
    await desk.card();
    const { pid, command } = processes().find(({ command }) =>
      command.startsWith(`${desk.station.copy} hook --agent codex --follow`),
    );
    process.kill(pid, 'SIGKILL');
    await desk.untilState(({ cards }) => cards.length === 0);
    const follower = desk.station.start(command.split(' ').slice(1));
    follower.child.unref();
    const card = await desk.card();
    assert.equal(card.body.diff, '+late');
    await card.answer({ action: 'allow' });
    await desk.phase('done');
  });
});

describe("Codex's automatic reviewer, without the daemon", () => {
  const desk = useDesk('codex', async (station, modelUrl) => {
    desk.sandbox = codex.setUp(station, modelUrl);
    await codex.trustHooks(desk.sandbox);
    return codex.start(desk.sandbox, { daemon: false, args: ['--approve-for-me'] });
  });

  test("settles a call, and a subagent's, with no card and no waiting", async () => {
    desk.scripts.helper = [codex.run('touch helped')];
    await desk.play(codex.run('touch reviewed'), codex.delegate('play:helper'));
    await until(() => desk.station.has('reviewed') && desk.station.has('helped'));
    await desk.phase('done');
    assert.equal(desk.model.requests.filter(isReview).length, 2);
    assert.deepEqual(
      [desk.deck.of('card'), desk.deck.of('state').filter((state) => state.active?.phase === 'waiting')],
      [[], []],
    );
    assert.doesNotMatch(desk.station.trace(), /hook Permission/);
  });
});

describe('Codex without its daemon', () => {
  const desk = useCodex(false);

  test('a card hides the dialog, so it stays up for 30 s, and Esc takes it away', async () => {
    await desk.play(codex.run('touch escaped'));
    const [{ expiresAt, terminal }, { now }] = [await desk.card(), await desk.workspace.state()];
    assert.ok(expiresAt <= now + 30_500 && terminal === 'later', `${expiresAt - now} ${terminal}`);
    assert.match((await desk.station.run(['stop'])).stderr, /Codex offers no way to stop this session/);
    desk.tui.press('Escape');
    await desk.phase('interrupted');
    assert.ok(!desk.station.has('escaped'));
  });

  test('with no deck, the terminal asks', async (t) => {
    desk.deck.close();
    t.after(desk.dock);
    await desk.untilState(({ decks }) => decks === 0);
    await desk.play(codex.run('touch deckless'));
    await Promise.all([desk.tui.waitFor(codex.DIALOG), desk.phase('waiting')]);
    await desk.tui.pressUntil('y', () => desk.station.has('deckless'));
    await desk.phase('done');
  });

  test('a killed Codex ends its turn, and leaves no hook running', async (t) => {
    await killMidTurn(desk, t, () => codex.start(desk.sandbox, { daemon: false }));
    await until(() => desk.station.hooks().length === 0);
  });

  test('a command in another folder does not rename the project', async () => {
    await desk.play({ tool: 'exec_command', input: { cmd: 'ls', workdir: '/etc' } }, FOR_EVER);
    const { active } = await desk.untilState(({ active }) => desk.open(active.content).activity?.text === 'ls');
    assert.equal(desk.open(active.content).project, 'demo');
    codex.interrupt(desk.tui);
    await desk.phase('interrupted');
  });

  test('`codex exec` is done, and counts as a script', async () => {
    const { code, stderr } = await run(desk.sandbox, ['exec', '--skip-git-repo-check', 'hello']);
    assert.equal(code, 0, stderr);
    const { session } = await desk.deck.next('ended', ({ session }) => session.unattended);
    assert.equal(session.phase, 'done');
  });
});
