// Presentation timing: which of the sessions that the workspace names is on screen right now.

import type { Session, State } from './wire.ts';

/** How long a running session keeps the screen from another that reports. */
export const DWELL_MS = 6000;
/** How long a finish keeps the screen from a session that runs. */
export const SPOTLIGHT_MS = 5000;
/** How long a finish keeps the screen from the clock. */
export const LINGER_MS = 60_000;
const FINISHES_QUEUED = 4;

export const isOver = ({ phase }: Session): boolean => phase !== 'running' && phase !== 'waiting';

const isLive = (session: Session, now: number): boolean => !isOver(session) && now < (session.staleAt ?? Infinity);

const overAt = ({ endedAt, staleAt }: Session): number => endedAt ?? staleAt ?? 0;

const named = ({ active, next }: State): Session[] => [active, next].filter((session) => session !== null);

export const countRunning = (state: State, now: number): number =>
  state.running - state.runningUntil.filter((until) => until <= now).length;

export class Stage {
  /** The turn that ended last, or that went silent while it was on screen. */
  last: Session | null = null;
  private finishes: Session[] = [];
  private shown: Session | null = null;
  private since = 0;

  onState(state: State): void {
    for (const session of named(state)) {
      if (isOver(session)) this.note(session);
      else this.revive(session);
    }
  }

  onEnded(session: Session, now: number): void {
    this.note(session);
    if (now - (session.endedAt ?? 0) >= SPOTLIGHT_MS) return;
    const others = this.finishes.filter((finish) => finish.session !== session.session);
    this.finishes = [...others, session].slice(-FINISHES_QUEUED);
  }

  /** The session to draw, or null for the clock. */
  pick(state: State, now: number): Session | null {
    const choice = this.choose(state, now);
    const { shown } = this;
    if (choice?.session !== shown?.session || choice?.endedAt !== shown?.endedAt) this.since = now;
    this.shown = choice;
    return choice;
  }

  private note(session: Session): void {
    const { last } = this;
    // An interruption can turn out to have been a finish, a moment earlier.
    if (!last || last.session === session.session || overAt(session) >= overAt(last)) this.last = session;
  }

  private revive({ session }: Session): void {
    this.finishes = this.finishes.filter((finish) => finish.session !== session);
    if (this.last?.session === session && !isOver(this.last)) this.last = null;
  }

  private choose(state: State, now: number): Session | null {
    const live = named(state).filter((session) => isLive(session, now));
    const { shown } = this;
    const age = now - this.since;
    const lost = shown && !isOver(shown) && !isLive(shown, now);
    if (lost && !named(state).some((heard) => heard.session === shown.session && heard !== shown)) this.note(shown);
    const spent = (finish: Session): boolean =>
      now - (finish.endedAt ?? 0) >= SPOTLIGHT_MS * FINISHES_QUEUED ||
      (age >= SPOTLIGHT_MS && finish.session === shown?.session && finish.endedAt === shown.endedAt) ||
      live.some(({ session, startedAt }) => session === finish.session && startedAt !== finish.startedAt);
    this.finishes = this.finishes.filter((finish) => !spent(finish));

    const waiting = live.find(({ phase }) => phase === 'waiting');
    if (waiting) return waiting;
    if (this.finishes[0]) return this.finishes[0];

    const ended = state.active && isOver(state.active) ? state.active : null;
    const endedFor = now - (ended?.endedAt ?? -Infinity);
    if (endedFor < SPOTLIGHT_MS) return ended;
    if (shown?.phase === 'running' && !lost && age < DWELL_MS) {
      const fresh = live.find(({ session }) => session === shown.session);
      if (fresh) return fresh;
      // A state names two sessions at most. One that it leaves out may still be among those it counts.
      const unnamed = !named(state).some(({ session }) => session === shown.session);
      if (unnamed && countRunning(state, now) > live.length) return shown;
    }
    return live[0] ?? (endedFor < LINGER_MS ? ended : null);
  }
}
