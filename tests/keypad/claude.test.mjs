// The whole chain: real Claude Code, the relay and the mod, the real gateway, and the plugin from its zip.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { createSandbox, startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { claudeBin, program, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { startHost } from './host.mjs';

const touch = (name) => [{ tool: 'Bash', input: { command: `touch ${name}` } }, { text: `Over with ${name}.` }];
const names = ['yes', 'no', 'halt', 'one', 'two', 'killed', 'run'];
const [gateway, model] = await Promise.all([
  startGateway(),
  startMockModel({
    ...Object.fromEntries(names.map((name) => [name, touch(name)])),
    slow: [{ text: 'Too late.', delayMs: 600_000 }],
    hello: [{ text: 'Hello from the keycap.' }],
    draft: [{ text: 'Got the draft.' }],
    switched: [{ text: 'On the new model.' }],
    broken: [{ error: { status: 400, type: 'invalid_request_error', message: 'no' } }],
  }),
]);
const workspace = await gateway.workspace();
const sandbox = createSandbox({ modelUrl: model.url, project: 'shop' });
const { home, cwd, env } = sandbox;
const tokens = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
mkdirSync(join(home, 'bin'));
symlinkSync(claudeBin, join(home, 'bin/claude'));
env.PATH = `${join(home, 'bin')}:${env.PATH}`;
execFileSync(program('slopdeck'), ['install', '--yes', '--gateway', gateway.url], { env: { ...env, ...tokens }, cwd });

const dials = { 'dial.model': { function: 'model' }, 'dial.session': { function: 'session' } };
const host = await startHost({
  env,
  keys: { status: {}, approve: {}, deny: {}, stop: {}, send: {}, usage: {}, fork: {}, ...dials },
});
const start = (sandbox) => startTui(sandbox, { args: ['--permission-mode', 'default'] });
const terminals = [await start(sandbox)];
const [shop] = terminals;
after(async () => {
  for (const terminal of terminals) terminal.close();
  model.close();
  await Promise.all([host.close(), gateway.stop()]);
});

const made = (name, folder = cwd) => existsSync(join(folder, name));
const asked = (text) =>
  model.requests.findLast(({ messages, tools }) => tools?.length && JSON.stringify(messages).includes(text));
