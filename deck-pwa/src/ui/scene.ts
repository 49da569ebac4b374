// Chooses the state that the ambient screen shows, the crabs of the tally, and the mascot's bearing.

import type { Expression, Mood, Pose } from '../../brand/index.ts';
import type { Deck, Held } from '../deck.ts';
import { isBelieved, wentWrong } from '../roster.ts';
import type { Member, Tally } from '../seats.ts';
import type { Session, SessionContent, State, Tier } from '../wire.ts';
import type { Bearing } from './Pixels.tsx';
import { STANDINGS, standingOf } from './standing.ts';

/** The value of `data-state` on the page. */
export type Look = 'unpaired' | 'offline' | 'paused' | 'idle' | 'running' | 'done' | 'attention';

export type Scene = {
  state: Look;
  session: Session | null;
  tally: Tally;
  /** The session's oldest card, which has folded. */
  folded?: Held;
  hello?: true;
};

const EXPRESSIONS: Record<Look, Expression> = {
  unpaired: 'waving',
  offline: 'offline',
  paused: 'paused',
  idle: 'sleeping',
  running: 'typing',
  done: 'waving',
  attention: 'alarmed',
};

/** The sessions of the tally, those that need a look first. One that is open with nothing to show rests. */
function members(deck: Deck, state: State, now: number): Member[] {
  const { waiting, failed, finished, running } = deck.stage.roster.groups(state, now);
  const cards = deck.held();
  const asking = state.sessions.filter(({ session }) => cards.some((card) => card.session === session));
  const open = state.sessions.filter((session) => isBelieved(session, now) && deck.open(session.content)?.way);
  const lists: [Mood, Session[]][] = [
    ['waiting', [...waiting, ...asking]],
    ['failed', failed],
    ['finished', finished],
    ['running', [...running].reverse()],
    ['resting', open],
  ];
  const moods = new Map<Session, Mood>();
  for (const [mood, sessions] of lists) {
    for (const session of sessions) if (!moods.has(session)) moods.set(session, mood);
  }
  return [...moods].map(([session, mood]) => ({ session, mood }));
}

export function direct(deck: Deck, now: number, cardUp: boolean): Scene {
  const { connectivity, state, stage, moments } = deck;
  const empty = { session: null, tally: { seated: [], rest: [] } };
  if (connectivity === 'unpaired' || connectivity === 'refused') return { ...empty, state: 'unpaired' };
  if (connectivity !== 'online' || !state) return { ...empty, state: 'offline' };
  // Picking can end a tour, after which its finishes count as seen.
  const session = cardUp || moments.hello ? null : stage.pick(state, now);
  const tally = deck.seats.arrange(members(deck, state, now), now);
  if (cardUp) return { ...empty, tally, state: 'attention' };
  if (moments.hello) return { ...empty, tally, state: 'done', hello: true };
  if (state.paused && stage.tour.length === 0) return { ...empty, tally, state: 'paused' };
  if (!session) return { ...empty, tally, state: 'idle' };
  const folded = deck.held().find((card) => card.session === session.session);
  return { session, tally, folded, state: STANDINGS[standingOf(session, deck.open(session.content))].look };
}

/** How the mascot waits for an answer. `kind` is a card's type of body, or a prompt's topic. */
export function waitingFor(tier?: Tier, kind?: string): Bearing {
  if (tier === 'high') return { expression: 'alarmed' };
  const isCurious = kind === 'question' || kind === 'questions' || kind === 'plan';
  return { expression: 'alarmed', pose: isCurious ? 'curious' : 'attentive' };
}

/** How the mascot goes about a running turn. With none it types. */
function workingPose(content: SessionContent | null): Pose | undefined {
  const { work, activity, subagents } = content ?? {};
  if (work?.tool === null) return 'tidying';
  if (subagents) return 'company';
  if (work) return work.activity && work.activity.verb !== 'run' ? undefined : 'commanding';
  return activity && activity.verb !== 'run' ? undefined : 'thinking';
}

export function bearingIn({ state, session }: Scene, content: SessionContent | null): Bearing {
  const expression = EXPRESSIONS[state];
  if (!session || wentWrong(session)) return { expression };
  if (state === 'running') return { expression, pose: workingPose(content) };
  if (session.phase === 'waiting') return waitingFor(content?.asking?.tier, content?.asking?.topic);
  if (state === 'attention') return { expression, pose: 'curious' };
  return state === 'idle' ? { expression, pose: 'resting' } : { expression };
}
