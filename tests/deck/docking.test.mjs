import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { chromium } from 'playwright-core';
import { quietChromium } from '../support/browser.mjs';
import { scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { freeze, LAN_HOST, useDesk } from './desk.mjs';
import { command } from './reporter.mjs';

const controlled = ({ page }) => page.waitForFunction(() => navigator.serviceWorker.controller);
const script = ({ page }) => page.locator('script[type=module]').getAttribute('src');
const reconnect = ({ page }) => page.evaluate(() => dispatchEvent(new Event('online')));

describe('a docked deck', () => {
  const desk = useDesk();

  /** Restarts the gateway with a deck whose script has another name. */
  async function deploy(old, next) {
    const { deckDir, url } = desk.gateway;
    await desk.gateway.stop();
    copyFileSync(join(deckDir, old), join(deckDir, next));
    for (const file of ['index.html', 'sw.js'].map((name) => join(deckDir, name))) {
      writeFileSync(file, readFileSync(file, 'utf8').replace(old, next));
    }
    await desk.gateway.start();
    assert.ok((await (await fetch(url)).text()).includes(next));
  }

  test('Chromium finds it installable', async (t) => {
    // It installs nothing in a private window, which every other context is.
    const context = await chromium.launchPersistentContext(scratch('profile'), quietChromium());
    t.after(() => context.close());
    const page = await context.newPage();
    await page.goto(desk.gateway.url);
    const cdp = await context.newCDPSession(page);
    assert.deepEqual((await cdp.send('Page.getInstallabilityErrors')).installabilityErrors, []);
  });

  test('the clock is in the format of the phone', async (t) => {
    const { station } = await desk.station();
    for (const [locale, format] of [
      ['en-US', /^\d\d?:\d\d[AP]M$/],
      ['de-DE', /^\d\d:\d\d$/],
      ['ko-KR', /^\D+\d\d?:\d\d$/],
    ]) {
      const deck = await desk.open(t, station.link, { locale });
      assert.match(await deck.page.locator('.clock').textContent(), format);
    }
  });

  test('tapping the clock goes fullscreen and locks landscape', async (t) => {
    const spy = () => (screen.orientation.lock = async (to) => (window.locked = to));
    const { deck } = await desk.dock(t, { before: (page) => page.addInitScript(spy) });
    await deck.page.locator('.clock').click();
    await deck.page.waitForFunction(() => document.fullscreenElement && window.locked === 'landscape');
  });

  test('the wake lock is taken, and taken again on return', async (t) => {
    const spy = () => {
      window.locks = [];
      navigator.wakeLock.request = async () => window.locks[window.locks.push({ released: false }) - 1];
    };
    const { deck } = await desk.dock(t, { before: (page) => page.addInitScript(spy) });
    const locks = await deck.page.evaluate(() => {
      const taken = window.locks.length;
      window.locks[0].released = true;
      document.dispatchEvent(new Event('visibilitychange'));
      return [taken, window.locks.length];
    });
    assert.deepEqual(locks, [1, 2]);
    assert.doesNotMatch(await deck.text(), /may sleep/);
  });

  test('over plain http it approves a sealed card, plays a video to stay awake, and says once what to set', async (t) => {
    const { station } = await desk.station();
    const deck = await desk.open(t, station.link.replace('127.0.0.1', LAN_HOST));
    assert.equal(await deck.page.evaluate(() => isSecureContext), false);
    const held = await station.hold(command('ls'));
    await deck.allow();
    assert.deepEqual(await held.answer, { action: 'allow' });
    await deck.page.waitForFunction(
      () => !document.querySelector('video').paused && document.querySelector('video').videoWidth,
    );

    await deck.waitForText('The screen may sleep');
    await deck.tap('Got it');
    await deck.page.reload();
    await deck.connected();
    assert.doesNotMatch(await deck.text(), /may sleep/);
  });

  test('the layout shifts a few pixels each minute', async (t) => {
    const { deck } = await desk.dock(t, { before: (page) => page.clock.install() });
    const place = () => deck.page.locator('main').boundingBox();
    const first = await place();
    // A new connection would bring the gateway's own minute back.
    await deck.page.route('**/api/**', (route) => route.abort());
    await deck.page.clock.fastForward(60_000);
    const second = await place();
    const distance = Math.hypot(first.x - second.x, first.y - second.y);
    assert.ok(distance > 0 && distance < 8, `moved ${distance}`);
  });

  test('Clawd moves by frames, and not at all with reduced motion', async (t) => {
    for (const reducedMotion of ['no-preference', 'reduce']) {
      const { station, deck, pass } = await desk.dockFrozen(t, { reducedMotion });
      await station.report('prompt');
      await deck.waitForState('running');
      const frames = new Set();
      for (let step = 0; step < 6; step++) {
        await pass(300);
        frames.add(await deck.page.locator('.mascot').innerHTML());
      }
      assert.equal(frames.size > 1, reducedMotion !== 'reduce');
      await station.hold(command('ls'));
      await deck.card();
      const animation = await deck.page
        .locator('[data-flash]')
        .evaluate((flash) => getComputedStyle(flash).animationName);
      assert.equal(animation === 'none', reducedMotion === 'reduce');
    }
  });

  test('the demo is linked, marked, plays a whole day, takes answers and calls no gateway', async (t) => {
    const calls = [];
    const before = async (page) => {
      page.on('request', (request) => request.url().includes('/api/') && calls.push(request.url()));
      await page.clock.install();
    };
    const deck = await desk.open(t, desk.gateway.url, { wait: false, before });
    await deck.page.getByRole('link', { name: 'Watch the demo' }).click();
    await deck.connected();
    const pass = await freeze(deck);
    const untilShown = (text) =>
      until(async () => (await pass(1000)) ?? (await deck.text()).includes(text), { everyMs: 0 });
    await untilShown('Run the checkout tests');
    assert.match(await deck.text(), /Demo/);
    await pass(500);
    await deck.deny();
    await untilShown('18:20');
    assert.match(await deck.text(), /Demo/);
    await deck.tap('Pause');
    await deck.waitForState('paused');
    const states = new Set((await deck.seen()).screens.map((screen) => screen.split(' ')[0]));
    for (const state of ['idle', 'running', 'attention', 'done']) assert.ok(states.has(state), state);
    assert.deepEqual([calls, await deck.page.evaluate(() => localStorage.length)], [[], 0]);
  });

  for (const [name, host] of Object.entries({ 'with its service worker': '127.0.0.1', 'over plain http': LAN_HOST })) {
    test(`${name}, an update waits until it is wholly fetched and full screen has ended, and costs no prompt`, async (t) => {
      const { workspace, station } = await desk.station();
      const deck = await desk.open(t, station.link.replace('127.0.0.1', host), { serviceWorkers: 'allow' });
      const [{ page }, context] = [deck, deck.page.context()];
      if (host !== LAN_HOST) await controlled(deck);
      const [old, next] = [await script(deck), `/assets/index-${host}.js`];
      await context.route(`**${next}`, (route) => route.abort());
      await deploy(old, next);
      await Promise.all([context.waitForEvent('requestfailed', (it) => it.url().endsWith(next)), reconnect(deck)]);
      if (host !== LAN_HOST) await page.reload();
      await deck.waitForState('idle');
      await page.locator('.clock').click();
      await page.waitForFunction(() => document.fullscreenElement);

      await context.unrouteAll();
      await Promise.all([page.waitForEvent('requestfinished', (it) => it.url().endsWith(next)), reconnect(deck)]);
      await station.report('prompt', 'still-here');
      await deck.waitForText('still-here');
      assert.deepEqual([await script(deck), await page.evaluate(() => !!document.fullscreenElement)], [old, true]);

      // The new page is kept from connecting until a prompt has arrived.
      await context.route('**/api/health', (route) => route.abort());
      await page.evaluate(() => document.exitFullscreen());
      await page.locator(`script[src="${next}"]`).waitFor({ state: 'attached' });
      await workspace.untilState(({ decks }) => decks === 0);
      const held = await station.hold(command('ls'));
      await context.unrouteAll();
      await reconnect(deck);
      await deck.deny();
      assert.deepEqual([(await held.answer).action, (await deck.seen()).flashes], ['deny', ['yellow']]);
    });
  }

  test('it updates itself after a deploy but never during a card, and its shell loads with the gateway down', async (t) => {
    const { station, deck } = await desk.dock(t, { serviceWorkers: 'allow' });
    await controlled(deck);
    const [old, next] = [await script(deck), '/assets/index-next.js'];
    // The deck must come back to a card, so it is kept away until another deck has one up.
    await deck.page.context().route('**/api/health', (route) => route.abort());
    await deploy(old, next);
    const other = await station.workspace.connect();
    t.after(() => other.close());
    const held = await station.hold(command('ls'));
    await deck.page.context().unrouteAll();
    await Promise.all([deck.page.waitForResponse(`${desk.gateway.url}${next}`), reconnect(deck)]);
    await deck.tap('More');
    await deck.tap('Back');
    assert.equal(await script(deck), old);
    await deck.tap('Deny');
    await held.answer;
    await deck.page.locator(`script[src="${next}"]`).waitFor({ state: 'attached' });

    await until(() =>
      deck.page.evaluate(async (file) => (await caches.keys()).length === 1 && !!(await caches.match(file)), next),
    );
    await desk.gateway.stop();
    await deck.page.reload();
    await deck.waitForText('OFFLINE');
    assert.equal(await script(deck), next);
  });
});
