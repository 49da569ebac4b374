// When to ask for more time for a card that is being worked on. It is tested against examples that core generates.

import { EXTENSION_MS } from './tables.ts';

const { plenty, delay, gap } = EXTENSION_MS;

/** The requests for one card. Times are on the gateway's clock. */
export class Extension {
  private waiting = false;
  private askedAt = -Infinity;
  private expiryThen = 0;

  /** Notes a touch. Returns how long to wait before asking, or null if this touch asks for nothing. */
  touch(now: number, expiresAt: number): number | null {
    const left = Math.max(expiresAt - now, 0);
    const since = now - this.askedAt;
    if (this.waiting || left > plenty || (expiresAt === this.expiryThen && since < gap)) return null;
    this.waiting = true;
    return Math.min(Math.max(gap - since, delay), Math.floor(left / 3));
  }

  asked(now: number, expiresAt: number): void {
    this.waiting = false;
    this.askedAt = now;
    this.expiryThen = expiresAt;
  }
}
