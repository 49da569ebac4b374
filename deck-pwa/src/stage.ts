// Chooses which of the workspace's sessions is on screen, and for how long. The rule is core's, in
// crates/core/src/shown, and the tests check this against histories that core generates.

import { DWELL_MS, FINISHES_QUEUED, LINGER_MS, SPOTLIGHT_MS, VISIT_MS } from './policy/stage-numbers.ts';
import { isBelieved, isOver, Roster, wentWrong } from './roster.ts';
import type { Session, SessionId, State } from './wire.ts';

const overAt = ({ endedAt, staleAt }: Session): number => endedAt ?? staleAt ?? 0;

/** The active session is left out of the list once it has closed. */
export const known = ({ sessions, active }: State): Session[] =>
  active && !sessions.some(({ session }) => session === active.session) ? [...sessions, active] : sessions;

const find = (state: State, id?: SessionId): Session | undefined => known(state).find(({ session }) => session === id);

export class Stage {
  /** The turn that ended last, or that went silent while it was on screen. */
  last: Session | null = null;
  /** The sessions that a person is stepping through, in their fixed order. */
  tour: SessionId[] = [];
  readonly roster: Roster;
  /** The place in the tour of the session on screen. */
  private place = 0;
  private steppedAt = 0;
  /** The finishes that this tour has shown. They count as seen once it is over, so that none vanishes under a tap. */
  private visited: Session[] = [];
  private finishes: Session[] = [];
  private shown: Session | null = null;
  private since = 0;

  constructor(keeps = false) {
    this.roster = new Roster(keeps);
  }

  onState(state: State): void {
    this.roster.onState(state);
    // A session that has closed can have no later turn. An empty state is of a gateway that has forgotten everything.
    if (this.last && isOver(this.last) && state.active && !find(state, this.last.session)) {
      this.last = { ...this.last, staleAt: null };
    }
    for (const session of known(state)) {
      if (isOver(session)) this.note(session);
      else this.revive(session);
    }
  }

  /** A finish that flashes is shown at once, so that the flash is round its own name. */
  onEnded(session: Session, now: number, flashes = false): void {
    this.note(session);
    if (session.unattended || now - (session.endedAt ?? 0) >= SPOTLIGHT_MS) return;
    const others = this.finishes.filter((finish) => finish.session !== session.session).slice(1 - FINISHES_QUEUED);
    this.finishes = flashes ? [session, ...others] : [...others, session];
  }

  /** Shows the next session. The order is fixed when a person begins to step: those that need them come first. */
  step(state: State, now: number): void {
    const { waiting, failed, finished, running } = this.roster.groups(state, now);
    const order = [...waiting, ...failed, ...finished, ...running];
    const isFirstStep = this.tour.length === 0;
    this.tour = [...new Set([...this.tour, ...order.map(({ session }) => session)])];
    const beginsOnFirst = this.tour[0] === this.shown?.session;
    const next = isFirstStep ? Number(beginsOnFirst) : this.place + 1;
    for (let ahead = 0; ahead < this.tour.length; ahead++) {
      const place = (next + ahead) % this.tour.length;
      const session = order.find(({ session }) => session === this.tour[place]);
      if (!session) continue;
      this.visit(place, session, now);
      return;
    }
    this.endTour();
  }

  /** Shows the session that a person has picked from the tally. */
  show(id: SessionId, state: State, now: number): void {
    const session = find(state, id);
    if (!session) return;
    if (!this.tour.includes(id)) this.tour.push(id);
    this.visit(this.tour.indexOf(id), session, now);
  }

  /** Whether the session on screen went wrong, and has yet to be dismissed. */
  canDismiss(): boolean {
    return this.shown !== null && wentWrong(this.shown) && !this.roster.isSeen(this.shown);
  }

  /** Takes the session on screen out of the tally, if it went wrong. */
  dismiss(): void {
    const { shown } = this;
    if (!shown || !this.canDismiss()) return;
    this.roster.see(shown);
    this.finishes = this.finishes.filter((finish) => finish.session !== shown.session);
    this.endTour();
  }

  /** Keeps the session on screen there, as a person is about to act on it. */
  keep(now: number): void {
    if (this.shown && this.tour.length === 0) this.since = now;
    else this.steppedAt = now;
  }

  /** The session to draw, or null for the clock. */
  pick(state: State, now: number): Session | null {
    const choice = this.steppedTo(state, now) ?? this.choose(state, now);
    const { shown } = this;
    if (choice?.session !== shown?.session || choice?.endedAt !== shown?.endedAt) this.since = now;
    this.shown = choice;
    return choice;
  }

  private visit(place: number, session: Session, now: number): void {
    this.place = place;
    this.steppedAt = now;
    if (isOver(session) && !wentWrong(session)) this.visited.push(session);
  }

  private note(session: Session): void {
    const { last } = this;
    if (session.unattended && last && !last.unattended) return;
    // An interruption can turn out to have been a finish, a moment earlier.
    if (!last || last.session === session.session || overAt(session) >= overAt(last)) this.last = session;
  }

  private revive({ session }: Session): void {
    this.finishes = this.finishes.filter((finish) => finish.session !== session);
    if (this.last?.session === session) this.last = null;
  }

  private endTour(): void {
    this.tour = [];
    for (const finish of this.visited.splice(0)) this.roster.see(finish);
  }

  private steppedTo(state: State, now: number): Session | null {
    const session = find(state, this.tour[this.place]);
    if (session && isBelieved(session, now) && now - this.steppedAt < VISIT_MS) return session;
    this.endTour();
    return null;
  }

  private choose(state: State, now: number): Session | null {
    const { shown, roster } = this;
    const age = now - this.since;
    const current = shown && (find(state, shown.session) ?? shown);
    if (current && !isOver(current) && !isBelieved(current, now)) this.note(current);
    const spent = (finish: Session): boolean =>
      now - (finish.endedAt ?? 0) >= SPOTLIGHT_MS * FINISHES_QUEUED ||
      (age >= SPOTLIGHT_MS && finish.session === shown?.session && finish.endedAt === shown.endedAt);
    this.finishes = this.finishes.filter((finish) => !spent(finish));

    const { waiting, failed, running } = roster.groups(state, now);
    const urgent = waiting[0] ?? this.finishes[0] ?? failed[0];
    if (urgent) return urgent;

    const { active } = state;
    const ended = active && isOver(active) && isBelieved(active, now) && !wentWrong(active) ? active : null;
    const endedFor = now - (ended?.endedAt ?? -Infinity);
    const [first] = running;
    if (ended && !ended.unattended && endedFor < (first?.unattended ? LINGER_MS : SPOTLIGHT_MS)) return ended;
    const dwelling = running.find(({ session }) => session === shown?.session && age < DWELL_MS);
    if (dwelling && dwelling.unattended === first?.unattended) return dwelling;
    return first ?? (endedFor < LINGER_MS ? ended : null);
  }
}
