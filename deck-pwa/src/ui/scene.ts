// Chooses the state that the ambient screen shows, and the mascot's pose for it.

import type { Expression, Pose } from '../../brand/index.ts';
import type { Deck, Held } from '../deck.ts';
import type { Groups } from '../roster.ts';
import type { Session, SessionContent } from '../wire.ts';
import { STANDINGS, standingOf } from './standing.ts';

/** The value of `data-state` on the page. */
export type Look = 'unpaired' | 'offline' | 'paused' | 'idle' | 'running' | 'done' | 'attention';

export type Scene = {
  state: Look;
  session: Session | null;
  groups: Groups;
  /** The session's oldest card, which has folded. */
  folded?: Held;
  hello?: true;
};

export const EXPRESSIONS: Record<Look, Expression> = {
  unpaired: 'waving',
  offline: 'offline',
  paused: 'paused',
  idle: 'sleeping',
  running: 'typing',
  done: 'waving',
  attention: 'alarmed',
};

const NOBODY: Groups = { waiting: [], failed: [], finished: [], running: [] };

export function direct(deck: Deck, now: number, cardUp: boolean): Scene {
  const { connectivity, state, stage, moments } = deck;
  const empty = { session: null, groups: NOBODY };
  if (connectivity === 'unpaired' || connectivity === 'refused') return { ...empty, state: 'unpaired' };
  if (connectivity !== 'online' || !state) return { ...empty, state: 'offline' };
  const groups = stage.roster.groups(state, now);
  if (cardUp) return { ...empty, groups, state: 'attention' };
  if (moments.hello) return { ...empty, groups, state: 'done', hello: true };
  const session = stage.pick(state, now);
  if (state.paused && stage.tour.length === 0) return { ...empty, groups, state: 'paused' };
  if (!session) return { ...empty, groups, state: 'idle' };
  const folded = deck.held().find((card) => card.session === session.session);
  return { session, groups, folded, state: STANDINGS[standingOf(session, deck.open(session.content))].look };
}

/** How the mascot goes about a running turn. With none it types. */
export function poseFor(content: SessionContent | null): Pose | undefined {
  const { work, activity, subagents } = content ?? {};
  if (work?.tool === null) return 'tidying';
  if (subagents) return 'company';
  if (work) return work.activity && work.activity.verb !== 'run' ? undefined : 'commanding';
  return activity && activity.verb !== 'run' ? undefined : 'thinking';
}
