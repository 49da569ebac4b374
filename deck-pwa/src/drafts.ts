// What a person has ticked and typed on each card. It outlasts a reload or a lost connection, but not its card.

import { recall, remember } from './storage.ts';
import type { CardId, CardRef } from './wire.ts';

/** One question's answer so far. A card that is allowed or denied has one, for its deny message. */
export type Entry = {
  /** The indexes of the options that are chosen. */
  ticks: number[];
  text: string;
  /** Whether the text field is open. */
  writing: boolean;
  /** How far down its question or payload has been scrolled. */
  scroll?: number;
};

export type Draft = {
  /** Which question is up. */
  step: number;
  entries: Entry[];
  /** Whether the answers behind More are open. */
  more: boolean;
  /** Whether the payload has been scrolled to its end. */
  read: boolean;
};

type Kept = { id: CardId; draft: Draft; until: number; away?: true };

const BLANK: Draft = { step: 0, entries: [], more: false, read: false };
/** After a gateway restarts, a card is missing until its workstation has offered it again. */
const MISSING_MS = 30_000;

export const entryAt = ({ entries }: Draft, step: number): Entry =>
  entries[step] ?? { ticks: [], text: '', writing: false };

export class Drafts {
  /** The one that changed last comes first. */
  private kept = recall<Kept[]>('drafts', 'sessionStorage') ?? [];
  private timer = 0;

  /** The card that was worked on last. */
  latest(): CardId | undefined {
    return this.kept[0]?.id;
  }

  of(id: CardId): Draft {
    return this.kept.find((kept) => kept.id === id)?.draft ?? BLANK;
  }

  change({ id, expiresAt }: CardRef, changes: Partial<Draft>): void {
    const draft = { ...this.of(id), ...changes };
    this.keep([{ id, draft, until: expiresAt }, ...this.kept.filter((kept) => kept.id !== id)]);
  }

  forget(id: CardId): void {
    this.keep(this.kept.filter((kept) => kept.id !== id));
  }

  /** The card's workstation has lost its link, so the card may come back at any time before it expires. */
  awaitReturn(id: CardId): void {
    this.keep(this.kept.map((kept) => (kept.id === id ? { ...kept, away: true } : kept)));
  }

  /** Follows the cards that a state lists, and forgets each draft once its card can no longer be held. */
  follow(cards: CardRef[], now: number): void {
    const followed = this.kept.map((kept): Kept => {
      const { id, draft, until, away } = kept;
      const card = cards.find((card) => card.id === id);
      if (card) return { id, draft, until: card.expiresAt };
      return away ? kept : { id, draft, until: Math.min(until, now + MISSING_MS) };
    });
    this.keep(followed);
    this.sweep(now);
  }

  /** Forgets the drafts that are due, and comes back for the next. */
  sweep(now: number): void {
    clearTimeout(this.timer);
    this.keep(this.kept.filter(({ until }) => until > now));
    const next = Math.min(...this.kept.map(({ until }) => until));
    if (this.kept.length > 0) this.timer = window.setTimeout(() => this.sweep(next), next - now);
  }

  private keep(kept: Kept[]): void {
    if (kept.length + this.kept.length > 0) remember('drafts', kept.length > 0 ? kept : null, 'sessionStorage');
    this.kept = kept;
  }
}
