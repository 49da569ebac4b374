import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { MINT_TOKEN, startGateway } from '../support/gateway.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { breakD1, leaked } from './disk.mjs';

const SECRET = 'echo payload-text-that-must-not-be-kept';

describe('on either transport', { concurrency: true }, () => {
  for (const TRANSPORT of ['sse', 'socket']) {
    describe(`faults over ${TRANSPORT}`, { concurrency: 1 }, async () => {
      const gateway = await startGateway({ vars: { TRANSPORT, ALERT_THRESHOLD_MS: 0 } });
      after(gateway.stop);
      const [busy, paused, cold] = [await gateway.workspace(), await gateway.workspace(), await gateway.workspace()];

      test('32 cards are held, and the rest of 320 get no decision', async (t) => {
        t.after((await busy.connect()).close);
        const hooks = await Promise.all(Array.from({ length: 320 }, () => busy.hold(bashRequest(SECRET))));
        const held = hooks.filter(({ id }) => id);
        assert.equal(held.length, 32);
        for (const { id } of held) await busy.answer(id, { action: 'deny', message: SECRET });
        const decisions = await Promise.all(hooks.map(({ decision }) => decision));
        assert.deepEqual(
          decisions.map((reply) => Object.keys(reply).length),
          hooks.map(({ id }) => (id ? 1 : 0)),
        );
      });

      test('a deck that missed 600 endings is replayed the latest 500', async (t) => {
        const deck = await busy.connect();
        for (let turn = 0; turn < 600; turn += 1) await busy.event(payload('Stop', { prompt_id: `turn-${turn}` }));
        const back = await busy.connect({ lastEventId: deck.events[0].id });
        t.after(() => [deck, back].map((each) => each.close()));
        assert.deepEqual(
          back.of('ended').map(({ alert }) => alert),
          Array(500).fill(false),
        );
      });

      test('kill -9 decides nothing, keys and Pause survive, and a returning deck gets no alert', async (t) => {
        await paused.pause(true);
        const deck = await busy.connect();
        await busy.event(payload('UserPromptSubmit', { prompt: SECRET }));
        await busy.event(payload('Stop'));
        const hooks = [await busy.hold(bashRequest(SECRET)), await busy.hold(payload('PreToolUse.Bash'))];
        await gateway.restart();
        assert.deepEqual(await Promise.all(hooks.map(({ decision }) => decision)), [null, null]);
        await until(() => deck.ended);

        const back = await busy.connect({ lastEventId: deck.events[0].id });
        t.after(back.close);
        assert.deepEqual(
          back.events.map(({ event, data }) => [event, data.cards]),
          [['state', []]],
        );
        const next = await busy.hold(bashRequest('ls'));
        assert.equal((await busy.answer(hooks[0].id, { action: 'allow' })).status, 404);
        await busy.answer(next.id, { action: 'ask' });
        assert.deepEqual([await next.decision, (await paused.state()).paused], [{}, true]);
      });

      test('with D1 failing, a warm workspace carries on and all else is 503, never 401', async (t) => {
        t.after((await busy.connect()).close);
        await busy.event(payload('UserPromptSubmit'));
        const mend = breakD1(gateway);
        const replies = [
          await cold.asDeck('GET', '/api/state'),
          await cold.asHook('POST', '/api/permission', bashRequest(SECRET)),
          await busy.asDeck('POST', '/api/rotate', { hookKey: busy.hookKey }),
          await gateway.api('POST', '/api/mint/hosted', { key: MINT_TOKEN }),
        ];
        assert.deepEqual(
          replies.map(({ status }) => status),
          [503, 503, 503, 503],
        );
        const hook = await busy.hold(bashRequest(SECRET));
        await busy.answer(hook.id, { action: 'allow' });
        assert.equal((await hook.decision).hookSpecificOutput.decision.behavior, 'allow');
        mend();
        assert.equal((await cold.state()).decks, 0);
      });

      test('after all that, the state folder and the logs hold no payload and no key', async () => {
        await busy.asHook('POST', '/api/events', `{"${SECRET}`);
        await gateway.stop();
        const keys = [busy, paused, cold].flatMap(({ hookKey, deckKey }) => [
          hookKey,
          deckKey,
          Buffer.from(deckKey).toString('base64url'),
        ]);
        assert.deepEqual(leaked(gateway, [SECRET, 'projects/shop', MINT_TOKEN, ...keys, busy.id]), [busy.id]);
        assert.doesNotMatch(gateway.output, /panic/i);
      });
    });
  }
});
