// The station with the real Claude Code terminal and a real browser: restarts, parallel prompts and queued turns.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, runUntil, startMockModel } from '../support/mock-model.mjs';
import { scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';

const outside = scratch('outside');
function read(name) {
  writeFileSync(join(outside, name), `text of ${name}`);
  return { tool: 'Read', input: { file_path: join(outside, name) } };
}
const scripts = {
  think: [{ text: 'never', delayMs: 600_000 }],
  brief: [{ text: 'first', delayMs: 4000 }],
  restart: [bash(runUntil('restarted'))],
  parallel: [[read('one'), read('two'), read('three')]],
  twins: [[read('twin'), read('twin'), read('twin')]],
  again: [{ text: 'finished, I think' }],
  more: [bash(runUntil('continued'))],
};
const [gateway, model, browser] = await Promise.all([startGateway(), startMockModel(scripts), launchChromium()]);
const workspace = await gateway.workspace();
const goOnOnce = `[ -e go-on ] && rm go-on && echo '{"decision":"block","reason":"play:more"}'; true`;
const settings = { hooks: { Stop: [{ hooks: [{ type: 'command', command: goOnOnce }] }] } };
const station = await install(workspace, { modelUrl: model.url, settings, env: { SLOPDECK_LOG: '1' } });
const [deck, tui] = await Promise.all([
  openDeck(browser, station.link),
  startTui(station, { args: ['--permission-mode', 'manual'] }),
]);
after(() => Promise.all([tui.close(), browser.close(), model.close(), gateway.stop()]));

const phase = async (wanted) => (await workspace.untilState((state) => state.active?.phase === wanted)).active;
const queue = async (length) =>
  (await workspace.untilState(({ cards }) => cards.length === length)).cards.map(({ id }) => id);
async function watch(t) {
  const witness = await workspace.connect();
  t.after(witness.close);
  return witness;
}

test('after a gateway restart the card is back under its id, the timer is as it was, and the phone can answer', async () => {
  await tui.submit('play:restart');
  const card = await deck.card('restarted');
  const before = await workspace.state();
  await gateway.restart();
  const back = await workspace.untilState(({ cards }) => cards.length === 1);
  const times = ({ cards: [{ lasting }], active }) => [lasting.raisedAt, active.startedAt];
  for (const [at, time] of times(back).entries()) assert.ok(Math.abs(time - times(before)[at]) < 1000);
  await deck.connected();
  assert.equal(await deck.card('restarted'), card);
  await deck.allow();
  await until(() => station.has('started-restarted'));
  station.touch('restarted');
  await phase('done');
});

test('of parallel prompts, each answer in the terminal takes its own card and no other', async (t) => {
  const witness = await watch(t);
  await tui.submit('play:parallel');
  await queue(3);
  await tui.waitFor(/Do you want to proceed/);
  const shown = () =>
    JSON.stringify(
      witness.state.cards.map(
        ({ id }) => station.sealer.open(witness.of('card').find((card) => card.id === id).content).body,
      ),
    );
  // Claude Code asks about parallel calls in no fixed order.
  const asked = () => /Read\(\S*\/(one|two|three)\)[^(]*Do you want to proceed/.exec(tui.screen())?.[1];
  for (const left of [2, 1, 0]) {
    const name = await until(asked, { describe: tui.screen });
    await tui.pressUntil('Enter', () => asked() !== name);
    await until(() => witness.state.cards.length <= left);
    assert.equal(witness.state.cards.length, left);
    assert.ok(!shown().includes(`/${name}`), shown());
  }
  await phase('done');
  assert.deepEqual(
    witness.of('left').map(({ why }) => why),
    Array(3).fill('terminal'),
  );
});

test("of identical prompts, an answer on a deck leaves the others' cards, and so does one in the terminal", async (t) => {
  const witness = await watch(t);
  await tui.submit('play:twins');
  const [first, second, third] = await queue(3);
  const results = () => station.trace().match(/hook Progress/g).length;
  const before = results();
  await workspace.answer(second, station.sealer.answer(await witness.next('card', ({ id }) => id === second)));
  await until(() => results() === before + 1);
  assert.deepEqual(await queue(2), [first, third]);
  await tui.waitFor(/Do you want to proceed/);
  await tui.pressUntil('Enter', () => results() === before + 2);
  assert.deepEqual(await queue(1), [third]);
  await tui.closeDialog('Enter');
  await phase('done');
});

test('a prompt typed during a turn gets a clock of its own', async (t) => {
  const witness = await watch(t);
  const asked = model.requests.length;
  await tui.submit('play:brief');
  await until(() => model.requests.length > asked);
  await tui.submit('play:think');
  const ended = await witness.next('ended');
  const turn = await phase('running');
  assert.equal(ended.session.phase, 'done');
  assert.ok(turn.startedAt > ended.session.startedAt + 3000);
  assert.ok(turn.staleAt < Date.now() + 180_000, 'a workstation that sleeps soon stops showing as running');
  tui.press('Escape');
  await phase('interrupted');
  tui.press('C-u');
});

test('a turn that a Stop hook continues never shows as done in between', async (t) => {
  const witness = await watch(t);
  station.touch('go-on');
  await tui.submit('play:again');
  await deck.card('continued');
  await deck.allow();
  await until(() => station.has('started-continued'));
  assert.deepEqual(witness.of('ended'), []);
  station.touch('continued');
  assert.equal((await witness.next('ended')).session.phase, 'done');
});

test('after a restart the last outcome is back, with no flash', async (t) => {
  await tui.submit('play:brief');
  await phase('running');
  const before = await phase('done');
  // The station is held still, so that the witness is there before it tells the gateway anything.
  const [pid] = station.stations();
  process.kill(pid, 'SIGSTOP');
  t.after(() => process.kill(pid, 'SIGCONT'));
  await gateway.restart();
  const witness = await watch(t);
  process.kill(pid, 'SIGCONT');
  const { session, alert } = await witness.next('ended');
  assert.deepEqual([session.endedAt - session.startedAt, alert], [before.endedAt - before.startedAt, false]);
});
