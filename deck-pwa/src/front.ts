// Chooses the card that takes the screen. A card with no time-out folds away once nobody has touched it for a while.

import { FOLD_MS } from './policy/tables.ts';
import type { CardId, CardRef } from './wire.ts';

/** When a card leaves the front of the queue, unless a person touches it. */
export const frontUntil = ({ lasting, expiresAt }: CardRef): number => lasting?.foldsAt ?? expiresAt;

/** Whether a card can still be answered. */
export const isLive = ({ lasting, expiresAt }: CardRef, now: number): boolean =>
  now < expiresAt && now < (lasting?.staleAt ?? Infinity);

/** More cards than a workspace holds. */
const MOST_REMEMBERED = 64;

export class Front {
  /**
   * The card that a person last touched, and then those that have come to the front by themselves. After a restart of
   * the gateway the cards return one by one, and the earliest of these then takes its place back.
   */
  private precedence: CardId[];
  private touched: { id: CardId; at: number } | undefined;

  /** `id` is the card to begin with, if it is still held. */
  constructor(id?: CardId) {
    this.precedence = id === undefined ? [] : [id];
  }

  /** The card in front stays there until it leaves, folds or is passed over. Then the oldest that is open comes. */
  pick<Card extends CardRef>(cards: Card[], now: number): Card | undefined {
    const isOpen = (card: Card): boolean =>
      now < frontUntil(card) || (card.id === this.touched?.id && now < this.touched.at + FOLD_MS);
    const open = cards.filter(isOpen);
    const [earlier] = this.precedence.flatMap((id) => open.filter((card) => card.id === id));
    const [oldest] = open;
    if (!earlier && oldest) this.precedence = [...this.precedence, oldest.id].slice(-MOST_REMEMBERED);
    return earlier ?? oldest;
  }

  /** Puts a card in front, or keeps it there. */
  touch(id: CardId, now: number): void {
    this.precedence = [id];
    this.touched = { id, at: now };
  }
}
