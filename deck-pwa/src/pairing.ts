// Chooses the pairing to use, among the stored one and the links that arrive, and connects the deck with it.

import type { Deck } from './deck.ts';
import { IN_IOS_TAB, INSTALLED } from './dock/screen.ts';
import { call, refusesKey } from './net/api.ts';
import { Connection } from './net/connection.ts';
import { fragment, hasWholeKey, isLink, type Pairing, readLink, whyRefused } from './pairing-link.ts';
import { digest, isSealed, Seal } from './seal.ts';
import { recall, remember, watch } from './storage.ts';
import type { State } from './wire.ts';

const FORMER_KEPT = 16;
const RECHECK_MS = 5000;
/** The question covers the cards, so it does not stay once its person has walked away. */
const QUESTION_MS = 60_000;

const mark = (pairing: Pairing): string => digest(fragment(pairing));

/** `blind` means that the gateway takes the key, but the secret does not open the latest session. */
async function check({ key, seal }: Pairing): Promise<'works' | 'blind' | 'refused' | 'unknown'> {
  try {
    const content = (await call<State>('state', key)).active?.content;
    return isSealed(content) && !(seal && new Seal(seal).open(content)) ? 'blind' : 'works';
  } catch (error) {
    return refusesKey(error) ? 'refused' : 'unknown';
  }
}

export class Pairer {
  current: Pairing | null = null;
  /** A link that was opened and is not yet taken or dropped. `asks` is whether it waits for the person's answer. */
  offer: { pairing: Pairing; asks: boolean } | null = null;
  /** What was wrong with the last link, while the deck has no pairing. */
  problem = '';
  private readonly deck: Deck;
  private connection: Connection | null = null;
  /** The link that a Home Screen app starts from. */
  private launch: Pairing | null = null;
  private timer = 0;

  constructor(deck: Deck) {
    this.deck = deck;
    const address = location.hash;
    this.connect(recall('pairing'));
    this.follow(address, INSTALLED);
    // Scanning a code while the deck is open changes only the fragment.
    addEventListener('hashchange', () => this.follow(location.hash, false));
    watch<Pairing>('pairing', (pairing) => this.connect(pairing));
  }

  /** Resolves if the link was taken, and otherwise rejects with the reason. */
  async paste(text: string): Promise<void> {
    const { origin, ...pairing } = readLink(text);
    // One gateway's key is never shown to another.
    if (origin && origin !== location.origin) throw new Error(`That link is for ${origin}. Open it in the browser.`);
    const verdict = await check(pairing);
    if (verdict === 'refused') throw new Error(whyRefused(pairing));
    if (verdict === 'unknown') throw new Error('The gateway did not answer. Try again.');
    this.use(this.completed(pairing));
  }

  /** Replaces the pairing with the link on offer. */
  accept(): void {
    if (this.offer) this.use(this.offer.pairing);
  }

  decline(): void {
    this.setOffer(null);
  }

  reconnect(): void {
    this.connection?.restart();
  }

  /** Forgets the keys and all that the deck has been told. A link that is scanned or pasted pairs it again. */
  unpair(): void {
    for (const pairing of [this.current, this.launch]) if (pairing) this.retire(pairing);
    this.connect(null);
    for (const name of ['pairing', 'seen', 'seats', 'direct']) remember(name, null);
    for (const name of ['drafts', 'outbox']) remember(name, null, 'sessionStorage');
  }

  /** A Home Screen app starts from its first link for ever, so nobody chose the address that it is `launched` with. */
  private follow(address: string, launched: boolean): void {
    if (!isLink(address)) return;
    this.setAddress();
    try {
      const { key, seal } = readLink(address);
      const offered = this.completed({ key, seal });
      if (launched) this.launch = { key, seal };
      const isInUse = this.current && mark(this.current) === mark(offered);
      const isRetired = launched && this.former().includes(mark(offered));
      if (!isInUse && !isRetired) this.consider(offered);
    } catch (error) {
      this.refuse((error as Error).message);
    }
  }

  private async consider(offered: Pairing): Promise<void> {
    const { current } = this;
    // A whole key needs no check when there is nothing to lose.
    if (!current && hasWholeKey(offered)) return this.use(offered);
    this.setOffer({ pairing: offered, asks: false });
    const [verdict, standing] = await Promise.all([check(offered), current && check(current)]);
    if (this.offer?.pairing !== offered) return;
    const addsSecret = offered.key === current?.key && !current.seal;
    if (verdict === 'refused') this.refuse(whyRefused(offered));
    else if (verdict === 'unknown' && current) this.timer = window.setTimeout(() => this.consider(offered), RECHECK_MS);
    else if (!current || standing === 'refused' || addsSecret) this.use(offered);
    // Another workspace may be one to come back to, so only a secret that has proved wrong is replaced unasked.
    else if (offered.key === current.key && standing === 'blind' && verdict === 'works') this.use(offered);
    else {
      this.setOffer({ pairing: offered, asks: true });
      this.timer = window.setTimeout(() => this.decline(), QUESTION_MS);
    }
  }

  /** A link with no secret never takes away the one that this deck has for the same key. */
  private completed(pairing: Pairing): Pairing {
    return !pairing.seal && pairing.key === this.current?.key ? this.current : pairing;
  }

  /** Digests of the pairings that this deck has moved on from. */
  private former(): string[] {
    return recall('former') ?? [];
  }

  private refuse(why: string): void {
    if (this.current) this.deck.notify(why);
    else this.problem = why;
    this.setOffer(null);
  }

  private setOffer(offer: Pairer['offer']): void {
    clearTimeout(this.timer);
    this.offer = offer;
    this.deck.changed();
  }

  private retire(pairing: Pairing): void {
    const others = this.former().filter((other) => other !== mark(pairing));
    remember('former', [...others, mark(pairing)].slice(-FORMER_KEPT));
  }

  private use(pairing: Pairing): void {
    if (this.current) this.retire(this.current);
    const isStored = remember('pairing', pairing);
    remember('direct', null);
    this.connect(pairing);
    if (!isStored) this.deck.notify('This browser stores nothing, so pairing ends with the page.');
  }

  private connect(pairing: Pairing | null): void {
    this.connection?.dispose();
    this.current = pairing;
    this.problem = '';
    this.connection = pairing && new Connection(pairing.key, this.deck);
    this.setOffer(null);
    this.setAddress();
    this.deck.attach(this.connection, pairing?.seal ? new Seal(pairing.seal) : null);
    if (this.connection) this.connection.restart();
    else this.deck.setConnectivity('unpaired');
  }

  /** Keeps the key out of the address bar, except on iOS, where the address is all that a Home Screen app inherits. */
  private setAddress(): void {
    history.replaceState(null, '', IN_IOS_TAB && this.current ? `/${fragment(this.current)}` : '/');
  }
}
