// A person comes back to prompts that have waited, and to a job that ran while they were away.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { counts } from '../glance/phone.mjs';
import { runHeadless } from '../support/claude.mjs';
import { bash } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { openOffice } from './office.mjs';

const question = {
  question: 'Where should orders live?',
  header: 'Storage',
  multiSelect: false,
  options: ['PostgreSQL', 'SQLite'].map((label) => ({ label, description: label })),
};
const scripts = {
  ask: [bash('touch asked')],
  question: [{ tool: 'AskUserQuestion', input: { questions: [question] } }],
  night: [bash('rm -rf precious'), { text: 'I could not.' }],
};
const office = await openOffice({ scripts, files: { 'precious/work': 'kept', 'a.txt': 'one\ntwo\nthree\n' } });
const { station, workspace, pc } = office;
const file = join(pc.cwd, 'a.txt');
scripts.write = [
  { tool: 'Read', input: { file_path: file } },
  { tool: 'Write', input: { file_path: file, content: 'one\n2\nthree\n' } },
];
const tui = await station.open();

async function dock(t) {
  const deck = await office.dock();
  t.after(() => deck.close());
  return deck;
}

test('a job that the gate stopped in the night is there in the morning, until it is dismissed', async (t) => {
  await runHeadless(pc, 'play:night', { args: ['--allowedTools', 'Bash'] });
  assert.ok(pc.has('precious/work'));
  await office.gateway.restart();
  await office.session(({ refused, phase }) => refused && phase === 'done');
  assert.match(await pc.ok(['gate']), /0 min ago in demo: run rm -rf precious/);
  const deck = await dock(t);
  await deck.skip(8 * 60_000);
  await deck.waitForText(/refused.*rm -rf precious.*Gate refused a call/);
  await deck.tap('Dismiss');
  await deck.waitForState('idle');
});

test('a prompt that came while the phone slept is a card when it wakes', async (t) => {
  await tui.submit('play:ask');
  await tui.waitFor(/Do you want to proceed/);
  await until(async () => /waiting +demo/.test(await station.ok('sessions')));
  const deck = await dock(t);
  await deck.card('touch asked');
  await deck.allow();
  await until(() => pc.has('asked'));
  await office.session(({ phase, unattended }) => phase === 'done' && !unattended);
});

test('a question that was asked during a pause is a card once the deck is resumed', async (t) => {
  const deck = await dock(t);
  await deck.tap('Pause');
  await deck.waitForState('paused');
  await tui.submit('play:question');
  const { asking } = await office.session(({ phase }) => phase === 'waiting');
  assert.deepEqual([asking.topic, asking.text], ['question', question.question]);
  await deck.tap('Resume');
  await deck.card('orders live');
  await deck.choose('SQLite');
  await until(() => JSON.stringify(station.model.toolResults()).includes('SQLite'));
  await workspace.untilState(({ active }) => active.phase === 'done');
});

test('a card whose file has changed while it waited is drawn again', async (t) => {
  const deck = await dock(t);
  await tui.submit('play:write');
  const stale = await deck.card('two');
  writeFileSync(file, `${readFileSync(file, 'utf8')}added by hand\n`);
  assert.notEqual(await deck.card('added by hand'), stale);
  await deck.deny();
  await counts(deck, 0, 0, 1);
});
