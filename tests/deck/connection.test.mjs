import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cableTo } from '../support/cable.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { freeze, onBothTransports } from './desk.mjs';
import { injectable } from './inject.mjs';
import { command } from './reporter.mjs';

const suite = (desk, transport) => {
  test('the deck picks the transport, and its key is in no URL', async (t) => {
    const urls = [];
    const before = (page) => {
      for (const event of ['request', 'websocket']) page.on(event, (made) => urls.push(made.url().split('#')[0]));
    };
    const { workspace } = await desk.dock(t, { before });
    const paths = urls.map((url) => new URL(url).pathname).filter((path) => path.startsWith('/api/'));
    assert.deepEqual(paths, ['/api/health', transport === 'sse' ? '/api/stream' : '/api/socket']);
    assert.ok(!urls.join().includes(workspace.deckKey));
    assert.deepEqual([...new Set(urls.map((url) => new URL(url).host))], [new URL(workspace.url).host]);
  });

  test('a half-open connection shows OFFLINE within 15 s, and what it missed comes back with no alert', async (t) => {
    const { station } = await desk.station();
    const cable = await cableTo(t, desk.gateway.port);
    const deck = await desk.open(t, cable.through(station.link), { before: (page) => page.clock.install() });
    const pass = await freeze(deck);
    cable.cut();
    await station.report('progress', 'api', { age: 60_000 });
    await station.report('finish', 'api');
    const held = await station.hold(command('ls'));
    await pass(15_000);
    assert.equal(await deck.state(), 'offline');
    assert.match(await deck.text(), /OFFLINE/);
    await deck.page.locator('[data-expression=offline]').waitFor();

    cable.mend();
    await deck.page.clock.resume();
    await deck.allow();
    assert.deepEqual(await held.answer, { action: 'allow' });
    assert.deepEqual((await deck.seen()).flashes, []);
  });

  test('a quiet connection stays up past the deadlines of a heartbeat and a ping', async (t) => {
    const { deck } = await desk.dock(t);
    let reconnections = 0;
    deck.page.on('request', (request) => request.url().endsWith('/health') && reconnections++);
    const began = await deck.page.evaluate(() => performance.now());
    await until(async () => (await deck.page.evaluate(() => performance.now())) > began + 14_500, { everyMs: 500 });
    assert.deepEqual([reconnections, (await deck.seen()).screens.at(-1)], [0, 'idle']);
  });

  test('a 503, a 429 or a proxy that refuses is only offline: the deck backs off and keeps its pairing', async (t) => {
    const { station } = await desk.station();
    let refusal = { status: 503, json: { error: 'try again' } };
    const tries = [];
    const before = async (page) => {
      await page.clock.install();
      await page.route(/api\/(stream|state)/, async (route) => {
        if (!refusal) return route.fallback();
        tries.push(await page.evaluate(() => performance.now()));
        return route.fulfill(refusal);
      });
      await page.routeWebSocket(/api\/socket/, (socket) => (refusal ? socket.close() : socket.connectToServer()));
    };
    const deck = await desk.open(t, station.link, { before, wait: false });
    await deck.waitForText('OFFLINE');
    const pass = await freeze(deck);
    const untilTries = (count) => until(async () => (await pass(400)) ?? tries.length >= count, { everyMs: 10 });
    for (refusal of [
      { status: 429, json: { error: 'slow down' } },
      { status: 403, body: '<h1>Forbidden</h1>' },
      { status: 503, json: { error: 'try again' } },
    ]) {
      await untilTries(tries.length + 2);
    }
    // The eighth try is the first to wait the longest, 15 s less up to a quarter.
    await untilTries(8);
    assert.ok(tries.at(-1) - tries.at(-2) >= 11_250, `tries at ${tries}`);
    assert.deepEqual((await deck.seen()).screens, ['offline']);
    refusal = null;
    await until(async () => (await pass(1000)) ?? (await deck.state()) === 'idle');
  });

  test('a rotated key says so and what to run, at once and after a reload', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
    for (const _ of ['at once', 'after a reload']) {
      await deck.waitForState('unpaired');
      assert.match(await deck.text(), /Pair again.*expired or was rotated.*slopdeck qr.*slopdeck install/);
      await deck.page.reload();
    }
  });

  test('a displaced deck waits to be asked before it reconnects', async (t) => {
    const { workspace, deck, pass } = await desk.dockFrozen(t);
    const others = [];
    t.after(() => Promise.all(others.map((other) => other.close())));
    while (others.length < 8) others.push(await workspace.connect());
    await deck.waitForText('Too many decks');
    let requests = 0;
    deck.page.on('request', () => requests++);
    await pass(120_000);
    await deck.page.evaluate(() => {
      document.dispatchEvent(new Event('visibilitychange'));
      dispatchEvent(new Event('online'));
    });
    assert.deepEqual([await deck.state(), requests], ['offline', 0]);
    await deck.tap('Reconnect');
    await deck.waitForState('idle');
  });

  if (transport === 'sse') {
    test('a stream is renewed with no gap, and a card being read keeps its place', async (t) => {
      const { workspace, station, deck } = await desk.dock(t, { before: (page) => page.addInitScript(injectable) });
      const held = await station.hold(command('ls'));
      await deck.tap('More');
      await deck.page.evaluate(() => window.inject('event: renew\ndata: {}\n\n'));
      await deck.page.waitForFunction(() => window.streams === 2);
      await station.hold(command('next'), { project: 'api' });
      await deck.card('+1 waiting');
      await deck.tap('Deny and stop');
      assert.deepEqual(await held.answer, { action: 'stop' });
      assert.deepEqual((await deck.seen()).screens, ['offline', 'idle', 'attention']);
      assert.equal((await workspace.state()).decks, 1);
    });
  }

  test('a sealed card is opened, and its answer is sealed with its challenge', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(command('echo 你好'), { terminal: 'never' });
    await deck.card('echo 你好');
    assert.doesNotMatch(await deck.text(), /Unsealed/);
    assert.match(await deck.text(), /No terminal will ask/);
    await deck.allow();
    assert.deepEqual(await held.answer, { action: 'allow' });
  });

  test('a card that another deck answers leaves this one', async (t) => {
    const { station, deck } = await desk.dock(t);
    const other = await desk.open(t, station.link);
    const held = await station.hold(command('ls'));
    await deck.card();
    await other.deny();
    await deck.cardGone(held.id);
  });

  test('a direct card with a line separator in it arrives whole', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    await workspace.hold(bashRequest('echo a\u2028b\n\ndata: c'));
    await deck.card('echo a\\u{2028}bdata: c');
  });
};

onBothTransports('the connection', suite, { concurrency: 3 });
