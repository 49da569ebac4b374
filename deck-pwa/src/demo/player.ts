// Plays the demo's day into a deck, in place of a gateway. It makes no request.

import type { Deck } from '../deck.ts';
import { isOver } from '../stage.ts';
import type { CardRef, Session } from '../wire.ts';
import { type Beat, DAY } from './day.ts';

/** The time that a touch gives a card. */
const EXTENDED_MS = 20_000;

export function playDemo(deck: Deck): void {
  /** The one that reported last comes first. */
  let sessions: Session[] = [];
  let cards: CardRef[] = [];
  let paused = false;
  let skew = 0;
  let played = 0;
  let timer = 0;
  const now = (): number => Date.now() + skew;

  const publish = (): void => {
    const [active = null, ...others] = sessions;
    const running = sessions.filter(({ phase }) => phase === 'running').length;
    const next = others.find((session) => !isOver(session)) ?? null;
    deck.receive({
      event: 'state',
      data: { now: now(), paused, decks: 1, running, runningUntil: [], active, next, cards },
    });
  };

  const apply = ([seconds, change]: Beat): void => {
    if ('clock' in change) {
      // Each round of the demo is a day later, so that its clock never runs backwards.
      const days = Math.floor((played - 1) / DAY.length);
      skew = new Date().setHours(change.clock[0] + 24 * days, change.clock[1], 0) - Date.now();
      sessions = [];
    } else if ('card' in change) {
      const id = String(played);
      cards = [{ id, session: change.card.project, expiresAt: now() + seconds * 1000 }];
      deck.receive({ event: 'card', data: { id, content: change.card, alert: true } });
    } else {
      const { project, phase, activity = null, age = 0 } = change;
      const before = sessions.find(({ session }) => session === project);
      const session: Session = {
        session: project,
        phase,
        startedAt: before?.startedAt ?? now() - age * 1000,
        endedAt: phase === 'done' ? now() : null,
        staleAt: null,
        content: { project, activity },
        gauge: { model: 'claude-opus-5-6', context: 12 + (played % DAY.length) * 3 },
      };
      sessions = [session, ...sessions.filter((other) => other !== before)];
      if (isOver(session)) deck.receive({ event: 'ended', data: { session, alert: true } });
    }
    timer = window.setTimeout(advance, seconds * 1000);
  };

  const advance = (): void => {
    clearTimeout(timer);
    cards = [];
    if (!paused) apply(DAY[played++ % DAY.length] as Beat);
    publish();
  };

  const pause = async (wanted: boolean): Promise<void> => {
    paused = wanted;
    advance();
  };
  const extend = async (): Promise<void> => {
    clearTimeout(timer);
    timer = window.setTimeout(advance, EXTENDED_MS);
    cards = cards.map((card) => ({ ...card, expiresAt: now() + EXTENDED_MS }));
    publish();
  };
  deck.attach({ answer: async () => advance(), extend, pause }, null);
  advance();
}
