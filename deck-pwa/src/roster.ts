// The sessions that need a look: which wait, which went wrong, which have finished unseen, and which run.

import { SAME_END_MS } from './policy/stage-numbers.ts';
import { recall, remember } from './storage.ts';
import type { Session, SessionId, State } from './wire.ts';

/** Each list is in the order in which a person should look at it. */
export type Groups = { waiting: Session[]; failed: Session[]; finished: Session[]; running: Session[] };

export const isOver = ({ phase }: Session): boolean => phase !== 'running' && phase !== 'waiting';

/** Whether it has ended in a way that a person must dismiss: it failed, or the gate refused one of its calls. */
export const wentWrong = (session: Session): boolean =>
  session.phase === 'failed' || (session.refused === true && isOver(session));

/** Whether the gateway can still vouch for it. */
export const isBelieved = ({ staleAt }: Session, now: number): boolean => now < (staleAt ?? Infinity);

const since = ({ waitingSince, endedAt }: Session): number => waitingSince ?? endedAt ?? 0;
const oldestFirst = (sessions: Session[]): Session[] => sessions.sort((a, b) => since(a) - since(b));

export class Roster {
  /** The end of each session's turn that was stepped to, or dismissed. */
  private seen: Map<SessionId, number>;
  private readonly keeps: boolean;

  /** `keeps` makes what was seen outlast a reload. */
  constructor(keeps: boolean) {
    this.keeps = keeps;
    this.seen = new Map(keeps ? recall<[SessionId, number][]>('seen') : []);
  }

  isSeen({ session, endedAt }: Session): boolean {
    return (endedAt ?? Infinity) - (this.seen.get(session) ?? -Infinity) < SAME_END_MS;
  }

  see({ session, endedAt }: Session): void {
    if (endedAt === null) return;
    // A workspace remembers no more sessions than this.
    this.seen = new Map([...this.seen, [session, endedAt] as const].slice(-64));
    this.save();
  }

  onState({ sessions }: State): void {
    for (const session of sessions) if (!isOver(session) && this.seen.delete(session.session)) this.save();
  }

  groups({ sessions }: State, now: number): Groups {
    const believed = sessions.filter((session) => isBelieved(session, now));
    const unseen = believed.filter((session) => isOver(session) && !this.isSeen(session));
    const running = believed.filter(({ phase }) => phase === 'running');
    return {
      waiting: oldestFirst(believed.filter(({ phase }) => phase === 'waiting')),
      failed: oldestFirst(unseen.filter(wentWrong)),
      finished: oldestFirst(unseen.filter((session) => session.phase === 'done' && !wentWrong(session))),
      running: [...running.filter(({ unattended }) => !unattended), ...running.filter(({ unattended }) => unattended)],
    };
  }

  private save(): void {
    if (this.keeps) remember('seen', [...this.seen]);
  }
}
