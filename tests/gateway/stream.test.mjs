import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { after, describe, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';

/** A client that asks for the stream and then never reads a byte. */
function deafDeck(t, gateway, { deckKey }, transport) {
  const upgrade =
    'Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: c2xvcGRlY2sgdGVzdCBrZQ==\r\n';
  const [path, extra] = transport === 'sse' ? ['stream', ''] : ['socket', upgrade];
  const socket = connect(gateway.port, '127.0.0.1')
    .pause()
    .on('error', () => {});
  socket.write(
    `GET /api/${path} HTTP/1.1\r\nHost: 127.0.0.1:${gateway.port}\r\nAuthorization: Bearer ${deckKey}\r\n${extra}\r\n`,
  );
  t.after(() => socket.destroy());
  return socket;
}

describe('on either transport', { concurrency: true }, () => {
  for (const TRANSPORT of ['sse', 'socket']) {
    describe(`a deck over ${TRANSPORT}`, { concurrency: true }, async () => {
      const gateway = await startGateway({ vars: { TRANSPORT, ALERT_THRESHOLD_MS: 0 } });
      after(gateway.stop);

      test('is refused the other transport, with the reason', async () => {
        const { status, json } = await (await gateway.workspace()).asDeck(
          'GET',
          TRANSPORT === 'sse' ? '/api/socket' : '/api/stream',
        );
        assert.equal(status, 409);
        assert.match(json.error, TRANSPORT === 'sse' ? /\/api\/stream/ : /free plan.*\/api\/socket/);
      });

      test('hears heartbeats', async (t) => {
        const deck = await (await gateway.workspace()).connect();
        t.after(deck.close);
        deck.socket?.send('ping');
        await until(() => deck.heartbeats > 0);
        assert.equal(deck.events.length, 1);
      });

      test('gets what it missed on returning, and every held card, with no alert', async (t) => {
        const workspace = await gateway.workspace();
        const first = await workspace.connect();
        await workspace.event(payload('UserPromptSubmit'));
        await workspace.event(payload('Stop'));
        const hook = await workspace.hold(bashRequest('ls', { session_id: 's2' }));
        assert.equal((await first.next('ended')).alert, true);
        const back = await workspace.connect({ lastEventId: first.events[0].id });
        const fresh = await workspace.connect();
        t.after(() => [first, back, fresh].map((deck) => deck.close()));
        const outline = (deck, count) => deck.events.slice(0, count).map(({ event, data }) => [event, data.alert]);
        assert.deepEqual(outline(back, 3), [
          ['ended', false],
          ['card', false],
          ['state', undefined],
        ]);
        assert.deepEqual(outline(fresh, 2), [
          ['card', false],
          ['state', undefined],
        ]);
        assert.equal(fresh.state.cards[0].id, hook.id);
      });

      test('is told to go if it is the oldest of nine, or of eighty', async (t) => {
        const workspace = await gateway.workspace();
        const decks = [];
        t.after(() => decks.map((deck) => deck.close()));
        for (const count of [8, 9, 80]) {
          while (decks.length < count) decks.push(await workspace.connect());
          await until(() => decks.slice(0, -8).every((deck) => deck.ended));
          assert.deepEqual(
            decks.map((deck) => deck.of('bye')[0]?.reason),
            decks.map((_, at) => (at < count - 8 ? 'displaced' : undefined)),
          );
          assert.equal((await workspace.state()).decks, 8);
        }
      });

      test('is dropped if it never reads', async (t) => {
        const workspace = await gateway.workspace();
        const deaf = deafDeck(t, gateway, workspace, TRANSPORT);
        await workspace.untilState(({ decks }) => decks === 1);
        const request = payload('PermissionRequest.Write', {
          tool_input: { file_path: 'f', content: 'x'.repeat(64_000) },
        });
        const maskedPing = Buffer.from([0x81, 0x84, 0, 0, 0, 0, ...Buffer.from('ping')]);
        let sent = 0;
        for (; sent < 1000; sent += 1) {
          if (TRANSPORT === 'socket') deaf.write(maskedPing);
          const { id } = await workspace.hold(request);
          if (!id) break;
          await workspace.answer(id, { action: 'ask' });
        }
        assert.ok(sent > 32 && sent < 1000, `dropped after ${sent} cards`);
      });

      // A silent socket takes 30 s to count as gone. Core's tests show that, and the sweep's test waits for one.
      if (TRANSPORT === 'socket') return;
      test('stops counting once it is half-open', async (t) => {
        const own = await startGateway({ vars: { STREAM_LIFETIME_MS: 9000 } });
        t.after(own.stop);
        const workspace = await own.workspace();
        deafDeck(t, own, workspace, TRANSPORT);
        await workspace.untilState(({ decks }) => decks === 1);
        const hook = await workspace.hold(bashRequest('ls'));
        assert.deepEqual([Boolean(hook.id), await hook.decision, (await workspace.state()).decks], [true, {}, 0]);

        await t.test('while a live deck renews its stream with no gap', async () => {
          const old = await workspace.connect({ id: 'phone' });
          await old.next('renew');
          const renewed = await workspace.connect({ id: 'phone' });
          await until(() => old.ended);
          renewed.close();
          assert.deepEqual([...new Set([...old.of('state'), ...renewed.of('state')].map(({ decks }) => decks))], [1]);
        });
      });
    });
  }
});
