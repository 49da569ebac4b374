// What the deck's tests share: a gateway, a browser, and a docked deck that records what it shows.
import assert from 'node:assert/strict';
import { after, before, describe } from 'node:test';
import { launchChromium } from '../support/browser.mjs';
import { startGateway } from '../support/gateway.mjs';
import { openDeck } from './page.mjs';
import { Reporter } from './reporter.mjs';

/** Reaches the gateway on loopback, but is no secure context: the same as an address on a LAN. */
export const LAN_HOST = 'deck.test';

/** Runs in the page. */
function record() {
  const seen = { flashes: [], buzzes: 0, screens: [] };
  Object.assign(window, { seen });
  navigator.vibrate = () => ++seen.buzzes;
  let flash;
  new MutationObserver(() => {
    const now = document.querySelector('[data-flash]');
    if (now && now !== flash) seen.flashes.push(now.dataset.flash);
    flash = now;
    const project = document.querySelector('.project')?.textContent ?? '';
    const screen = `${document.documentElement.dataset.state} ${project}`.trim();
    if (screen !== seen.screens.at(-1)) seen.screens.push(screen);
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Call it in a suite. `dock` opens a deck on a new workspace; `open` opens any link. */
export function useDesk(vars = {}) {
  const desk = {
    async open(t, link, { before: prepare, ...options } = {}) {
      const deck = await openDeck(desk.browser, link, {
        ...options,
        async before(page) {
          await page.addInitScript(record);
          await prepare?.(page);
        },
      });
      deck.seen = () => deck.page.evaluate(() => window.seen);
      t.after(async () => {
        await deck.close();
        assert.deepEqual(deck.errors, []);
      });
      return deck;
    },

    async station() {
      const workspace = await desk.gateway.workspace();
      return { workspace, station: new Reporter(workspace, desk.gateway) };
    },

    async dock(t, options) {
      const { workspace, station } = await desk.station();
      return { workspace, station, deck: await desk.open(t, station.link, options) };
    },

    /** A deck whose timers run only as far as `pass(ms)` says, so that no test depends on the machine's speed. */
    async dockFrozen(t, options) {
      const docked = await desk.dock(t, { ...options, before: (page) => page.clock.install() });
      return { ...docked, pass: await freeze(docked.deck) };
    },
  };
  before(async () => {
    desk.gateway = await startGateway({ vars });
    desk.browser = await launchChromium({ args: [`--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1`] });
  });
  after(() => Promise.all([desk.browser?.close(), desk.gateway?.stop()]));
  return desk;
}

/** Stops the installed clock of a deck's page. Resolves to a function that runs it on. */
export async function freeze({ page }) {
  const stop = async (margin) => page.clock.pauseAt((await page.evaluate(() => Date.now())) + margin);
  // The moment must still be ahead when the request arrives.
  await stop(300).catch(() => stop(2500));
  return (ms) => page.clock.runFor(ms);
}

/** For what does not depend on how the deck is connected. */
export function onDesk(name, suite) {
  describe(name, { concurrency: 2 }, () => suite(useDesk()));
}

export function onBothTransports(name, suite, { concurrency = 2, vars } = {}) {
  for (const transport of ['sse', 'socket']) {
    describe(`${name}, over ${transport}`, { concurrency }, () => {
      suite(useDesk({ ...vars, TRANSPORT: transport }), transport);
    });
  }
}
