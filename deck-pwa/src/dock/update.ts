// Loads a newly deployed deck, at a moment when nobody is reading a card.

import type { Deck } from '../deck.ts';

const CHECK_MS = 15 * 60_000;

/** The hashed files that a page names, which change with every build that differs. */
const build = (html: string): string[] => html.match(/\/assets\/[\w.-]+/g) ?? [];

export function keepCurrent(deck: Deck): void {
  navigator.serviceWorker?.register('/sw.js').catch(() => {});
  const running = build(document.head.innerHTML);
  let outdated = false;
  let connections = 0;

  const reloadIfFree = (): void => {
    const { link, state, moments } = deck;
    if (!outdated || link !== 'online' || state?.cards.length || moments.wave) return;
    outdated = false;
    location.reload();
  };
  const check = async (): Promise<void> => {
    const html = await fetch('/', { cache: 'no-cache' })
      .then((response) => response.text())
      .catch(() => '');
    outdated = build(html).some((file) => !running.includes(file));
    reloadIfFree();
  };

  setInterval(check, CHECK_MS);
  deck.listeners.add(() => {
    // Card content arrives before its state, so look only once the messages at hand are in.
    if (outdated) setTimeout(reloadIfFree, 250);
    // A deploy drops every connection.
    if (connections !== deck.connections) check();
    connections = deck.connections;
  });
}
