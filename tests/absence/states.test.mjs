// What the deck says of a real Claude Code session is true, however its turn goes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, runUntil } from '../support/mock-model.mjs';
import { processes } from '../support/processes.mjs';
import { until } from '../support/until.mjs';
import { openOffice } from './office.mjs';

const agent = (prompt) => ({ tool: 'Agent', input: { description: 'Help', prompt, subagent_type: 'general-purpose' } });
const refusal = { error: { status: 400, type: 'invalid_request_error', message: 'Refused by the mock' } };
const scripts = {
  think: [{ text: 'Never said.', delayMs: 600_000 }],
  push: [bash('git push --force')],
  delegate: [agent('play:help'), { text: 'Never said.', delayMs: 600_000 }],
  help: [bash(runUntil('help')), bash('touch helped')],
  long: [bash(`sleep 3; ${runUntil('long')}; touch long-ended`)],
  first: [bash(runUntil('first'))],
  second: [bash(runUntil('second'))],
  asks: [{ text: '3 tests still fail. Should I change the fixtures or the code?' }],
  server: [{ tool: 'Bash', input: { command: runUntil('server'), run_in_background: true } }],
  doomed: [agent('play:late'), refusal],
  late: [bash(runUntil('late')), bash(runUntil('later'))],
};
const office = await openOffice({ scripts, settings: { permissions: { allow: ['Bash'] } } });
const { station, workspace, pc, session } = office;
const [deck, tui] = await Promise.all([office.dock(), station.open()]);

const started = (name) => until(() => pc.has(`started-${name}`), { describe: tui.screen });
const isRunning = (name) => processes().some(({ command }) => command.includes(`started-${name}`));
const inPhase = (wanted) => session(({ phase }) => phase === wanted);

async function holdStop() {
  await deck.armed('Stop');
  await deck.press('Stop');
  await inPhase('interrupted');
  await deck.release();
  await deck.waitForText('Stopped demo.');
}

test('a command that was refused in the terminal is not shown as running in the next turn', async () => {
  await tui.submit('play:push');
  await deck.card('git push');
  await tui.waitFor(/Do you want to proceed/);
  await tui.closeDialog('Escape');
  await inPhase('interrupted');
  await tui.submit('play:think');
  const { work, activity, movedAt, startedAt } = await inPhase('running');
  assert.deepEqual([work, activity], [undefined, null]);
  assert.ok(movedAt >= startedAt, 'the deck can tell how long it has been quiet');
  await holdStop();
});

test('Stop ends a subagent too', async () => {
  await tui.submit('play:delegate');
  await started('help');
  await holdStop();
  await until(() => !isRunning('help'));
  assert.ok(!pc.has('helped'));
});

test('Stop ends a long command, and no turn follows by itself', async () => {
  await tui.submit('play:long');
  await started('long');
  const asked = station.model.requests.length;
  assert.equal(await station.ok('stop'), 'Stopped demo.');
  await until(() => !isRunning('long'));
  await tui.submit('a person speaks');
  const next = await station.heard('a person speaks');
  assert.equal(
    station.model.requests.slice(asked).find(({ tools }) => tools?.length > 0),
    next,
  );
  assert.ok(!pc.has('long-ended'));
  await inPhase('done');
});

test('Esc with a second prompt typed ends the first turn, and the second gets a timer and an alert', async (t) => {
  const witness = await workspace.connect();
  t.after(witness.close);
  await tui.submit('play:first');
  await started('first');
  await tui.submit('play:second');
  await tui.waitFor(/queued/i);
  const first = await inPhase('running');
  tui.press('Escape');
  await started('second');
  const second = await session(({ phase, startedAt }) => phase === 'running' && startedAt > first.startedAt);
  pc.touch('first');
  pc.touch('second');
  await witness.next('ended', ({ session }) => session.phase === 'done');
  const ends = witness
    .of('ended')
    .map(({ session }) => [session.phase, Math.round((session.startedAt - second.startedAt) / 500) >= 0]);
  assert.deepEqual(ends.slice(0, 2), [
    ['interrupted', false],
    ['done', true],
  ]);
});

test('a turn that ends with a question is no celebration, and the reply stays on the workstation', async () => {
  await tui.submit('play:asks');
  await deck.waitForText('Asks you something');
  assert.equal(await deck.state(), 'attention');
  assert.doesNotMatch(JSON.stringify(await office.sessions()), /fixtures/);
});

test('a finish tells of the command that still runs', async () => {
  await tui.submit('play:server');
  await deck.waitForText(/Done \+ 1 still running/);
  pc.touch('server');
  await session(({ phase, background }) => phase === 'done' && !background);
});

test('a /compact shows as work, and prints nothing of ours in the terminal', async () => {
  scripts.compaction = [{ text: '<summary>So far.</summary>', delayMs: 3000 }];
  await tui.submit('/compact');
  await session(({ work }) => work?.tool === null);
  await tui.waitFor(/Compacted/);
  await session(({ phase, work }) => phase === 'done' && !work);
  assert.doesNotMatch(tui.screen(), /PreCompact|PostCompact/);
  await tui.submit('play:asks');
  await tui.waitFor(/Compacted[\s\S]*fixtures or the code/);
  await session(({ repliedWithQuestion }) => repliedWithQuestion);
});

test('a /compact that fails says why, and offers no Stop meanwhile', async () => {
  scripts.compaction = [{ ...refusal, delayMs: 3000 }];
  await tui.submit('/compact');
  const compacting = await session(({ work }) => work?.tool === null);
  assert.equal(compacting.stop, undefined);
  assert.ok((await inPhase('failed')).failure);
});

test('an automatic compaction shows as work too, and prints nothing of ours', async () => {
  scripts.compaction = [{ text: '<summary>So far.</summary>', delayMs: 3000 }];
  scripts.full = [{ ...bash('true'), tokens: 990_000 }];
  await tui.submit('play:full');
  await session(({ work }) => work?.tool === null);
  await session(({ phase, work }) => phase === 'done' && !work);
  await tui.waitFor(/play:full[\s\S]*Done\./);
  assert.doesNotMatch(tui.screen(), /PreCompact|PostCompact|slopdeck-relay/);
});

test("a failure keeps its reason through its subagent's calls and a restart of the station", async () => {
  const [before] = await office.sessions();
  await tui.submit('play:doomed');
  await started('late');
  const { failure, startedAt } = await session(
    ({ phase, startedAt }) => phase === 'failed' && startedAt > before.startedAt,
  );
  assert.ok(failure);
  pc.touch('late');
  await started('later');
  await pc.kill();
  await office.gateway.restart();
  pc.touch('later');
  const kept = await session((other) => other.phase === 'failed' && Math.abs(other.startedAt - startedAt) < 1000);
  assert.equal(kept.failure, failure);
});
