// What the phone shows after a while with no touch.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { onDesk } from '../deck/desk.mjs';
import { command } from '../deck/reporter.mjs';
import { shown } from '../glance/phone.mjs';

const asking = (text) => ({ topic: 'run', text, tier: 'routine', since: Date.now() });

onDesk('a phone that nobody looks at', (desk) => {
  test('folds a card into what it asks and how long it has waited, and Review brings back the draft', async (t) => {
    const { station, deck } = await desk.dock(t);
    const { id, answer } = await station.hold(command('make ship'), { asking: asking('make ship') });
    await deck.card('ago');
    // The state that would answer this request would set the deck's clock right.
    await deck.page.route('**/extend', (route) => route.abort());
    for (const name of ['More', 'Deny with a message']) await deck.tap(name);
    await deck.page.getByRole('textbox').fill('Not yet');
    await deck.skip(130_000);
    await deck.cardGone();
    await deck.waitForText(/make ship.*shop2:\d\dWaiting for you/);
    await deck.tap('Review');
    assert.equal(await deck.card(), id);
    await deck.armed('Back');
    await deck.page.getByRole('textbox').press('Enter');
    assert.deepEqual(await answer, { action: 'deny', message: 'Not yet' });
    assert.deepEqual((await deck.seen()).flashes, ['yellow']);
  });

  test('stops offering a card whose workstation has gone silent', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.hold(command('make ship'), { asking: asking('make ship') });
    await deck.card();
    await deck.skip(301_000);
    await deck.waitForState('idle');
    assert.equal(await deck.button('Review').count(), 0);
  });

  test('steps in a fixed order, and keeps a failure until it is dismissed', async (t) => {
    const { station, deck } = await desk.dock(t);
    for (const name of ['broken', 'first', 'second']) await station.report('progress', name);
    await station.report('fail', 'broken');
    for (const name of ['first', 'second']) await station.report('finish', name);
    await deck.button('Sessions: 0 running, 0 waiting, 2 finished, 1 failed').waitFor();
    await deck.skip(30_000);
    await deck.armed('Dismiss');
    const seen = [];
    for (let tap = 0; tap < 6; tap++) {
      await deck.tap('Sessions: 0 running, 0 waiting, 2 finished, 1 failed');
      seen.push(await shown(deck));
    }
    assert.deepEqual(seen, ['first', 'second', 'broken', 'first', 'second', 'broken']);
    await deck.tap('Dismiss');
    await deck.button('Sessions').waitFor({ state: 'detached' });
  });

  test('says how long a turn has been quiet', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('progress', 'shop', { age: 600_000, turn: { movedAt: Date.now() - 540_000 } });
    await deck.waitForText(/Quiet for 9:0\d/);
  });
});
