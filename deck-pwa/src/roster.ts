// The sessions that need a look: which run, which wait, and which have finished unseen.

import { SAME_END_MS } from './policy/stage-numbers.ts';
import { recall, remember } from './storage.ts';
import type { Session, SessionId, State } from './wire.ts';

/** Each list is in the order in which a person should look at it. */
export type Groups = { waiting: Session[]; finished: Session[]; running: Session[] };

export const isOver = ({ phase }: Session): boolean => phase !== 'running' && phase !== 'waiting';

/** Whether the gateway can still vouch for it. */
export const isBelieved = ({ staleAt }: Session, now: number): boolean => now < (staleAt ?? Infinity);

const since = ({ waitingSince, endedAt }: Session): number => waitingSince ?? endedAt ?? 0;
const oldestFirst = (sessions: Session[]): Session[] => sessions.sort((a, b) => since(a) - since(b));

export class Roster {
  /** The end of each session's turn that was stepped to. */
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
    const persons = believed.filter(({ unattended }) => !unattended);
    return {
      waiting: oldestFirst(persons.filter(({ phase }) => phase === 'waiting' || phase === 'failed')),
      finished: oldestFirst(persons.filter((session) => session.phase === 'done' && !this.isSeen(session))),
      running: [
        ...persons.filter(({ phase }) => phase === 'running'),
        ...believed.filter(({ unattended }) => unattended),
      ],
    };
  }

  private save(): void {
    if (this.keeps) remember('seen', [...this.seen]);
  }
}
