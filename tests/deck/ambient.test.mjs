import assert from 'node:assert/strict';
import { test } from 'node:test';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { onDesk } from './desk.mjs';
import { command } from './reporter.mjs';

const expression = (deck) => deck.page.locator('[data-expression]').getAttribute('data-expression');
const timer = (deck) => deck.page.getByRole('timer').textContent();
const bubble = (deck) => deck.page.locator('.bubble');

onDesk('the ambient screen', (desk) => {
  test('a turn of direct hooks goes from the clock to a timer, speaks, freezes and returns to the clock', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    assert.deepEqual([await deck.state(), await expression(deck), await bubble(deck).count()], ['idle', 'sleeping', 0]);
    assert.equal(await deck.page.locator('.title').textContent(), 'SLOPDECK');

    await workspace.event(payload('UserPromptSubmit'));
    await deck.waitForState('running');
    assert.equal(await expression(deck), 'typing');
    assert.equal(await deck.page.locator('.title').count(), 0);
    const verb = await bubble(deck).textContent();
    assert.match(verb, /^\w+ing…$/);
    await deck.skip(3000);
    await until(async () => (await bubble(deck).textContent()) !== verb);

    await workspace.event(payload('PostToolUse.Edit'));
    await deck.waitForText('cart.js');
    const colour = () =>
      bubble(deck)
        .locator('.tag')
        .evaluate((tag) => getComputedStyle(tag).backgroundColor);
    const edit = await colour();
    await workspace.event(payload('PostToolUse.Write'));
    await bubble(deck).getByText('write', { exact: true }).waitFor();
    assert.notEqual(await colour(), edit);
    await workspace.event(payload('PostToolUse.Bash', { tool_input: { command: 'git push --force' } }));
    await bubble(deck)
      .filter({ hasText: /high risk.*git push --force/ })
      .waitFor();

    await workspace.event(payload('Stop'));
    await deck.waitForState('done');
    assert.deepEqual([await expression(deck), await bubble(deck).count()], ['waving', 0]);
    const frozen = await timer(deck);
    await deck.skip(61_000);
    await deck.waitForState('idle');
    await deck.waitForText(`shop done in ${frozen}`);
  });

  test('the clock and the timer follow the gateway on a phone whose clock is wrong', async (t) => {
    const before = (page) => page.clock.install({ time: Date.now() - 5.5 * 3_600_000 });
    const { station, deck } = await desk.dock(t, { before });
    const clock = deck.page.locator('.clock');
    await until(async () => (await clock.textContent()) === new Date().toISOString().slice(11, 16));
    await station.report('progress', 'shop', { age: 3_723_000 });
    await deck.waitForState('running');
    assert.match(await timer(deck), /^1:02:\d\d$/);
  });

  test('a turn whose start was missed shows no time', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('progress');
    await deck.waitForState('running');
    assert.equal(await timer(deck), '-:--');
  });

  test('a long turn ends with one green flash and a buzz, a card brings a yellow one, and a reload neither', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('prompt', 'quick');
    await station.report('finish', 'quick', { age: 0 });
    await station.report('progress', 'slow', { age: 60_000 });
    await station.report('finish', 'slow');
    await until(async () => (await deck.seen()).flashes.length);
    await station.hold(command('ls'));
    await deck.card();
    const { flashes, buzzes } = await deck.seen();
    assert.deepEqual({ flashes, buzzes }, { flashes: ['green', 'yellow'], buzzes: 2 });

    await deck.page.reload();
    await deck.card();
    const replayed = await deck.seen();
    assert.deepEqual([replayed.flashes, replayed.buzzes], [[], 0]);
  });

  test('interrupted and failed turns look unlike finished ones, and never flash green', async (t) => {
    const { station, deck } = await desk.dock(t);
    for (const [kind, word, state] of [
      ['interrupt', 'Interrupted', 'idle'],
      ['fail', 'Failed', 'attention'],
    ]) {
      await station.report('prompt', 'shop', { age: 60_000 });
      await deck.waitForState('running');
      await station.report(kind, 'shop');
      await deck.waitForText(word);
      assert.equal(await deck.state(), state);
    }
    assert.deepEqual((await deck.seen()).flashes, ['yellow']);
    await deck.tap('Dismiss');
    await deck.waitForText('shop failed');
  });

  test('a wait in the terminal stays up until its session moves, while others run and finish', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('dialog', 'shop', { age: 0 });
    await deck.waitForText('Waiting in terminal');
    await station.report('prompt', 'api');
    await station.report('finish', 'api');
    await deck.waitForText('api done');
    assert.equal((await deck.seen()).screens.at(-1), 'attention shop');
    assert.ok(!(await deck.seen()).screens.join().includes('api'));
    assert.equal(await expression(deck), 'alarmed');
    await station.report('progress', 'shop');
    await deck.waitForState('running');
  });

  test('sessions that report by turns do not flicker, and a finish is named before the next takes over', async (t) => {
    const { station, deck, pass } = await desk.dockFrozen(t);
    await station.report('prompt', 'shop');
    await deck.waitForState('running');
    for (const project of ['api', 'shop', 'api', 'shop', 'api', 'docs']) await station.report('progress', project);
    await deck.page.getByLabel('3 running').waitFor();
    await station.report('finish', 'api');
    await deck.waitForState('done');
    await station.report('finish', 'docs');
    await deck.page.getByLabel('1 running').waitFor();
    assert.deepEqual((await deck.seen()).screens.slice(-3), ['idle', 'running shop', 'done api']);
    for (const next of ['done docs', 'running shop']) {
      await deck.skip(5000);
      await pass(1100);
      assert.equal((await deck.seen()).screens.at(-1), next);
    }
  });

  test('a silent turn stops showing as running with no word from the gateway', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    await station.report('prompt');
    await deck.page.getByLabel('1 running').waitFor();
    const { now, active } = await workspace.state();
    await deck.skip(active.staleAt - now + 1000);
    await deck.waitForState('idle');
    await deck.waitForText('shop went silent');
    assert.equal(await deck.page.getByLabel('running').count(), 0);
  });

  test('the model and the context show once they are known', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('prompt');
    await deck.waitForState('running');
    assert.equal(await deck.page.locator('.gauge').count(), 0);
    await station.report('gauge', 'shop', { content: { model: 'claude-opus-5-6', context: 42 } });
    await deck.page.getByLabel('Context 42% full').waitFor();
    await deck.waitForText('Opus 5.6');
  });

  test('the handshake gets a wave, and Pause is one tap each way', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    await station.report('handshake');
    await deck.page.locator('[data-expression=waving]').waitFor();
    await deck.tap('Pause');
    await deck.waitForState('paused');
    assert.deepEqual([await expression(deck), (await workspace.state()).paused], ['paused', true]);
    await deck.tap('Resume');
    await deck.waitForState('idle');
    assert.equal((await workspace.state()).paused, false);
  });
});
