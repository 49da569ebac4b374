// The plugin as one more deck on the real gateway.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { program, scratch } from '../support/paths.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { ID, pair, startHost } from './host.mjs';

const gateway = await startGateway();
after(() => gateway.stop());

const KEYS = { status: {}, approve: {}, deny: {}, stop: {}, pause: {}, sessions: {} };
const decided = async ({ decision }) => (await decision).hookSpecificOutput?.decision;

async function desk(t, keys = KEYS) {
  const [workspace, env] = [await gateway.workspace(), { HOME: scratch('home') }];
  pair(env.HOME, workspace);
  const host = await startHost({ env, keys });
  t.after(host.close);
  await workspace.untilState(({ decks }) => decks === 1);
  await host.shows('status', /IDLE/);
  return { workspace, host, env };
}

test('it registers, ignores what it does not understand, and exits when its host goes', async (t) => {
  const { host } = await desk(t);
  assert.deepEqual(host.messages[0], { event: 'registerPlugin', uuid: `${ID}.sdPlugin` });
  for (const text of ['{', '[]', '{"event":"somethingNew","payload":7}', '{"event":"keyDown"}']) host.socket.send(text);
  host.socket.ping();
  await once(host.socket, 'pong');
  assert.equal(await host.verdict('approve'), 'showAlert');
  assert.equal(await host.close(), 0);
});

test('Status and Sessions follow a turn, and Pause switches the deck both ways', async (t) => {
  const { workspace, host } = await desk(t);
  await workspace.event(payload('UserPromptSubmit', { cwd: '/code/shop' }));
  await host.shows('status', /^shop\|0:\d\d$/);
  await host.shows('sessions', /^1\|RUNNING/);
  host.press('pause');
  await host.shows('status', /PAUSED/);
  assert.equal((await workspace.state()).paused, true);
  await host.shows('pause', /RESUME/);
  host.press('pause');
  await workspace.untilState(({ paused }) => !paused);
  await host.shows('pause', /PAUSE/);
});

test('a sealed card is shown, approved under seal, and kept out of the log', async (t) => {
  const { host, env, workspace } = await desk(t);
  const hook = spawn(program('slopdeck'), ['hook', '--hold'], { env });
  hook.stdin.end(JSON.stringify(bashRequest('echo "<b>&secret"', { cwd: '/code/shop' })));
  await host.card(/echo/);
  assert.equal(host.reads('status').replaceAll('|', ''), 'shopecho "<b>&secret"Bash');
  assert.doesNotMatch(host.picture('status'), /<b>/);
  host.press('approve');
  const reply = JSON.parse(Buffer.concat(await hook.stdout.toArray()));
  assert.deepEqual(reply.hookSpecificOutput.decision, { behavior: 'allow' });
  await until(() => host.log().includes('allow'));
  for (const text of ['secret', workspace.deckKey, workspace.hookKey]) assert.ok(!host.log().includes(text));
});

test('high risk takes a long press, shown filling, and letting go early decides nothing', async (t) => {
  const { workspace, host } = await desk(t);
  const held = await workspace.hold(bashRequest('rm -rf ~'));
  await host.card(/rm -rf/);
  assert.match(host.reads('approve'), /HOLD/);
  assert.equal(await host.verdict('approve'), 'showAlert');
  assert.equal((await workspace.state()).cards.length, 1);

  const [from, pressed] = [host.messages.length, performance.now()];
  host.send('keyDown', 'approve');
  assert.deepEqual(await decided(held), { behavior: 'allow' });
  assert.ok(performance.now() - pressed >= 1490);
  assert.ok(host.messages.slice(from).filter(({ context }) => context === 'approve').length > 2);
});

