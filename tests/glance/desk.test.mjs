// The phone on a desk all day: its settings, the plan's limits, and the demo.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { nameAmong } from '../../deck-pwa/src/naming.ts';
import { audit } from '../deck/audit.mjs';
import { freeze, useDesk } from '../deck/desk.mjs';
import { command } from '../deck/reporter.mjs';
import { until } from '../support/until.mjs';
import { holdUntil } from './phone.mjs';

test('the phone names sessions as core does', () => {
  for (const group of JSON.parse(readFileSync(new URL('names.json', import.meta.url)))) {
    for (const session of group) {
      const { main, details } = nameAmong(session, group);
      assert.deepEqual([main, ...details], session.name);
    }
  }
});

describe('on a desk', { concurrency: 2 }, () => {
  const desk = useDesk();

  async function set(deck, ...buttons) {
    await deck.tap('Settings');
    await deck.armed('Done');
    for (const button of buttons) await deck.tap(button);
  }

  test('the clock and the dimming are kept on the phone, a card is never dimmed, and unpairing forgets the key', async (t) => {
    const { station, deck } = await desk.dock(t);
    const brightness = () => deck.page.locator('main').evaluate((main) => getComputedStyle(main).opacity);
    const hour = new Date().getUTCHours();
    await set(deck, '12 h');
    await deck.page.getByLabel('Dim from').selectOption(`${hour}`);
    await deck.page.getByLabel('Dim until').selectOption(`${(hour + 2) % 24}`);
    await deck.page.reload();
    await deck.connected();
    assert.match(await deck.page.locator('.clock').textContent(), /[ap]m$/i);
    assert.equal(await brightness(), '0.4');
    await station.hold(command('ls'));
    await deck.card();
    assert.equal(await brightness(), '1');
    await deck.deny();

    await set(deck);
    await deck.press('Unpair');
    await deck.waitForState('unpaired');
    await deck.page.reload();
    await deck.waitForState('unpaired');
  });

  test('a card chimes only once that is switched on', async (t) => {
    const listen = () => {
      window.notes = 0;
      OscillatorNode.prototype.start = () => window.notes++;
      OscillatorNode.prototype.stop = () => {};
    };
    const { station, deck } = await desk.dock(t, { before: (page) => page.addInitScript(listen) });
    const notes = () => deck.page.evaluate(() => window.notes);
    await station.hold(command('ls'));
    await deck.deny();
    assert.equal(await notes(), 0);
    await set(deck, 'Chime');
    await until(async () => (await notes()) === 2);
    await deck.page.locator('[data-flash]').waitFor({ state: 'detached' });
    await station.hold(command('pwd'));
    await until(async () => (await notes()) === 4);
  });

  test("the plan's limits show on a turn and on the clock, explain a rate limit, and go when they reset", async (t) => {
    const { station, deck } = await desk.dock(t);
    const resets = new Date(Date.now() + 3_590_000).toISOString();
    const limits = [
      { kind: 'five_hour', percent: 100, resetsAt: resets },
      { kind: 'seven_day', percent: 31, resetsAt: new Date(Date.now() + 76.5 * 3_600_000).toISOString() },
    ];
    await station.report('prompt');
    await deck.waitForState('running');
    assert.equal(await deck.page.locator('.limits').count(), 0);
    await station.report('gauge', 'shop', { content: { model: null, context: null, limits } });
    await deck.waitForText('Week 31% resets in 3d 4h');
    assert.match(await deck.page.locator('.limits .near').textContent(), /^5h 100%/);
    await station.report('fail', 'shop', { content: { project: 'shop', activity: null, failure: 'rate_limit' } });
    await deck.waitForText(`Rate limit, resets ${resets.slice(11, 16)}`);
    await deck.tap('Sessions');
    await deck.skip(3_600_000);
    await deck.waitForState('idle');
    assert.match(await deck.page.locator('.limits').textContent(), /^Week 31%/);
  });

  test('a Stop that cannot reach its workstation says so', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('prompt', 'shop', { content: { project: 'shop', activity: null, stop: 'token' } });
    await station.hangUp();
    await holdUntil(deck, 'Stop', 'Could not stop shop: its workstation is out of touch.');
  });

  test('a second tap on Reconnect does not land on Pause', async (t) => {
    const { workspace, deck } = await desk.dockFrozen(t);
    const others = [];
    t.after(() => others.map((other) => other.close()));
    for (let count = 0; count < 8; count++) others.push(await workspace.connect());
    await deck.tap('Reconnect');
    assert.equal(await deck.button('Pause').getAttribute('aria-disabled'), 'true');
  });

  test('the clock fits in Egyptian Arabic', async (t) => {
    const { deck } = await desk.dock(t, { locale: 'ar-EG' });
    await deck.page.evaluate(() => document.fonts.ready);
    assert.match(await deck.page.locator('.clock time').textContent(), /^\d+:\d\d$/);
    assert.deepEqual(await deck.page.evaluate(audit, {}), []);
  });

  test('the demo has several sessions, and does what the visitor answers', async (t) => {
    const deck = await desk.open(t, `${desk.gateway.url}/?demo`, { before: (page) => page.clock.install() });
    const pass = await freeze(deck);
    await until(async () => (await pass(1000)) ?? (await deck.text()).includes('Run the checkout'), { everyMs: 0 });
    await pass(600);
    await deck.ask();
    await deck.waitForText('Waiting in terminal');
    await deck.button('Sessions: 2 running, 1 waiting').waitFor();
  });
});
