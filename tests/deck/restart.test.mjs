import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/until.mjs';
import { onBothTransports } from './desk.mjs';
import { command } from './reporter.mjs';

onBothTransports('a gateway that is killed', (desk) => {
  test('the deck drops its card, comes back by itself with no burst of alerts, and alerts again after', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('progress', 'api', { age: 60_000 });
    await station.report('finish', 'api');
    await until(async () => (await deck.seen()).flashes.length);
    const lost = await station.hold(command('before'));
    await deck.card('before');

    await desk.gateway.stop();
    await deck.waitForText('OFFLINE');
    assert.equal(await deck.button('Allow').count(), 0);
    await assert.rejects(lost.hangUp());
    await desk.gateway.start();
    await deck.waitForState('idle');
    assert.deepEqual((await deck.seen()).flashes, ['green', 'yellow']);

    const held = await station.hold(command('after'));
    await deck.allow();
    assert.deepEqual(await held.answer, { action: 'allow' });
    assert.deepEqual((await deck.seen()).flashes, ['green', 'yellow', 'yellow']);
  });
});
