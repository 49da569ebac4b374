// What the ambient screen calls a session's state, and the look that goes with it.

import { isOver } from '../roster.ts';
import type { Phase, Session, SessionContent } from '../wire.ts';
import type { IconName } from './Pixels.tsx';
import type { Look } from './scene.ts';

/** A phase, or a closer account of one. */
export type Standing = Phase | 'reviewable' | 'refused' | 'asks';

// Green is only for work that finished. A failed turn needs a person, and one that they stopped does not.
export const STANDINGS: Record<Standing, { label: string; icon: IconName; look: Look }> = {
  running: { label: 'Running', icon: 'play', look: 'running' },
  waiting: { label: 'Waiting in terminal', icon: 'warning', look: 'attention' },
  reviewable: { label: 'Waiting for you', icon: 'hourglass', look: 'attention' },
  done: { label: 'Done', icon: 'check', look: 'done' },
  asks: { label: 'Asks you something', icon: 'question', look: 'attention' },
  refused: { label: 'Gate refused a call', icon: 'lock', look: 'attention' },
  interrupted: { label: 'Interrupted', icon: 'stop', look: 'idle' },
  failed: { label: 'Failed', icon: 'cross', look: 'attention' },
};

/** `hasCard` is whether this deck can answer what the session asks. */
export function standingOf(session: Session, content: SessionContent | null, hasCard = false): Standing {
  const { phase, refused } = session;
  if (phase === 'waiting' && hasCard) return 'reviewable';
  if (refused && isOver(session) && phase !== 'failed') return 'refused';
  if (phase === 'done' && content?.repliedWithQuestion) return 'asks';
  return phase;
}

/** When the large number began to count: at the start of the wait, or else of the turn. Null if that was missed. */
export function countedFrom({ startedAt, waitingSince }: Session, content: SessionContent | null): number | null {
  if (waitingSince === undefined) return startedAt;
  return content?.asking?.since ?? waitingSince;
}