test('on a keypad that sends each press and release together, a second press after the wait approves', async (t) => {
  const { workspace, host } = await desk(t);
  const held = await workspace.hold(bashRequest('rm -rf ~'));
  await host.card(/rm -rf/);
  host.press('approve');
  await host.shows('approve', /^Press.again/);
  assert.equal((await workspace.state()).cards.length, 1);
  host.press('approve');
  assert.deepEqual(await decided(held), { behavior: 'allow' });
});

test('Choice keys answer a question', async (t) => {
  const { workspace, host } = await desk(t, { ...KEYS, 'choice.1': { option: 1 }, 'choice.2': { option: 2 } });
  const questions = [{ question: 'Which?', options: [{ label: 'Red' }, { label: '蓝色' }] }];
  const held = await workspace.hold(payload('PermissionRequest.AskUserQuestion.single', { tool_input: { questions } }));
  await host.card(/Which/);
  assert.deepEqual([host.reads('choice.1'), host.reads('choice.2')], ['Red', '蓝色']);
  host.press('choice.2');
  assert.deepEqual((await decided(held)).updatedInput.answers, { 'Which?': '蓝色' });
});

test('it works beside a phone: a card answered there leaves the keys', async (t) => {
  const { workspace, host } = await desk(t);
  const [first, second] = [
    await workspace.hold(bashRequest('ls')),
    await workspace.hold(bashRequest('pwd', { session_id: 's2' })),
  ];
  await host.shows('deny', /\+1/);
  await workspace.answer(first.id, { action: 'deny' });
  await host.card(/pwd/);
  host.press('stop');
  assert.equal((await decided(second)).interrupt, true);
});

test('a plugin killed in the middle of a long press decides nothing', async (t) => {
  const { workspace, host } = await desk(t);
  const held = await workspace.hold(bashRequest('rm -rf ~'));
  await host.card(/rm -rf/);
  host.send('keyDown', 'approve');
  host.child.kill('SIGKILL');
  assert.deepEqual(await held.decision, {});
});

test('with no Approve key showing it is no deck, and still shows the turn', async (t) => {
  const { workspace, host } = await desk(t);
  host.send('willDisappear', 'approve');
  await workspace.untilState(({ decks }) => decks === 0);
  await workspace.event(payload('UserPromptSubmit', { cwd: '/code/shop' }));
  await host.shows('status', /^shop\|0:/);
  assert.deepEqual(await (await workspace.hold(bashRequest('ls'))).decision, {});
  host.add('approve');
  await workspace.untilState(({ decks }) => decks === 1);
});

test('it follows the config, from none through a rotation, with no restart', async (t) => {
  const [workspace, env] = [await gateway.workspace(), { HOME: scratch('home') }];
  const host = await startHost({ env, keys: KEYS });
  t.after(host.close);
  await host.shows('status', /UNPAIRED/);
  pair(env.HOME, workspace);
  await host.shows('status', /IDLE/);
  const { json } = await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
  await host.shows('status', /BAD KEY/);
  pair(env.HOME, { url: workspace.url, ...json });
  await host.shows('status', /IDLE/);
});

test('once displaced it stays away until Status is pressed', async (t) => {
  const { workspace, host } = await desk(t);
  for (let count = 0; count < 8; count += 1) t.after((await workspace.connect()).close);
  await host.shows('status', /DISPLACED/);
  host.press('status');
  await host.shows('status', /IDLE/);
});

test('a dead gateway looks offline, and the keys come back with it, over a socket too', async (t) => {
  const { workspace, host } = await desk(t);
  await workspace.hold(bashRequest('ls'));
  await host.card(/ls/);
  await gateway.stop();
  await host.shows('status', /^OFFLINE$/);
  await host.shows('approve', /offline/);
  assert.equal(await host.verdict('approve'), 'showAlert');

  await gateway.start({ TRANSPORT: 'socket' });
  await host.shows('status', /IDLE/);
  const held = await workspace.hold(bashRequest('pwd'));
  await host.card(/pwd/);
  host.press('deny');
  assert.equal((await decided(held)).behavior, 'deny');
});
