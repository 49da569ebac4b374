// The answers that this deck has given. Each is sent again and again until its card's station has confirmed it.

import { type Asker, tellDeparture, tellFate } from './departure.ts';
import { type Delivery, Refusal, retryAfter } from './net/api.ts';
import { DELIVERY_MS } from './policy/tables.ts';
import { recall, remember } from './storage.ts';
import type { Answer, CardId, Left, Sealed, Settlement } from './wire.ts';

export type Sent = Asker & {
  id: CardId;
  /** What a person calls the answer. */
  what: string;
  body: Answer | Sealed;
  /** When it was given, and when its card expires, on the gateway's clock. */
  at: number;
  expiresAt: number;
};

/** What the outbox needs of its deck. */
export type Courier = {
  now(): number;
  post(id: CardId, body: Answer | Sealed): Promise<Delivery>;
  settlementOf(left: Left): Settlement | null;
  /** An answer will never be delivered. */
  onFailure(sentence: string): void;
  onChange(): void;
};

/** Most answers are confirmed sooner. Until then their card stays on the screen, with its keys off. */
const BRIEF_MS = 1000;
/** The statuses that say that the gateway will never take this answer. */
const FINAL = [400, 401, 403, 413];
const MOST_REMEMBERED = 64;

export class Outbox {
  /** Oldest first. They outlast a reload. */
  private sending = recall<Sent[]>('outbox', 'sessionStorage') ?? [];
  /** The cards whose answers have come to an end. The state may still list them for a moment. */
  private over: CardId[] = [];
  /** The answers from before a reload, which nothing sends yet. */
  private recalled = [...this.sending];
  private readonly courier: Courier;

  constructor(courier: Courier) {
    this.courier = courier;
  }

  /** Whether this deck has answered a card. Its answer then tells of the card's end. */
  has(id: CardId): boolean {
    return this.over.includes(id) || this.sending.some((sent) => sent.id === id);
  }

  /** Whether a card was answered so lately that it is still on the screen. */
  isFresh(id: CardId): boolean {
    return this.sending.some((sent) => sent.id === id && !this.recalled.includes(sent) && this.age(sent) < BRIEF_MS);
  }

  /** What to say of the oldest answer that is taking a while. */
  status(): string | undefined {
    const sent = this.sending.find(({ id }) => !this.isFresh(id));
    if (!sent) return undefined;
    const stands = this.age(sent) < DELIVERY_MS.overdue ? 'is on its way…' : 'has not arrived yet. Still trying…';
    const others = this.sending.length > 1 ? ` (and ${this.sending.length - 1} more)` : '';
    return `${sent.name}: your ${sent.what} ${stands}${others}`;
  }

  /** Resolves to true once the card has ended, or to false if the gateway refuses the answer and would take another. */
  send(sent: Sent): Promise<boolean> {
    this.keep([...this.sending, sent]);
    window.setTimeout(this.courier.onChange, BRIEF_MS + 10);
    return this.deliver(sent);
  }

  /** Takes up the answers from before a reload. Call it once the gateway's clock is known. */
  resume(): void {
    for (const sent of this.recalled.splice(0)) this.deliver(sent);
  }

  /** Gives up every answer, as the deck has moved to another workspace. */
  clear(): void {
    this.keep([]);
    this.recalled = [];
  }

  private async deliver(sent: Sent): Promise<boolean> {
    while (this.sending.includes(sent)) {
      let pause = this.age(sent) < DELIVERY_MS.overdue ? DELIVERY_MS.resend : DELIVERY_MS.slowResend;
      try {
        const delivery = await this.courier.post(sent.id, sent.body);
        if (delivery.stage === 'done') return this.finish(sent);
        if (delivery.stage === 'lost') return this.finish(sent, this.tellLoss(sent, delivery.left));
      } catch (error) {
        if (error instanceof Refusal && FINAL.includes(error.status)) {
          this.courier.onFailure(`${sent.name}: your ${sent.what} was not sent: ${error.message}`);
          this.drop(sent);
          return false;
        }
        pause = Math.max(pause, retryAfter(error));
      }
      if (this.courier.now() > sent.expiresAt + DELIVERY_MS.afterExpiry) {
        return this.finish(sent, `${sent.name}: your ${sent.what} was never confirmed. Look in its terminal.`);
      }
      this.courier.onChange();
      await new Promise((resolve) => window.setTimeout(resolve, pause));
    }
    return true;
  }

  private tellLoss(sent: Sent, left: Left): string {
    return `${tellDeparture(sent, left.why, this.courier.settlementOf(left))} ${tellFate(sent.what, left.why)}`;
  }

  private finish(sent: Sent, failure?: string): true {
    this.over = [...this.over, sent.id].slice(-MOST_REMEMBERED);
    if (failure) this.courier.onFailure(failure);
    this.drop(sent);
    return true;
  }

  private drop(sent: Sent): void {
    this.keep(this.sending.filter((other) => other !== sent));
    this.courier.onChange();
  }

  private age(sent: Sent): number {
    return this.courier.now() - sent.at;
  }

  private keep(sending: Sent[]): void {
    this.sending = sending;
    remember('outbox', sending.length > 0 ? sending : null, 'sessionStorage');
  }
}
