// Turns what the deck knows into one state, with its one expression.

import type { Expression } from '../../brand/index.ts';
import type { Deck } from '../deck.ts';
import { countRunning } from '../stage.ts';
import type { Phase, Session } from '../wire.ts';

/** The value of `data-state` on the page. */
export type Look = 'unpaired' | 'offline' | 'paused' | 'idle' | 'running' | 'done' | 'attention';

export type Scene = { state: Look; session: Session | null; running: number; hello?: true };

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

export function direct({ link, state, stage, moments }: Deck, now: number, cardUp: boolean): Scene {
  const empty = { session: null, running: 0 };
  if (link === 'unpaired' || link === 'refused') return { ...empty, state: 'unpaired' };
  if (link !== 'online' || !state) return { ...empty, state: 'offline' };
  const running = countRunning(state, now);
  if (cardUp) return { ...empty, running, state: 'attention' };
  if (moments.hello) return { ...empty, running, state: 'done', hello: true };
  if (state.paused) return { ...empty, running, state: 'paused' };
  const session = stage.pick(state, now);
  return { session, running, state: session ? (LOOKS[session.phase] ?? 'idle') : 'idle' };
}
