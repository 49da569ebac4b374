// The station's link to a hosted gateway: sockets and plain requests, outages, sleep and limits.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startWorkerd } from '../../bench/lib/workerd.mjs';
import { leaked } from '../gateway/disk.mjs';
import { cableTo } from '../support/cable.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bareStation } from '../support/link.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { startProxy, startRecorder } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { Workspace } from '../support/workspace.mjs';
import { configure } from '../support/workstation.mjs';
import { cardFor, inPhase, openSession } from './agent.mjs';

/** Longer than the ten idle seconds after which workerd wipes an object's memory. */
const NAP_MS = 14_000;
const gateway = await startGateway({ env: 'hosted', vars: { REQUESTS_PER_MINUTE: 30, ALERT_THRESHOLD_MS: 0 } });
after(gateway.stop);

/** An event's id starts with a name that the object makes up each time it wakes. */
const waking = (deck) => deck.events.at(-1).id.split('-')[0];

async function desk(t, url = gateway.url, options = {}) {
  const workspace = await gateway.workspace(options);
  const deck = await workspace.connect();
  t.after(deck.close);
  const station = configure(url, workspace);
  return { workspace, deck, station, session: openSession(t, station, 'session-one') };
}

async function allows({ workspace, deck, station, session }, command) {
  const held = session.ask(command);
  const card = await cardFor(deck, station, command);
  await workspace.answer(card.id, station.sealer.answer(card));
  assert.deepEqual((await held).decision, { behavior: 'allow' });
}

/** A company's proxy: it passes plain requests on and refuses upgrades. As a captive portal it answers all itself. */
async function companyProxy(t) {
  const proxy = { isPortal: false, paths: [] };
  const answers = ({ url }) => {
    if (proxy.isPortal) return [200, {}, '<html>Sign in</html>'];
    proxy.paths.push(url);
  };
  Object.assign(proxy, await startProxy(gateway.port, { answers }));
  t.after(proxy.close);
  return proxy;
}

