// Keeps the deck connected. It picks the transport, renews streams, and retries with back-off until the key is refused.

import type { Connectivity, Deck, Gateway } from '../deck.ts';
import { toBase64Url } from '../seal.ts';
import type { Answer, CardId, Go, Greeting, Health, Message, Sealed, SessionId, Stop, Transport } from '../wire.ts';
import { call, type Delivery, postAnswer, refusesKey, retryAfter } from './api.ts';
import { listen } from './transports.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 15_000;
/** A connection that is back within this time is not worth an OFFLINE screen, nor losing one's place in a card. */
const GRACE_MS = 1500;
/** A connection that ends sooner does not reset the back-off. */
const STEADY_MS = 5000;
/** A page that was hidden for longer may have slept, and its stream may be dead. */
const NAP_MS = 3000;

export class Connection implements Gateway {
  private readonly key: string;
  private readonly deck: Deck;
  private readonly deckId = toBase64Url(crypto.getRandomValues(new Uint8Array(12)));
  /** Oldest first. There are two while a stream is being renewed. */
  private attempts: AbortController[] = [];
  private lastId: string | null = null;
  private failures = 0;
  private retry = 0;
  private grace = 0;
  private hiddenAt = 0;
  /** The time before which the gateway, or a proxy, has asked not to be called. */
  private notBefore = 0;

  constructor(key: string, deck: Deck) {
    this.key = key;
    this.deck = deck;
    addEventListener('online', this.wake);
    document.addEventListener('visibilitychange', this.wake);
  }

  answer(id: CardId, body: Answer | Sealed): Promise<Delivery> {
    return postAnswer(this.key, id, body);
  }

  extend(id: CardId): Promise<unknown> {
    return call(`cards/${encodeURIComponent(id)}/extend`, this.key, {});
  }

  order(session: SessionId, kind: 'stop' | 'go', body: Stop | Go | Sealed): Promise<unknown> {
    return call(`sessions/${encodeURIComponent(session)}/${kind}`, this.key, body);
  }

  pause(paused: boolean): Promise<unknown> {
    return call('pause', this.key, { paused });
  }

  greet(greeting: Greeting): Promise<unknown> {
    return call('greeting', this.key, greeting);
  }

  announceReload(): Promise<unknown> {
    return call('reload', this.key, {});
  }

  restart(): void {
    this.stop();
    this.failures = 0;
    if (this.deck.connectivity === 'online') this.doubt();
    else if (this.deck.connectivity === 'displaced') this.deck.setConnectivity('connecting');
    this.attempt();
  }

  dispose(): void {
    this.stop();
    removeEventListener('online', this.wake);
    document.removeEventListener('visibilitychange', this.wake);
  }

  private readonly wake = ({ type }: Event): void => {
    if (document.hidden) {
      this.hiddenAt = Date.now();
      return;
    }
    const { connectivity } = this.deck;
    const fresh = connectivity === 'online' && type !== 'online' && Math.abs(Date.now() - this.hiddenAt) < NAP_MS;
    if (connectivity !== 'displaced' && !fresh && Date.now() >= this.notBefore) this.restart();
  };

  private stop(connectivity?: Connectivity): void {
    clearTimeout(this.retry);
    clearTimeout(this.grace);
    for (const attempt of this.attempts.splice(0)) attempt.abort();
    if (connectivity) this.deck.setConnectivity(connectivity);
  }

  private doubt(): void {
    this.grace = window.setTimeout(() => this.deck.setConnectivity('offline'), GRACE_MS);
  }

  private async attempt(known?: Transport): Promise<void> {
    const abort = new AbortController();
    const began = performance.now();
    this.attempts.push(abort);
    let heard = false;
    let silent = false;
    let refused = false;
    try {
      const transport = known ?? (await call<Health>('health')).transport;
      if (abort.signal.aborted) return;
      await listen(transport, {
        key: this.key,
        deckId: this.deckId,
        lastId: this.lastId,
        abort,
        onMessage: (message, id) => {
          if (abort.signal.aborted) return;
          if (!heard) {
            for (const older of this.attempts.splice(0, this.attempts.indexOf(abort))) older.abort();
            this.deck.connections++;
          }
          heard = true;
          if (id) this.lastId = id;
          this.onMessage(message, transport);
        },
        onRestart: () => this.deck.connections++,
        onSilence: () => {
          silent = true;
          abort.abort();
        },
      });
    } catch (error) {
      refused = refusesKey(error);
      this.notBefore = Date.now() + retryAfter(error);
    }
    abort.abort();
    if (!this.attempts.includes(abort)) return;
    this.attempts = this.attempts.filter((other) => other !== abort);
    if (refused) return this.stop('refused');
    if (this.attempts.length) return;

    const steady = heard && performance.now() - began > STEADY_MS;
    if (steady) this.failures = 0;
    clearTimeout(this.grace);
    if (steady && !silent) this.doubt();
    else this.deck.setConnectivity('offline');
    const wait = this.failures && Math.min(FIRST_WAIT_MS * 2 ** (this.failures - 1), LONGEST_WAIT_MS);
    this.failures++;
    // Jitter, so that a gateway that restarts is not met by all its decks at once.
    const pause = Math.max(this.notBefore - Date.now(), 0) + wait * (0.75 + Math.random() / 4);
    this.retry = window.setTimeout(() => this.attempt(), pause);
  }

  private onMessage(message: Message, transport: Transport): void {
    if (message.event === 'bye') this.stop(message.data.reason === 'revoked' ? 'refused' : 'displaced');
    else if (message.event === 'renew') this.attempt(transport);
    else {
      if (message.event === 'state') clearTimeout(this.grace);
      this.deck.receive(message);
    }
  }
}
