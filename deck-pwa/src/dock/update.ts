// Loads a newly deployed deck, once all of it has been fetched and a reload would disturb nobody.

import type { Deck } from '../deck.ts';
import type { Pairer } from '../pairing.ts';
import { FULL_SCREEN_EVENT, isFullScreen } from './screen.ts';

const CHECK_MS = 15 * 60_000;
const RETRY_MS = 30_000;

/** The hashed files that a text names, which change with every build that differs. */
const build = (text: string): string[] => text.match(/\/assets\/[\w.-]+/g) ?? [];

/** Reads a file to its end, which leaves a hashed one in the browser's cache. */
async function download(path: string, cache: RequestCache, signal: AbortSignal): Promise<string> {
  const response = await fetch(path, { cache, signal });
  if (!response.ok) throw new Error(`${path} gave ${response.status}`);
  return response.text();
}

export function keepCurrent(deck: Deck, pairer: Pairer): void {
  navigator.serviceWorker?.register('/sw.js').catch(() => {});
  const running = build(document.head.innerHTML);
  /** Whether a newer deck has been fetched, and waits for its moment. */
  let waiting = false;
  let attempt: AbortController | undefined;
  let connections = 0;
  let timer = 0;

  // A page cannot return to full screen without a tap.
  const isFree = (): boolean =>
    deck.connectivity === 'online' &&
    !deck.state?.cards.length &&
    !deck.moments.wave &&
    !pairer.offer &&
    !isFullScreen();

  const update = async (signal: AbortSignal): Promise<void> => {
    const named = build(await download('/', 'no-cache', signal));
    if (named.every((file) => running.includes(file))) return;
    // Only the service worker's script lists the fonts too.
    const files = new Set([...named, ...build(await download('/sw.js', 'no-cache', signal))]);
    await Promise.all([...files].map((file) => download(file, 'default', signal)));
    if (isFree()) await deck.announceReload();
    if (isFree()) location.reload();
    else waiting = true;
  };

  // Each check ends the one before, which may have stalled.
  const check = (): void => {
    attempt?.abort();
    attempt = new AbortController();
    const { signal } = attempt;
    waiting = false;
    checkIn(CHECK_MS);
    update(signal).catch(() => signal.aborted || checkIn(RETRY_MS));
  };
  const checkIn = (wait: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(check, wait);
  };

  // Card content arrives before its state, so look only once the messages at hand are in.
  const resume = (): void => {
    if (waiting) setTimeout(() => waiting && isFree() && check(), 250);
  };
  document.addEventListener(FULL_SCREEN_EVENT, resume);
  deck.listeners.add(() => {
    resume();
    // A deploy drops every connection.
    if (connections !== deck.connections) check();
    connections = deck.connections;
  });
}