const idle = () => until(() => /#474756/.test(host.picture('stop')), { describe: () => 'Stop to go dark' });

/** A session has an effort, and something to fork, only after a turn. */
async function haveATurn(word) {
  await idle();
  await shop.submit(word);
  await until(() => asked(word));
  await shop.waitFor(RegExp(`${word}[\\s\\S]*Done\\.`));
  await idle();
}

test('Approve runs the command', async () => {
  await shop.submit('play:yes');
  await host.card(/^shop\|touch yes\|Bash$/);
  assert.ok(!made('yes'));
  host.press('approve');
  await shop.waitFor(/Over with yes/);
  assert.ok(made('yes'));
  await host.shows('usage', /^shop\|\d+%/);
});

test('Deny refuses it, and the turn goes on', async () => {
  await shop.submit('play:no');
  await host.card(/touch no/);
  host.press('deny');
  await shop.waitFor(/Over with no/);
  assert.ok(!made('no'));
  assert.equal(model.toolResults().at(-1).is_error, true);
});

test('Stop refuses a card and ends its turn', async () => {
  await shop.submit('play:halt');
  await host.card(/touch halt/);
  host.press('stop');
  await host.shows('status', /STOPPED/);
  await idle();
  assert.ok(!made('halt'));
  assert.doesNotMatch(shop.screen(), /Over with halt/);
});

test('with no card Stop ends the running turn, and with no turn it alerts', async () => {
  await shop.submit('play:slow');
  await until(() => asked('play:slow'));
  await host.card(/^shop\|0:/);
  assert.equal(await host.verdict('stop'), 'showOk');
  await host.shows('status', /STOPPED/);
  assert.equal(await host.verdict('stop'), 'showAlert');
});

test('a Keycap prompts the session that it names', async () => {
  await host.addConfirmed('keycap', { prompt: 'play:hello', label: 'Hi' });
  await host.shows('keycap', /^shop\|HI$/);
  assert.equal(await host.verdict('keycap'), 'showOk');
  await shop.waitFor(/Hello from the keycap/);
  assert.doesNotMatch(host.log(), /play:/);
});

test('Send sends the draft, and alerts when there is none', async () => {
  await idle();
  assert.equal(await host.verdict('send'), 'showAlert');
  shop.press('-l', 'play:draft');
  await shop.waitFor(/play:draft/);
  assert.equal(await host.verdict('send'), 'showOk');
  await shop.waitFor(/Got the draft/);
});

test('the model dial switches the model when pressed', async () => {
  await host.shows('dial.model', /OPUS/);
  host.send('dialRotate', 'dial.model', { ticks: -1 });
  await host.shows('status', /shop\|SONNET\|MODEL\?/);
  assert.equal(await host.verdict('dial.model', () => host.send('dialDown', 'dial.model')), 'showOk');
  await host.shows('dial.model', /SONNET\|MODEL$/);
  await shop.submit('play:switched');
  await shop.waitFor(/On the new model/);
  assert.match(asked('play:switched').model, /sonnet/);
});

test('the effort dial sets the effort of the next turn', async () => {
  await haveATurn('warm-up');
  host.add('dial.effort', { function: 'effort' });
  await host.shows('dial.effort', /^shop\|[A-Z]+\|EFFORT$/);
  host.send('dialRotate', 'dial.effort', { ticks: -1 });
  await host.shows('status', /EFFORT\?/);
  const level = host.reads('status').split('|')[1].toLowerCase();
  assert.equal(await host.verdict('dial.effort', () => host.send('dialDown', 'dial.effort')), 'showOk');
  await shop.submit('play:effort');
  assert.equal((await until(() => asked('play:effort'))).output_config.effort, level);
  await host.shows('status', /^shop\|0:/);
});

test('Fork branches the conversation', async () => {
  await haveATurn('fork-me');
  assert.equal(await host.verdict('fork'), 'showOk');
  await shop.waitFor(/Branched/i);
});

test('Dispatch runs headless with only its tools and no hooks, and saves the output', async () => {
  const folder = scratch('job');
  const dispatch = async (settings, ending) => {
    await host.addConfirmed('dispatch', { folder: `"${folder}" `, ...settings });
    host.press('dispatch');
    await host.shows('dispatch', /RUNNING/);
    await host.shows('dispatch', ending);
  };
  const deck = await workspace.connect();
  await dispatch({ prompt: 'play:run' }, /DENIED/);
  assert.ok(!made('run', folder));
  await dispatch({ prompt: '--help play:run', tools: 'Read\nBash(touch run)' }, /DONE/);
  assert.ok(made('run', folder));
  const runs = join(home, '.local/share/slopdeck/dispatch');
  assert.equal(readFileSync(join(runs, readdirSync(runs).sort().at(-1), 'answer.md'), 'utf8'), 'Over with run.');
  await dispatch({ prompt: 'play:broken' }, /FAILED/);
  deck.close();
  assert.equal(new Set(deck.of('state').map(({ active }) => active?.session)).size, 1);
  assert.deepEqual([deck.of('card'), host.reads('send')], [[], 'shop|SEND']);

  const before = model.requests.length;
  await dispatch({ prompt: 'play:slow' }, /RUNNING/);
  await until(() => model.requests.length > before);
  host.send('keyDown', 'dispatch');
  await host.shows('dispatch', /STOPPED/);

  await host.addConfirmed('dispatch', { prompt: 'play:run', folder: '~/missing' });
  assert.equal(await host.verdict('dispatch'), 'showAlert');
  assert.ok(host.log().includes(`${join(home, 'missing')} is not`));
});

test('with two sessions neither prompt is lost, and the dial picks which is steered', async () => {
  // Its own Claude Code folder and tmux server, and the same slopdeck.
  const other = createSandbox({ modelUrl: model.url, project: 'blog', env: { HOME: home } });
  cpSync(join(sandbox.configDir, 'skills'), join(other.configDir, 'skills'), { recursive: true });
  const blog = await start(other);
  terminals.push(blog);
  await shop.submit('/rename till');
  await shop.waitFor(/renamed/i);
  await shop.submit('play:one');
  await host.shows('status', /touch one/);
  await blog.submit('play:two');
  await host.shows('deny', /\+1/);
  await host.card(/^shop till\|touch one/);
  host.press('approve');
  await host.card(/^blog\|touch two/);
  host.press('approve');
  await Promise.all([shop.waitFor(/Over with one/), blog.waitFor(/Over with two/)]);
  assert.ok(made('one') && made('two', other.cwd));

  await host.shows('send', /^blog/);
  host.send('dialRotate', 'dial.session', { ticks: 1 });
  host.send('dialDown', 'dial.session');
  await host.shows('send', /^shop till\|SEND$/);
});

test('a killed plugin decides nothing, and the terminal still can', async () => {
  await shop.submit('play:killed');
  await host.card(/touch killed/);
  host.child.kill('SIGKILL');
  await host.exited;
  await shop.waitFor(/Do you want to proceed/);
  assert.ok(!made('killed'));
  await shop.pressUntil('1', () => made('killed'));
});
