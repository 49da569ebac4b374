// Plays the demo's day into a deck, in place of a gateway. It makes no request.

import type { Deck } from '../deck.ts';
import type { Delivery } from '../net/api.ts';
import { isOver } from '../roster.ts';
import type { Answer, CardContent, CardRef, Gauge, Session, SessionContent } from '../wire.ts';
import { type Beat, CAST, DAY, idOf, type Move, ran, touched } from './day.ts';

/** The time that a touch gives a card. */
const EXTENDED_MS = 20_000;
/** How long the result of an answer is shown. */
const REACTION_MS = 3000;
const HOUR_MS = 3_600_000;

const whoIs = (id: string): Move['who'] =>
  (Object.keys(CAST) as Move['who'][]).find((who) => idOf(who) === id) ?? 'shop';

/** What a session does with an answer, and what the deck says of it. */
function react({ session, body }: CardContent, answer: Answer): [Move, string?] {
  const move: Move = { who: whoIs(session), phase: 'running' };
  if (answer.action === 'ask') return [{ ...move, phase: 'waiting' }];
  if (answer.action === 'stop') return [{ ...move, phase: 'interrupted' }];
  if (answer.action === 'deny') return [move, 'Denied. Claude looks for another way.'];
  if (answer.action === 'choose') return [move, `Claude goes with ${answer.answers.flat().join(', ')}.`];
  if (body.type === 'command') return [{ ...move, runs: ran(body.command) }];
  return [{ ...move, activity: body.type === 'diff' ? touched('edit', 'cart.ts') : touched('write', 'orders_v2.sql') }];
}

export function playDemo(deck: Deck): void {
  /** The one that reported last comes first. */
  let sessions: Session[] = [];
  let cards: CardRef[] = [];
  let asked: CardContent | undefined;
  /** The sessions that the visitor has stopped. They sit out the rest of their scene. */
  const stopped = new Set<string>();
  let paused = false;
  let skew = 0;
  let played = 0;
  let timer = 0;
  const now = (): number => Date.now() + skew;

  const publish = (): void => {
    const running = sessions.filter(({ phase }) => phase === 'running').length;
    const [active = null] = sessions;
    deck.receive({
      event: 'state',
      data: { now: now(), paused, decks: 1, running, runningUntil: [], active, next: null, sessions, cards },
    });
  };

  const gauge = (): Gauge => {
    const beat = played % DAY.length;
    const after = (hours: number): string => new Date(now() + hours * HOUR_MS).toISOString();
    const limits = [
      { kind: 'five_hour', percent: 20 + beat * 3, resetsAt: after(2.5) },
      { kind: 'seven_day', percent: 34, resetsAt: after(76) },
    ];
    return { model: 'claude-opus-5-6', context: 12 + beat * 3, limits };
  };

  const move = ({ who, phase, age = 0, runs, activity = null, ...rest }: Move): void => {
    const before = sessions.find(({ session }) => session === idOf(who));
    const session: Session = {
      session: idOf(who),
      phase,
      startedAt: before?.startedAt ?? now() - age * 1000,
      endedAt: null,
      staleAt: null,
      content: null,
      gauge: gauge(),
    };
    const work = runs === undefined ? undefined : { tool: runs && 'Bash', activity: runs, since: now() };
    session.content = {
      ...CAST[who],
      ...rest,
      activity,
      work,
      stop: isOver(session) ? undefined : who,
      way: { token: who },
    };
    sessions = [session, ...sessions.filter((other) => other !== before)];
    if (phase === 'waiting') session.waitingSince = now();
    if (phase === 'interrupted') stopped.add(session.session);
    if (!isOver(session)) return;
    session.endedAt = now();
    deck.receive({ event: 'ended', data: { session, alert: phase === 'done', alarm: phase === 'failed' } });
  };

  const wait = (ms: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(advance, ms);
  };

  const apply = ([seconds, change]: Beat): void => {
    if ('clock' in change) {
      // Each round of the demo is a day later, so that its clock never runs backwards.
      const days = Math.floor((played - 1) / DAY.length);
      skew = new Date().setHours(change.clock[0] + 24 * days, change.clock[1], 0) - Date.now();
      sessions = [];
      stopped.clear();
    } else if (stopped.has('card' in change ? change.card.session : idOf(change.who))) {
      wait(1000);
      return;
    } else if ('card' in change) {
      const id = String(played);
      asked = change.card;
      cards = [{ id, session: asked.session, expiresAt: now() + seconds * 1000 }];
      deck.receive({ event: 'card', data: { id, content: asked, alert: true } });
    } else move(change);
    wait(seconds * 1000);
  };

  const advance = (): void => {
    clearTimeout(timer);
    cards = [];
    if (!paused) apply(DAY[played++ % DAY.length] as Beat);
    publish();
  };

  const answer = async (_: string, given: object): Promise<Delivery> => {
    if (!asked) return { stage: 'done' };
    const [reaction, notice] = react(asked, given as Answer);
    cards = [];
    move(reaction);
    if (notice) deck.notify(notice);
    wait(REACTION_MS);
    publish();
    return { stage: 'done' };
  };
  const order = async (id: string, kind: 'stop' | 'go'): Promise<void> => {
    if (kind === 'stop') move({ who: whoIs(id), phase: 'interrupted' });
    else {
      const way = { token: String(Math.random()), went: { nowhere: 'only in this demo, so it has no terminal' } };
      sessions = sessions.map((session) =>
        session.session === id ? { ...session, content: { ...(session.content as SessionContent), way } } : session,
      );
    }
    publish();
  };
  const pause = async (wanted: boolean): Promise<void> => {
    paused = wanted;
    advance();
  };
  const extend = async (): Promise<void> => {
    if (cards.length === 0) return;
    wait(EXTENDED_MS);
    cards = cards.map((card) => ({ ...card, expiresAt: now() + EXTENDED_MS }));
    publish();
  };
  deck.attach({ answer, extend, order, pause }, null, false);
  advance();
}
