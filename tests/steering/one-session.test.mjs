// Every steering command against one real Claude Code session. The tests share it, and each leaves it idle.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { until } from '../support/until.mjs';
import { composer, lastSaid, startWorkstation } from './sessions.mjs';

let station;
let tui;
before(async () => {
  station = await startWorkstation({ files: { '.claude/commands/greet.md': 'Say hello to $ARGUMENTS' } });
  tui = await station.open();
});
after(() => station.close());

const idle = () => station.session('demo', ({ busy }) => !busy);
const composerHolds = (text) => until(() => composer(tui) === text, { describe: () => `${text} on\n${tui.screen()}` });

/** Waits for a prompt to reach the model and for its turn to end. */
async function answered(text) {
  const request = await station.heard(text);
  await idle();
  return request;
}

async function startSlowTurn(name) {
  await station.ok('send', `play:slow ${name}`);
  await station.heard(`play:slow ${name}`);
}

test('a new session has nothing to stop or submit, and no usage yet', async () => {
  assert.match(await station.fails('stop'), /demo: no turn is running/);
  assert.match(await station.fails('send', '--submit'), /composer is empty/);
  assert.match(await station.ok('usage'), /context +unknown/);
});

test('a prompt reaches the model exactly as it was given', async () => {
  const text = 'Say "hi" $(id) `x` \\n 你好 🦀\nsecond line';
  assert.equal(await station.ok('send', text), 'Sent to demo.');
  await answered(text);
});

test('usage gives the context and the cost', async () => {
  await station.ok('send', 'Use some tokens');
  await answered('Use some tokens');
  const { usage } = await station.session('demo', ({ usage }) => usage.tokens);
  assert.deepEqual([usage.tokens, usage.context], [24_000, Math.round((24_000 / usage.window) * 100)]);
  assert.ok(usage.costUsd > 0);
  assert.match(await station.ok('usage'), /^demo: claude-.*\ncontext +\d+% \(24000 of \d+ tokens\)\ncost +\$0\.\d\d/);
});

test('a long text from standard input arrives whole, without its byte order mark and carriage returns', async () => {
  const text = `${'línea 你好\n'.repeat(12_000)}end`;
  const { code, err } = await station.run(['send', '-'], { input: `\ufeff${text}\n`.replaceAll('\n', '\r\n') });
  assert.equal(code, 0, err);
  await answered(text);
  await station.ok('send', '/clear');
  await idle();
});

test('a slash command runs, and other text that starts with a slash is refused', async () => {
  await station.ok('send', '/greet', 'the deck');
  await answered('Say hello to the deck');
  assert.match(await station.fails('send', '/nonesuch'), /Claude Code refused: no command named \/nonesuch/);
  assert.match(await station.fails('send', '/etc/hosts looks wrong'), /put a word before it/);
});

test('a draft adds to what was typed and stays unsent until it is submitted', async () => {
  tui.press('-l', 'Typed');
  await composerHolds('Typed');
  assert.equal(await station.ok('send', '--draft', 'and dictated'), 'Drafted in demo.');
  await composerHolds('Typed and dictated');
  assert.ok(!station.model.requests.flatMap(lastSaid).includes('Typed and dictated'));
  await station.ok('send', '--submit');
  await answered('Typed and dictated');
  await composerHolds('');
});

test('a draft with a long paste in it is left for the user to send', async () => {
  tui.press('-l', `\x1b[200~${'line\r'.repeat(40)}\x1b[201~`);
  await tui.waitFor(/Pasted text #/);
  assert.match(await station.fails('send', '--submit'), /a paste or an image/);
  assert.match(composer(tui), /Pasted text #/);
  tui.press('C-u');
  await composerHolds('');
});

test('a prompt that arrives late, as after a suspension, is never sent', async () => {
  const folder = join(station.sandbox.home, '.local/share/slopdeck/station');
  const name = readdirSync(folder).find((name) => name.endsWith('.sock'));
  const ask = async (request) => {
    const socket = connect(join(folder, name));
    socket.write(`${JSON.stringify({ starter: null, request })}\n`);
    return JSON.parse((await socket.toArray()).join(''));
  };
  const [{ bridge }] = (await ask('posts')).posts;
  const late = [Date.now() - 60_000, { act: { send: 'Stale' } }];
  assert.deepEqual(await ask({ steer: [bridge, late] }), { steered: { Err: 'noAnswer' } });
  await station.ok('send', 'Fresh');
  await answered('Fresh');
  assert.ok(!station.model.requests.flatMap(lastSaid).includes('Stale'));
});

test('stop ends the turn, and a prompt queued behind it then runs', async () => {
  await startSlowTurn('to stop');
  assert.equal(await station.ok('send', 'play:next'), 'Queued for demo, which is busy.');
  assert.equal(await station.ok('stop'), 'Stopped demo.');
  await answered('play:next');
});

test('under a permission dialog a draft is refused, and stop closes the dialog', async () => {
  await station.ok('send', 'play:ask');
  await tui.waitFor(/Do you want to proceed/);
  assert.match(await station.fails('send', '--draft', 'hello'), /a dialog is open/);
  await station.ok('stop');
  await idle();
});

test('the model and the effort change for the next request, with no dialog', async () => {
  assert.match(await station.ok('model', 'sonnet'), /^demo: claude-sonnet/);
  assert.equal(await station.ok('effort', 'low'), 'demo: effort low');
  assert.equal(await station.ok('effort'), 'demo: effort low');
  await station.ok('send', 'play:switched');
  const request = await answered('play:switched');
  assert.match(request.model, /sonnet/);
  assert.match(JSON.stringify(request), /"effort":"low"/);
});

test('a misspelt model or effort changes nothing, and the choices are listed', async () => {
  const before = await station.ok('model');
  assert.match(await station.fails('model', 'sonet'), /takes one of: .*sonnet/);
  assert.match(await station.fails('effort', 'hard'), /low, medium, high/);
  assert.equal(await station.ok('model'), before);
});

test('a model chosen in the terminal is noticed', async () => {
  await station.ok('send', '/clear');
  await idle();
  await tui.submit('/model opus');
  await station.session('demo', ({ model, busy }) => model.includes('opus') && !busy);
});

test('Esc puts a queued prompt back in the composer, and a refused draft is kept', async () => {
  await startSlowTurn('to interrupt');
  await station.ok('send', 'Do not lose me');
  tui.press('Escape');
  await idle();
  await until(() => composer(tui).includes('Do not lose me'), { describe: () => tui.screen() });
  const draft = composer(tui);
  assert.equal(draft.split('Do not lose me').length, 2, draft);
  assert.match(await station.fails('send', '--submit'), /after Esc/);
  await composerHolds(draft);
});
