// What the phone deck costs, in headless Chromium with software rendering, against the real gateway.
//
// Sizes: gzip -9 of every script in the build; the first load is every file that a new phone fetches to pair and show
// a card, text gzipped. Idle: CPU time of all Chromium's processes over 20 s with the deck connected. Endurance:
// 50,000 sealed messages (states, finishes and cards), added to the page's real stream from inside the page, since the
// gateway would need minutes to send them. They come in hundreds, of which the last five are drawn one by one. Heap
// after a forced collection, and DOM nodes, at 10,000 and at the end.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { injectable } from '../tests/deck/inject.mjs';
import { openDeck } from '../tests/deck/page.mjs';
import { cardContent, command, Reporter } from '../tests/deck/reporter.mjs';
import { launchChromium } from '../tests/support/browser.mjs';
import { startGateway } from '../tests/support/gateway.mjs';

/** @typedef {{ measure: string, value: string, target?: string, met?: boolean }} Row */
/** @typedef {import('playwright-core').Browser} Browser */
/** @typedef {import('../tests/deck/page.mjs').DeckPage} DeckPage */

const IDLE_MS = 20_000;

/** @type {(bytes: number) => string} */
const kb = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;

/** @type {(file: string) => number} */
const sent = (file) =>
  (/\.(woff2|png)$/.test(file) ? readFileSync(file) : gzipSync(readFileSync(file), { level: 9 })).length;

/** @type {(files: string[]) => number} */
const total = (files) => files.reduce((sum, file) => sum + sent(file), 0);

/** @type {(browser: Browser) => Promise<number>} */
async function idleShare(browser) {
  const cdp = await browser.newBrowserCDPSession();
  const seconds = async () =>
    (await cdp.send('SystemInfo.getProcessInfo')).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  await sleep(4000);
  const before = await seconds();
  await sleep(IDLE_MS);
  return ((await seconds()) - before) / (IDLE_MS / 1000);
}

/**
 * Runs in the page. Each round is five messages: a call, a card and its state, a finish and its state.
 * @param {{ from: number, to: number, contents: object[], card: object }} plan
 */
async function flood({ from, to, contents, card }) {
  const { port1, port2 } = new MessageChannel();
  let batch = '';
  let drawn = false;
  /** @type {(event: string, data: object) => Promise<void>} */
  const send = async (event, data) => {
    batch += `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
    if (!drawn) return;
    window.inject(batch);
    batch = '';
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  };
  for (let round = from / 5; round < to / 5; round++) {
    drawn = round % 20 === 19;
    const now = Date.now();
    const content = contents[round % contents.length];
    const running = {
      session: `s${round}`,
      phase: 'running',
      startedAt: now,
      endedAt: null,
      staleAt: now + 60_000,
      content,
      gauge: null,
    };
    const done = { ...running, phase: 'done', endedAt: now, staleAt: null };
    const state = {
      now,
      paused: false,
      decks: 1,
      running: 1,
      runningUntil: [],
      active: running,
      next: null,
      sessions: [running],
      cards: [],
    };
    await send('state', state);
    const id = `c${round}`;
    await send('card', { id, content: card, alert: drawn });
    await send('state', { ...state, cards: [{ id, session: running.session, expiresAt: now + 60_000 }] });
    await send('ended', { session: done, alert: drawn });
    await send('state', { ...state, running: 0, active: done, sessions: [done] });
  }
}

/** @type {(deck: DeckPage, station: Reporter) => Promise<{ heap: number, nodes: number }[]>} */
async function endurance({ page }, station) {
  const cdp = await page.context().newCDPSession(page);
  const contents = ['shop', 'api', 'docs'].map((project) =>
    station.seal({ project, activity: { verb: 'run', text: `make ${project}`, tier: 'routine' } }),
  );
  const card = station.seal(cardContent(command('npm test')));
  const samples = [];
  for (const [from, to] of [
    [0, 10_000],
    [10_000, 50_000],
  ]) {
    await page.evaluate(flood, { from, to, contents, card });
    await sleep(1500);
    await cdp.send('HeapProfiler.collectGarbage');
    samples.push({
      heap: (await cdp.send('Runtime.getHeapUsage')).usedSize,
      nodes: (await cdp.send('Memory.getDOMCounters')).nodes,
    });
  }
  return samples;
}

/** @returns {Promise<Row[]>} */
export default async function bench() {
  const gateway = await startGateway();
  const browser = await launchChromium();
  try {
    const station = new Reporter(await gateway.workspace());
    /** @type {URL[]} */
    const urls = [];
    const deck = await openDeck(browser, station.link, {
      serviceWorkers: 'allow',
      async before(page) {
        page.context().on('request', (request) => urls.push(new URL(request.url())));
        await page.addInitScript(injectable);
      },
    });
    const share = await idleShare(browser);
    await station.hold(command('npm test'));
    await deck.deny();
    const [early, late] = await endurance(deck, station);

    const inDeck = (/** @type {string} */ path) => join(gateway.deckDir, path === '/' ? 'index.html' : path);
    const scripts = total(
      readdirSync(gateway.deckDir, { recursive: true })
        .filter((file) => file.endsWith('.js'))
        .map(inDeck),
    );
    const foreign = urls.filter(({ origin }) => origin !== gateway.url);
    const paths = urls.filter((url) => !foreign.includes(url)).map(({ pathname }) => pathname);
    // Chromium fetches these three outside the page.
    const files = new Set([...paths, '/sw.js', '/rooted.webmanifest', '/icon-192.png']);
    const load = total([...files].filter((path) => !path.startsWith('/api/')).map(inDeck));
    return [
      { measure: 'Deck script, gzipped', value: kb(scripts), target: '50 KB', met: scripts <= 50_000 },
      { measure: 'Deck first load, with fonts', value: kb(load), target: '150 KB', met: load <= 150_000 },
      { measure: 'Deck requests to other origins', value: `${foreign.length}`, target: '0', met: foreign.length === 0 },
      {
        measure: 'Deck idle, share of a core',
        value: `${(share * 100).toFixed(2)}%`,
        target: 'under 1%',
        met: share < 0.01,
      },
      {
        measure: 'Deck heap after 10,000 and 50,000 events',
        value: `${kb(early.heap)}, ${kb(late.heap)}`,
        target: 'flat (within 10%)',
        met: late.heap <= early.heap * 1.1,
      },
      {
        measure: 'Deck DOM nodes after 10,000 and 50,000 events',
        value: `${early.nodes}, ${late.nodes}`,
        target: 'flat (within 10%)',
        met: late.nodes <= early.nodes * 1.1,
      },
    ];
  } finally {
    await browser.close();
    await gateway.stop();
  }
}
