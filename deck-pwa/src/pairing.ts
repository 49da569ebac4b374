// Chooses the pairing to use, among the stored one and the links that arrive, and connects the deck with it.

import type { Deck } from './deck.ts';
import { IN_IOS_TAB, INSTALLED } from './dock/screen.ts';
import { fragment, type Pairing, readLink } from './link.ts';
import { checkKey } from './net/api.ts';
import { Connection } from './net/connection.ts';
import { digest, Seal } from './seal.ts';
import { recall, remember } from './storage.ts';

const FORMER_KEPT = 16;
const RECHECK_MS = 5000;

const mark = (pairing: Pairing): string => digest(fragment(pairing));

export class Pairer {
  current = recall<Pairing>('pairing');
  private readonly deck: Deck;
  /** Digests of the pairings that this deck has moved on from. */
  private former = recall<string[]>('former') ?? [];
  private connection: Connection | null = null;
  private recheck = 0;

  constructor(deck: Deck) {
    this.deck = deck;
    const address = location.hash;
    if (this.current) this.use(this.current);
    else deck.setLink('unpaired');
    this.follow(address);
    // Scanning a code while the deck is open changes only the fragment.
    addEventListener('hashchange', () => this.follow(location.hash));
  }

  /** Resolves if the link was taken, and otherwise rejects with the reason. */
  async paste(text: string): Promise<void> {
    const { origin, ...pairing } = readLink(text);
    // One gateway's key is never shown to another.
    if (origin && origin !== location.origin) throw new Error(`That link is for ${origin}. Open it in the browser.`);
    const verdict = await checkKey(pairing.key);
    if (verdict === 'refused') throw new Error('The gateway refused that link too. Get a fresh one.');
    if (verdict === 'unknown') throw new Error('The gateway did not answer. Try again.');
    this.use({ ...pairing, seal: pairing.seal ?? (pairing.key === this.current?.key ? this.current.seal : undefined) });
  }

  reconnect(): void {
    this.connection?.restart();
  }

  /** Forgets the keys. Any link pairs the deck again, the old one too. */
  unpair(): void {
    clearTimeout(this.recheck);
    this.connection?.dispose();
    [this.current, this.connection] = [null, null];
    for (const name of ['pairing', 'seen']) remember(name, null);
    this.setAddress();
    this.deck.attach(null, null);
    this.deck.setLink('unpaired');
  }

  private follow(address: string): void {
    if (!address.includes('deck-token=')) return;
    try {
      const { key, seal } = readLink(address);
      this.consider({ key, seal });
    } catch (error) {
      this.deck.notify((error as Error).message);
    }
    this.setAddress();
  }

  private async consider(offered: Pairing): Promise<void> {
    clearTimeout(this.recheck);
    const { current } = this;
    if (!current) return this.use(offered);
    const sameKey = offered.key === current.key;
    if (sameKey && (!offered.seal || offered.seal === current.seal)) return;
    const old = this.former.includes(mark(offered));
    // The gateway cannot tell an old secret from a new one, and a Home Screen app starts from its first link for ever.
    if (old && (sameKey || INSTALLED)) return;
    const kept = old && (await checkKey(current.key)) !== 'refused';
    const verdict = kept ? 'old' : await checkKey(offered.key);
    if (this.current !== current) return;
    if (verdict === 'works') this.use(offered);
    else if (verdict === 'old') this.deck.notify('This deck has moved on from that link, so it was not used.');
    else if (verdict === 'refused') this.deck.notify('That link has expired or was rotated, so it was not used.');
    else this.recheck = window.setTimeout(() => this.consider(offered), RECHECK_MS);
  }

  private use(pairing: Pairing): void {
    clearTimeout(this.recheck);
    if (this.current && this.current !== pairing) {
      this.former = [...this.former, mark(this.current)].slice(-FORMER_KEPT);
      remember('former', this.former);
    }
    this.current = pairing;
    if (!remember('pairing', pairing)) this.deck.notify('This browser stores nothing, so pairing ends with the page.');
    this.setAddress();
    this.connection?.dispose();
    this.connection = new Connection(pairing.key, this.deck);
    this.deck.attach(this.connection, pairing.seal ? new Seal(pairing.seal) : null);
    this.connection.restart();
  }

  /** Keeps the key out of the address bar, except on iOS, where the address is all that a Home Screen app inherits. */
  private setAddress(): void {
    history.replaceState(null, '', IN_IOS_TAB && this.current ? `/${fragment(this.current)}` : '/');
  }
}
