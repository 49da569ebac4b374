// Chooses the state that the ambient screen shows, and the mascot's pose for it.

import type { Expression, Pose } from '../../brand/index.ts';
import type { Deck } from '../deck.ts';
import type { Groups } from '../roster.ts';
import type { Phase, Session, SessionContent } from '../wire.ts';

/** The value of `data-state` on the page. */
export type Look = 'unpaired' | 'offline' | 'paused' | 'idle' | 'running' | 'done' | 'attention';

export type Scene = { state: Look; session: Session | null; groups: Groups; hello?: true };

export const EXPRESSIONS: Record<Look, Expression> = {
  unpaired: 'waving',
  offline: 'offline',
  paused: 'paused',
  idle: 'sleeping',
  running: 'typing',
  done: 'waving',
  attention: 'alarmed',
};

// Green is only for work that finished. A failed turn needs a person, and one that they stopped does not.
const LOOKS: Record<Phase, Look> = {
  running: 'running',
  waiting: 'attention',
  done: 'done',
  interrupted: 'idle',
  failed: 'attention',
};

const NOBODY: Groups = { waiting: [], finished: [], running: [] };

export function direct({ connectivity, state, stage, moments }: Deck, now: number, cardUp: boolean): Scene {
  const empty = { session: null, groups: NOBODY };
  if (connectivity === 'unpaired' || connectivity === 'refused') return { ...empty, state: 'unpaired' };
  if (connectivity !== 'online' || !state) return { ...empty, state: 'offline' };
  const groups = stage.roster.groups(state, now);
  if (cardUp) return { ...empty, groups, state: 'attention' };
  if (moments.hello) return { ...empty, groups, state: 'done', hello: true };
  const session = stage.pick(state, now);
  if (state.paused && stage.tour.length === 0) return { ...empty, groups, state: 'paused' };
  return { session, groups, state: session ? (LOOKS[session.phase] ?? 'idle') : 'idle' };
}

/** How the mascot goes about a running turn. With none it types. */
export function poseFor(content: SessionContent | null): Pose | undefined {
  const { work, activity, subagents } = content ?? {};
  if (work?.tool === null) return 'tidying';
  if (subagents) return 'company';
  if (work) return work.activity && work.activity.verb !== 'run' ? undefined : 'commanding';
  return activity && activity.verb !== 'run' ? undefined : 'thinking';
}
