// `slopdeck serve` on real wrangler. The network is only ever reached through loopback addresses.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { bashRequest, payload } from '../support/payloads.mjs';
import { freePort } from '../support/ports.mjs';
import { until } from '../support/until.mjs';
import { request, Workspace } from '../support/workspace.mjs';
import { createWorkstation, descendants, filesHolding, PACKAGE, processes } from './workstation.mjs';

/** Sends bytes as they are, and resolves to the status of each reply. */
async function statuses(host, port, ...requests) {
  const socket = connect(port, host);
  await once(socket, 'connect');
  const seen = [];
  for (const text of requests) {
    let reply = '';
    socket.removeAllListeners('data').on('data', (data) => (reply += data));
    socket.write(`${text}\r\n\r\n`);
    await until(() => reply.includes('}') || /content-length: 0/i.test(reply), { describe: () => `${text}: ${reply}` });
    seen.push(`${reply.split(' ')[1]} ${/no such route|Host header|"slopdeck"/.exec(reply)?.[0] ?? ''}`.trim());
  }
  socket.destroy();
  return seen;
}

async function assertEnds(served, signal) {
  const started = descendants(served.child.pid);
  assert.ok(started.some(({ command }) => command.includes('workerd')));
  const left = () => processes().filter(({ pid }) => started.some((process) => process.pid === pid));
  const { code } = await served.stop(signal);
  if (signal === 'SIGKILL') return until(() => left().length === 0);
  assert.deepEqual({ code, left: left() }, { code: 0, left: [] });
}

test('a local gateway, from its first start to its second', async (t) => {
  const station = createWorkstation();
  const [port, state] = [await freePort(), join(station.cwd, 'state')];
  const served = await station.serve(t, ['--port', `${port}`, '--state', 'state'], { env: PACKAGE });

  await t.test('the next command runs as printed, and keeps the link that was scanned', async () => {
    assert.equal(await station.link(), served.link);
    await station.ok(['-c', `${served.next} --yes`], { bin: 'sh' });
    assert.equal(await station.link(), served.link);
    assert.match(served.output, /--lan.*\n.*--public-url/);
  });

  await t.test('it serves the deck on 127.0.0.1 alone, and mints for nobody else', async () => {
    assert.match((await request(`${served.url}/`, {})).text, /<html/);
    await assert.rejects(once(connect(port, '127.0.0.2'), 'connect'), { code: 'ECONNREFUSED' });
    assert.equal((await request(`${served.url}/api/mint/hosted`, { method: 'POST' })).status, 401);
  });

  await t.test('streams and hang-ups pass through it', async () => {
    const workspace = station.workspace();
    const deck = await workspace.connect();
    const answered = await workspace.hold(bashRequest('ls'));
    await workspace.answer(answered.id, { action: 'allow' });
    assert.equal((await answered.decision).hookSpecificOutput.decision.behavior, 'allow');
    const dropped = await workspace.hold(bashRequest('pwd'));
    await deck.next('card', ({ id }) => id === dropped.id);
    dropped.hangUp();
    await workspace.untilState(({ cards }) => cards.length === 0);
    deck.close();
    await workspace.untilState(({ decks }) => decks === 0);
  });

  await t.test('a second gateway cannot share its state', () =>
    station.refuses(['serve', '--port', '0', '--state', state], /another `slopdeck serve` has it/, { env: PACKAGE }),
  );

  await t.test('Ctrl+C leaves no process, and no key in the state folder', async () => {
    await station.ok(['rotate']);
    await station.ok(['off']);
    await assertEnds(served, 'SIGINT');
    const { hookKey, deckKey, secret } = station.config();
    for (const key of [hookKey, deckKey, secret]) assert.deepEqual(filesHolding(state, key), []);
    assert.match((await station.status()).check('gateway').fix, /serve --again$/);
  });

  await t.test(
    'the installed copy starts it again with the rotated workspace, and a kill leaves nothing',
    async (t) => {
      const again = await station.serve(t, ['--again'], { bin: station.copy, cwd: '/', env: { PATH: '/nowhere' } });
      assert.equal(again.url, served.url);
      assert.equal(again.link, await station.link());
      assert.notEqual(again.link, served.link);
      assert.match(again.next, /status$/);
      assert.equal((await station.workspace().state()).paused, true);
      await station.ok(['uninstall', '--delete-workspace']);
      assert.match((await station.run(['install', '--yes', '--gateway', again.url])).output, /Restart it/);
      await assertEnds(again, 'SIGKILL');
    },
  );
});

