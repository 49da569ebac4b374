// `slopdeck serve` in a terminal, on real workerd. The network is only ever reached through loopback addresses.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { filesHolding } from '../support/files.mjs';
import { startGateway } from '../support/gateway.mjs';
import { root } from '../support/paths.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { freePort } from '../support/ports.mjs';
import { descendants, processes } from '../support/processes.mjs';
import { until } from '../support/until.mjs';
import { request, Workspace } from '../support/workspace.mjs';
import { createWorkstation, PACKAGE } from '../support/workstation.mjs';

/** A request as `fetch` cannot make it: with any Host header, or from another address. Resolves to its status. */
async function statusOf(url, options) {
  const [response] = await once(httpRequest(url, { agent: false, ...options }).end(), 'response');
  return response.resume().statusCode;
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
    assert.equal(await station.pairingLink(), served.link);
    await station.ok(['-c', `${served.next} --yes`], { bin: 'sh' });
    assert.equal(await station.pairingLink(), served.link);
    assert.match(served.output, /in a browser on this computer/);
    assert.doesNotMatch(served.output, /[█▀▄]/, 'no phone could use a QR code of this link');
  });

  await t.test('it serves the deck on 127.0.0.1 alone, and mints for nobody else', async () => {
    const deck = await fetch(served.url);
    assert.match(await deck.text(), /<html/);
    assert.match(deck.headers.get('content-security-policy'), /default-src 'none'/);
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
    await station.ok(['rotate', '--yes']);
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
      assert.equal(again.link, await station.pairingLink());
      assert.notEqual(again.link, served.link);
      assert.match(again.next, /status$/);
      assert.equal((await station.workspace().state()).paused, true);
      await station.ok(['uninstall', '--delete-workspace', '--yes']);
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

  await t.test('the link has the public address, before and after an install', async () => {
    assert.ok(served.link.startsWith(`https://deck.example/#deck-token=${encodeURIComponent(deckKey)}&seal=`));
    await station.ok(['install', '--yes']);
    assert.equal(await station.pairingLink(), served.link);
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
    assert.equal(await statusOf(`http://127.0.0.2:${port}/api/health`, { headers: { host: 'deck.example' } }), 200);
    const post = (size) =>
      station.workspace().asHook('POST', '/api/events', payload('Stop', { pad: 'x'.repeat(size) }));
    assert.deepEqual([(await post(3e6)).status, (await post(9e6)).status], [200, 413]);
  });

  await t.test('the runtime serves nothing but the deck and the API', async () => {
    for (const path of ['/cdn-cgi/explorer/api/d1/database', '/__scheduled', '/_headers', '/..%2f..%2fworkerd.capnp']) {
      assert.equal(await statusOf(`http://127.0.0.2:${port}`, { path }), 404, path);
    }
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

test('open mints are counted by the address that they come from, whatever a header claims', async (t) => {
  const env = { ...PACKAGE, SLOPDECK_HOSTED_MINT: '1', SLOPDECK_MINTS_PER_MINUTE: '1' };
  const { url } = await createWorkstation().serve(t, ['--port', '0'], { env });
  const mint = (localAddress, claimed) =>
    statusOf(`${url}/api/mint/hosted`, { method: 'POST', localAddress, headers: { 'cf-connecting-ip': claimed } });
  assert.deepEqual(
    [await mint('127.0.0.2', 'a'), await mint('127.0.0.2', 'b'), await mint('127.0.0.3', 'a')],
    [201, 429, 201],
  );
});

test('a state folder that `wrangler dev` wrote keeps its keys, its link and its pause switch', async (t) => {
  const station = createWorkstation();
  const former = await startGateway({ runtime: 'wrangler' });
  const workspace = await former.workspace();
  await workspace.pause(true);
  await former.stop();
  // What the first release's `serve` added to wrangler's files.
  const { hookKey, deckKey } = workspace;
  const [id, secret] = ['0123456789abcdef0123456789abcdef', Buffer.alloc(32, 7).toString('base64url')];
  const minted = { version: 1, gateway: former.url, local: true, hookKey, deckKey, secret, installs: [] };
  const options = { state: former.stateDir, port: former.port, lan: false, publicUrl: null, settings: {} };
  const record = { version: 1, id, startedAt: 1, ...options, package: { folder: root, node: process.execPath } };
  const records = join(dirname(station.configFile), 'gateways');
  mkdirSync(records, { recursive: true });
  writeFileSync(join(records, `${id}.json`), JSON.stringify({ ...record, workspaces: { minted, standing: null } }));
  writeFileSync(join(former.stateDir, 'slopdeck-id'), id);

  const served = await station.serve(t, ['--again']);
  assert.equal(served.link, `${former.url}/#deck-token=${deckKey}&seal=${secret}`);
  assert.equal((await workspace.state()).paused, true);
  await workspace.pause(false);
  await served.stop();
  await station.serve(t, ['--again']);
  assert.equal((await workspace.state()).paused, false);
});

test('after a rotation on another workstation it mints nothing, and says how to join again', async (t) => {
  const [host, other] = [createWorkstation(), createWorkstation()];
  const again = (...flags) => host.ok(['serve', '--again', '--background', ...flags]);
  const join = async (station, from) =>
    station.ok(['install', '--yes', '--join', (await from.run(['invite', '--code'])).stdout]);
  t.after(() => host.run(['serve', '--stop']));
  await host.ok(['serve', '--port', `${await freePort()}`, '--background'], { env: PACKAGE });
  await host.ok(['install', '--yes']);
  await join(other, host);
  await other.ok(['rotate', '--yes']);

  const lockedOut = await again();
  assert.match(lockedOut, /another workstation has rotated/);
  assert.match(lockedOut, /--new-workspace.*slopdeck invite.*install --join/s);
  assert.doesNotMatch(lockedOut, /deck-token/);
  assert.equal((await other.workspace().state()).paused, false);

  await join(host, other);
  assert.ok((await again()).includes(await other.pairingLink()));
  assert.equal(host.config().servedBy.standing, false);

  const [afresh] = /\S+#deck-token=\S+/.exec(await again('--new-workspace'));
  assert.notEqual(afresh, await other.pairingLink());
  await host.ok(['install', '--yes']);
  assert.equal(await host.pairingLink(), afresh);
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

test('without the built gateway, or a Node for a deploy, it says what is missing', async () => {
  const station = createWorkstation();
  const serve = (why, env) => station.refuses(['serve', '--port', '0'], why, { env: { ...PACKAGE, ...env } });
  await serve(/holds no built gateway/, { SLOPDECK_PACKAGE_DIR: station.cwd });
  await station.refuses(['deploy', '--dry-run'], /needs Node 22\.19/, {
    env: { ...PACKAGE, SLOPDECK_NODE: '/bin/true' },
  });
  await station.refuses(['serve', '--again'], /no gateway has run here yet/);
});
