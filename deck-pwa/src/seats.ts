// Gives each session a seat in the tally, and with it a hat. It keeps both for as long as it is on the deck.

import { HATS, type Hat, type Mood } from '../brand/index.ts';
import { recall, remember } from './storage.ts';
import type { Session, SessionId } from './wire.ts';

export type Member = { session: Session; mood: Mood };
export type Seated = Member & { hat: Hat };
/** `seated` has a gap for each seat that is empty. */
export type Tally = { seated: (Seated | undefined)[]; rest: Member[] };

/** After a gateway restarts, a session is missing until its workstation has linked again. */
const KEPT_MS = 30_000;

export class Seats {
  private readonly taken: (SessionId | null)[];
  private readonly missingSince = new Map<SessionId, number>();
  private readonly keeps: boolean;

  /** `keeps` makes the seats outlast a reload. */
  constructor(keeps: boolean) {
    const stored = keeps ? recall<(SessionId | null)[]>('seats') : null;
    this.keeps = keeps;
    this.taken = HATS.map((_, seat) => stored?.[seat] ?? null);
  }

  hatOf(id: SessionId | undefined): Hat | undefined {
    return id === undefined ? undefined : HATS[this.taken.indexOf(id)];
  }

  /** Seats the newcomers among `members`, who come in the order in which they need a look. */
  arrange(members: Member[], now: number): Tally {
    const before = this.taken.join();
    const memberAt = (seat: number): Member | undefined =>
      members.find(({ session }) => session.session === this.taken[seat]);
    for (const [seat, id] of this.taken.entries()) {
      if (id === null) continue;
      if (memberAt(seat)) this.missingSince.delete(id);
      else if (!this.missingSince.has(id)) this.missingSince.set(id, now);
      else if (now - (this.missingSince.get(id) ?? now) >= KEPT_MS) this.give(seat, null);
    }

    const seats = [...this.taken.keys()];
    for (const { session, mood } of members) {
      if (this.taken.includes(session.session)) continue;
      const free = seats.find((seat) => this.taken[seat] === null) ?? seats.find((seat) => !memberAt(seat));
      const resting = mood === 'resting' ? undefined : seats.find((seat) => memberAt(seat)?.mood === 'resting');
      const seat = free ?? resting;
      if (seat !== undefined) this.give(seat, session.session);
    }
    if (this.keeps && this.taken.join() !== before) remember('seats', this.taken);

    const seated = HATS.map((hat, seat) => {
      const member = memberAt(seat);
      return member && { ...member, hat };
    });
    while (seated.length > 0 && !seated[seated.length - 1]) seated.pop();
    return { seated, rest: members.filter(({ session }) => !this.taken.includes(session.session)) };
  }

  private give(seat: number, id: SessionId | null): void {
    this.missingSince.delete(this.taken[seat] ?? '');
    this.taken[seat] = id;
  }
}
