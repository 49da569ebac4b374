// Chooses the card that takes the screen. A card with no time-out folds away once nobody has touched it for a while.

import { FOLD_MS } from './policy/tables.ts';
import type { CardId, CardRef } from './wire.ts';

/** When a card leaves the front of the queue, unless a person touches it. */
export const frontUntil = ({ lasting, expiresAt }: CardRef): number => lasting?.foldsAt ?? expiresAt;

/** Whether a card can still be answered. */
export const isLive = ({ lasting, expiresAt }: CardRef, now: number): boolean =>
  now < expiresAt && now < (lasting?.staleAt ?? Infinity);

export class Front {
  private id: CardId | undefined;
  /** When a person last opened the card in front, or touched it. */
  private touchedAt = -Infinity;

  /** `id` is the card to begin with, if it is still held. */
  constructor(id?: CardId) {
    this.id = id;
  }

  /** The card in front stays there until it leaves, folds or is passed over. Then the oldest that is open comes. */
  pick<Card extends CardRef>(cards: Card[], now: number): Card | undefined {
    const inFront = cards.find(({ id }) => id === this.id);
    if (inFront && now < Math.max(frontUntil(inFront), this.touchedAt + FOLD_MS)) return inFront;
    const oldest = cards.find((card) => now < frontUntil(card));
    if (oldest) {
      this.id = oldest.id;
      this.touchedAt = -Infinity;
    }
    return oldest;
  }

  /** Puts a card in front, or keeps it there. */
  touch(id: CardId, now: number): void {
    this.id = id;
    this.touchedAt = now;
  }
}
