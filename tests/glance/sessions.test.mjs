// Several sessions on a phone, through a real station whose agents are scripted.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { useDesk } from '../deck/desk.mjs';
import { inPhase, openSession } from '../station/agent.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';
import { counts, pose, shown } from './phone.mjs';

describe('many sessions at a glance', { concurrency: 2 }, () => {
  const desk = useDesk({ ALERT_THRESHOLD_MS: '0' });

  async function sit(t, flags) {
    const workspace = await desk.gateway.workspace();
    const station = await install(workspace, { flags });
    const open = (id, env) =>
      openSession(t, station, id, { env: { CLAUDE_PROJECT_DIR: join(station.home, id), ...env } });
    return { workspace, station, open, deck: await desk.open(t, station.link) };
  }
  const sees = (deck, name) => until(async () => (await shown(deck)) === name, { describe: () => name });
  const bubble = (deck, text) => deck.page.locator('.bubble', { hasText: text }).waitFor();

  test('the longest wait is shown, a tap steps through those that need a person first, and a finish is seen once', async (t) => {
    const { deck, open } = await sit(t);
    const [runs, done, first, second] = ['runs', 'done', 'first', 'second'].map((id) => open(id));
    for (const session of [runs, done, first, second]) await session.prompt();
    first.is('waiting');
    await counts(deck, 3, 1, 0);
    second.is('waiting');
    await done.finish();
    await counts(deck, 1, 2, 1);
    assert.equal(await shown(deck), 'first');
    assert.deepEqual((await deck.seen()).flashes, [], "no flash round another session's name");

    for (const name of ['second', 'done', 'runs']) {
      await deck.tap('Sessions');
      await sees(deck, name);
    }
    await counts(deck, 1, 2, 1);
    await deck.skip(16_000);
    await sees(deck, 'first');
    await deck.page.reload();
    await counts(deck, 1, 2, 0);

    await done.prompt();
    await counts(deck, 2, 2, 0);
    await done.finish();
    await counts(deck, 1, 2, 1);
    await done.hook('SessionEnd.prompt_input_exit');
    await counts(deck, 1, 2, 0);
  });

  test('a failure alerts, says why, is counted and keeps the screen from a session that runs', async (t) => {
    const { deck, open } = await sit(t);
    const [runs, fails] = [open('runs'), open('fails')];
    await runs.prompt();
    await fails.prompt();
    await fails.finish('StopFailure.rate_limit');
    await bubble(deck, 'Rate limit');
    await deck.button('Sessions: 1 running, 0 waiting, 0 finished, 1 failed').waitFor();
    assert.equal((await deck.seen()).buzzes, 1);
    await deck.skip(25_000);
    await runs.hook('PostToolUse.Edit');
    await open('third').prompt();
    await counts(deck, 2, 0, 0);
    assert.equal(await shown(deck), 'fails');
  });

  test("a script's run is counted, and never takes the screen or flashes", async (t) => {
    const { deck, open } = await sit(t);
    const script = open('script', { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' });
    await open('mine').prompt();
    await sees(deck, 'mine');
    await deck.skip(7000);
    await script.prompt();
    await counts(deck, 2, 0, 0);
    await script.finish();
    await counts(deck, 1, 0, 1);
    const { screens, buzzes } = await deck.seen();
    assert.deepEqual([screens.filter((screen) => screen.includes('script')), buzzes], [[], 0]);
  });

  test('the bubble and the pose follow the running call, the subagents and a compaction', async (t) => {
    const { deck, open } = await sit(t);
    const session = open('shop');
    await session.prompt();
    await pose(deck, 'thinking');
    await session.hook('PostToolUse.Edit');
    await session.hook('PreToolUse.Bash', { tool_use_id: 'one' });
    await bubble(deck, 'npm test');
    await pose(deck, 'commanding');
    await deck.skip(20_000);
    await bubble(deck, /npm test0:2\d/);
    await session.hook('PostToolUse.Edit', { tool_use_id: 'one' });
    await bubble(deck, 'cart.js');

    for (const agent_id of ['a', 'b']) await session.hook('SubagentStart', { agent_id });
    await deck.waitForText('2 subagents');
    await pose(deck, 'company');
    await session.hook('SubagentStop', { agent_id: 'a' });
    await deck.waitForText('1 subagent');
    await session.hook('PreCompact', { trigger: 'auto' });
    await bubble(deck, 'Compacting');
    await pose(deck, 'tidying');
    await session.hook('PostCompact', { trigger: 'auto' });
    await pose(deck, 'company');
  });

  test('a background workflow keeps a turn running, and a request for input waits at once', async (t) => {
    const { workspace, open } = await sit(t);
    const session = open('shop');
    await session.prompt();
    await session.hook('Stop', { background_tasks: [{ id: 'w', type: 'workflow', status: 'running' }] });
    await session.hook('Elicitation');
    session.is('waiting');
    assert.equal((await inPhase(workspace, 'shop', 'waiting')).endedAt, null);
  });

  test('a branch tells two sessions of a project apart, on their cards too, and a title can be withheld', async (t) => {
    const { workspace, deck, station, open } = await sit(t, ['--no-titles']);
    const [plain, worktree] = ['a/shop', 'b/shop'].map((folder) => join(station.home, folder));
    mkdirSync(join(plain, '.git/worktrees/tax'), { recursive: true });
    mkdirSync(worktree, { recursive: true });
    writeFileSync(join(plain, '.git/HEAD'), 'ref: refs/heads/main\n');
    writeFileSync(join(plain, '.git/worktrees/tax/HEAD'), 'ref: refs/heads/fix/tax\n');
    writeFileSync(join(worktree, '.git'), `gitdir: ${plain}/.git/worktrees/tax\n`);
    const [one, two] = [open('one', { CLAUDE_PROJECT_DIR: plain }), open('two', { CLAUDE_PROJECT_DIR: worktree })];
    one.is('busy');
    await one.hook('UserPromptSubmit', { session_title: 'A private plan' });
    await sees(deck, 'shop · main');
    await two.prompt();
    await counts(deck, 2, 0, 0);
    const told = (await workspace.state()).sessions.map(({ content }) => station.sealer.open(content).who);
    assert.deepEqual(told.map(({ branch, title }) => [branch, title]).sort(), [
      ['fix/tax', undefined],
      ['main', undefined],
    ]);
    const decision = two.ask('ls');
    await deck.card('fix/tax');
    await deck.deny();
    await decision;
    assert.equal(await deck.button('Stop').count(), 0, 'with no mod there is no Stop');
  });

  test('the last outcome is not shown as the latest once its workstation is out of touch', async (t) => {
    const { workspace, deck, open } = await sit(t);
    const session = open('shop');
    await session.prompt();
    await session.finish();
    await counts(deck, 0, 0, 1);
    const { now, active } = await workspace.state();
    await deck.skip(active.staleAt - now + 600_000);
    await deck.waitForText('shop workstation out of touch');
    assert.equal(await deck.button('Sessions').count(), 0);
  });

  test('64 sessions are all counted and named', async (t) => {
    const { deck, open, workspace, station } = await sit(t);
    for (let number = 0; number < 64; number++) await open(`project-${number}`).prompt();
    await counts(deck, 64, 0, 0);
    const { sessions } = await workspace.state();
    assert.equal(new Set(sessions.map(({ content }) => station.sealer.open(content).project)).size, 64);
  });
});