test('a gateway opened to a network, with standing tokens and sockets', async (t) => {
  const station = createWorkstation();
  const [hookKey, deckKey] = ['hook-$HOME-#-"token"-0123456789', 'deck-$PATH-+&=-0123456789abcdef'];
  const env = { ...PACKAGE, SLOPDECK_HOOK_TOKEN: hookKey, SLOPDECK_DECK_TOKEN: deckKey, SLOPDECK_TRANSPORT: 'socket' };
  const served = await station.serve(t, ['--port', '0', '--lan', '--public-url', 'https://deck.example/'], { env });
  const port = Number(new URL(served.url).port);
  const outside = (...requests) => statuses('127.0.0.2', port, ...requests);
  const get = (target, headers = 'Host: localhost') => `GET ${target} HTTP/1.1\r\n${headers}`;

  await t.test('the link has the public address, before and after an install', async () => {
    assert.ok(served.link.startsWith(`https://deck.example/#deck-token=${encodeURIComponent(deckKey)}&seal=`));
    await station.ok(['install', '--yes']);
    assert.equal(await station.link(), served.link);
    assert.equal(station.config().gateway, served.url);
  });

  await t.test('a deck connects from outside by WebSocket', async () => {
    const workspace = new Workspace({ url: `http://127.0.0.2:${port}`, hookKey, deckKey });
    const deck = await workspace.connect();
    await workspace.pause(true);
    await deck.next('state', ({ paused }) => paused);
    deck.socket.send('ping');
    await until(() => deck.heartbeats > 0);
    deck.close();
    await workspace.untilState(({ decks }) => decks === 0);
  });

  await t.test("a proxy's host name and a large hook pass, and one past the limit is refused", async () => {
    assert.deepEqual(await outside(get('/api/health', 'Host: deck.example')), ['200 "slopdeck"']);
    const post = (size) =>
      station.workspace().asHook('POST', '/api/events', payload('Stop', { pad: 'x'.repeat(size) }));
    assert.deepEqual([(await post(3e6)).status, (await post(9e6)).status], [200, 413]);
  });

  await t.test("wrangler's tooling is out of reach in any spelling, also on a connection kept alive", async () => {
    for (const target of [
      '/cdn-cgi/explorer/api/d1/database',
      '/CDN-CGI/handler/scheduled',
      '//cdn-cgi/trace',
      '/api/../cdn-cgi/trace',
      '/api/%2e%2e/cdn%2dcgi/trace',
      '/%63dn-cgi/trace',
      '/api\\..\\cdn-cgi/trace',
      'http://localhost/cdn-cgi/trace',
      '/__scheduled',
    ]) {
      assert.deepEqual(await outside(get('/api/health'), get(target)), ['200 "slopdeck"', '404 no such route'], target);
    }
    assert.deepEqual(await outside(get('/', 'Host: localhost/cdn-cgi/trace?')), ['400 Host header']);
    const redirected = get('/api/health', 'Host: localhost\r\nMF-Original-URL: http://localhost/cdn-cgi/trace');
    assert.deepEqual(await outside(redirected), ['200 "slopdeck"']);
  });

  await t.test('no token is in an argument, the output or the state, and SIGTERM leaves no process', async () => {
    const commands = descendants(served.child.pid).map(({ command }) => command);
    await assertEnds(served, 'SIGTERM');
    for (const key of ['hook-$', 'deck-$']) {
      assert.ok(![...commands, served.output].join().includes(key));
      assert.deepEqual(filesHolding(join(station.dataFolder, 'gateway'), key), []);
    }
  });
});

test('a busy port is named', async (t) => {
  const server = createServer().listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const { port } = server.address();
  await createWorkstation().refuses(['serve', '--port', `${port}`], RegExp(`port ${port} is already in use`), {
    env: PACKAGE,
  });
});

test('a bad setting is named before anything starts', async () => {
  const serve = (why, env) =>
    createWorkstation().refuses(['serve', '--port', '0'], why, { env: { ...PACKAGE, ...env } });
  await serve(/SLOPDECK_PERMISSION_TIMEOUT_MS must be/, { SLOPDECK_PERMISSION_TIMEOUT_MS: 'soon' });
  await serve(/SLOPDECK_DECK_TOKEN must be set/, { SLOPDECK_HOOK_TOKEN: 'a-hook-token-that-is-long-enough' });
});

test('without the built gateway or a new enough Node it says what is missing', async () => {
  const station = createWorkstation();
  const serve = (why, env) => station.refuses(['serve', '--port', '0'], why, { env: { ...PACKAGE, ...env } });
  await serve(/holds no built gateway/, { SLOPDECK_PACKAGE_DIR: station.cwd });
  await serve(/needs Node 22\.19/, { SLOPDECK_NODE: '/bin/true' });
  await station.refuses(['serve', '--again'], /no gateway has run here yet/);
});