describe('the link', { concurrency: true }, () => {
  test('lets the workspace be evicted with a station and a deck attached, and is one connection throughout', async (t) => {
    const recorder = await startRecorder(gateway.port);
    t.after(recorder.close);
    const all = await desk(t, recorder.url);
    const { deck, session } = all;
    await session.prompt();
    await session.finish();
    const before = await deck.next('state', ({ active }) => active?.phase === 'done');
    const first = waking(deck);
    await sleep(NAP_MS);
    const { active } = await all.workspace.state();
    assert.deepEqual({ ...active, staleAt: 0 }, { ...before.active, staleAt: 0 });
    await session.prompt();
    await deck.next('state', (state) => state.active?.phase === 'running' && state.now > before.now);
    assert.notEqual(waking(deck), first, 'the object was evicted');
    await allows(all, 'ls');
    assert.equal(recorder.up.match(/^(GET|POST) /gm).length, 1);
    assert.match(recorder.up, /^user-agent: slopdeck\/\d/im);
    assert.equal(new Set(recorder.updates.map(({ version }) => version.round)).size, 1, 'nothing was sent again');
  });

  test('lets a workspace of 64 sessions sleep, and a deck that wakes it soon has every name', async (t) => {
    const { workspace, deck, station } = await desk(t);
    const projects = Array.from({ length: 64 }, (_, number) => `project-${number}`);
    for (const project of projects)
      await openSession(t, station, project, { env: { CLAUDE_PROJECT_DIR: `${station.home}/${project}` } }).prompt();
    await deck.next('state', ({ running }) => running === 64);
    const first = waking(deck);
    await sleep(NAP_MS);
    const late = await workspace.connect();
    t.after(late.close);
    assert.equal((await late.next('state')).running, 64);
    assert.notEqual(waking(late), first, 'the object was evicted');
    const { sessions } = await late.next(
      'state',
      ({ sessions }) => sessions.length > 0 && sessions.every(({ content }) => content),
    );
    assert.deepEqual(sessions.map(({ content }) => station.sealer.open(content).project).sort(), projects.sort());
  });

  test('lets the workspace sleep while a card waits, and a deck that wakes it gets the card', async (t) => {
    const { workspace, deck, station, session } = await desk(t);
    await session.prompt();
    const held = session.ask('ls');
    const [card, first] = [await cardFor(deck, station, 'ls'), waking(deck)];
    // For a card's first minute, its station's heartbeats are too frequent for the runtime to evict the object.
    const slowed = ({ now, cards }) => cards[0]?.lasting.staleAt - now > 60_000;
    await until(() => slowed(deck.state), { timeoutMs: 150_000 });
    await sleep(NAP_MS);
    const late = await workspace.connect();
    t.after(late.close);
    assert.equal((await late.next('card')).id, card.id);
    assert.notEqual(waking(late), first, 'the object was evicted');
    await workspace.answer(card.id, { action: 'ask' });
    assert.equal(await held, null);
    await inPhase(workspace, session.id, 'waiting');
  });

  test('carries the same messages over plain requests where sockets are refused', async (t) => {
    const proxy = await companyProxy(t);
    const all = await desk(t, proxy.url);
    await all.session.prompt();
    await allows(all, 'first');
    await allows(all, 'second');
    await all.session.finish();
    await inPhase(all.workspace, all.session.id, 'done');
    assert.equal((await all.station.status()).station.link, 'requests');
  });

  test("does not take a captive portal's 200 for delivery, and what comes late does not flash", async (t) => {
    const proxy = await companyProxy(t);
    const { workspace, deck, station, session } = await desk(t, proxy.url);
    await session.prompt();
    await session.finish();
    assert.equal((await deck.next('ended')).alert, true);
    proxy.isPortal = true;
    await session.prompt();
    await session.finish();
    await until(() => /does not answer as a slopdeck gateway/.test(station.lastError()));
    await sleep(4000);
    const back = Date.now();
    proxy.isPortal = false;
    await until(() => deck.of('ended').length === 2);
    const { alert, session: late } = deck.of('ended')[1];
    assert.equal(alert, false);
    assert.ok(late.endedAt < back - 3000 && late.startedAt > deck.of('ended')[0].session.startedAt);
    await inPhase(workspace, session.id, 'done');
    await until(() => station.lastError() === null);
  });

  test('that goes silent is replaced: the failure is shown, and a card raised meanwhile comes up', async (t) => {
    const cable = await cableTo(t, gateway.port);
    const { workspace, deck, station, session } = await desk(t, cable.through(gateway.url));
    const other = openSession(t, station, 'session-two');
    await session.prompt();
    await session.finish();
    await other.prompt();
    const { startedAt } = await inPhase(workspace, other.id, 'running');
    cable.cut();
    const held = other.ask('ls');
    await session.prompt();
    await session.finish('StopFailure.unknown');
    assert.equal(await other.ask('inner', 'PermissionRequest.Bash.subagent'), null, 'no dialog mirrors it');
    await other.hook('SubagentStop', { agent_id: payload('PermissionRequest.Bash.subagent').agent_id });
    await until(() => /took too long/.test(station.lastError()));
    cable.mend();
    await deck.next('ended', (ended) => ended.session.phase === 'failed');
    const card = await cardFor(deck, station, 'ls');
    assert.deepEqual([card.alert, (await inPhase(workspace, other.id, 'waiting')).startedAt], [false, startedAt]);
    await workspace.answer(card.id, station.sealer.answer(card));
    assert.deepEqual((await held).decision, { behavior: 'allow' });
  });

  test('ends at once at a rotation and at a removal', async () => {
    for (const route of ['rotate', 'remove']) {
      const workspace = await gateway.workspace();
      const station = await bareStation(workspace);
      await station.update();
      const last = station.next();
      await workspace.asDeck('POST', `/api/${route}`, { hookKey: workspace.hookKey });
      assert.equal((await last).status, 401);
      await station.closed;
      await assert.rejects(bareStation(workspace), /401/);
    }
  });

  test("counts against a stranger's rate limit, and takes only the hook key", async () => {
    const workspace = await gateway.workspace({ open: true });
    await assert.rejects(bareStation({ ...workspace, hookKey: workspace.deckKey }), /403/);
    const station = await bareStation(workspace);
    const refusal = await until(
      async () => {
        const reply = await station.update();
        return reply.status && reply;
      },
      { everyMs: 1 },
    );
    assert.ok(refusal.status === 429 && refusal.retryAfter >= 1);
    await station.closed;
    assert.equal((await workspace.state()).paused, false, 'the deck key has its own allowance');
  });

  test('is all that garbage or a huge frame costs the gateway', async (t) => {
    const all = await desk(t);
    await all.session.prompt();
    for (const [text, status] of [
      ['{"garbage', 400],
      [' '.repeat(600_000), 413],
      [Buffer.from([1, 2, 3]), 413],
    ]) {
      const station = await bareStation(all.workspace);
      assert.equal((await station.send(text)).status, status);
      await station.closed;
    }
    const station = await bareStation(all.workspace);
    station.socket.send(Buffer.alloc(100 << 20));
    await station.closed;
    await allows(all, 'ls');
  });
});

test('while cards are held and nothing changes, no snapshot is written', async (t) => {
  const server = await startWorkerd('worker', { vars: { TRANSPORT: 'socket' }, metered: true });
  t.after(server.stop);
  const workspace = new Workspace(await server.mint());
  const [deck, station] = [await workspace.connect(), await bareStation(workspace)];
  const direct = await workspace.hold(bashRequest('ls'));
  t.after(() => [deck.close(), station.socket.close(), direct.hangUp()]);
  const terms = { question: false, mirrored: true };
  await station.update({
    held: ['c'],
    cards: [{ id: 'c', session: 's', terms, raisedAt: Date.now(), news: true, content: {} }],
  });
  await deck.next('state', ({ cards }) => cards.length === 2);
  const { attachments } = await server.meter();
  await sleep(3000);
  assert.deepEqual([attachments > 0, (await server.meter()).attachments], [true, attachments]);
});

test('none of that reached the disk or a log of the gateway', async () => {
  await gateway.stop();
  assert.deepEqual(leaked(gateway, ['session-one', 'session-two']), []);
});
