// What the deck has been told, and what it can do: answer a card, ask for more time for one, give an order, and pause.

import { type Asker, tellDeparture } from './departure.ts';
import { chime } from './dock/chime.ts';
import { type Draft, Drafts } from './drafts.ts';
import { Front, frontUntil, isLive } from './front.ts';
import { type Known, type Name, nameAmong, spell } from './naming.ts';
import type { Delivery } from './net/api.ts';
import { Orders } from './orders.ts';
import { Outbox } from './outbox.ts';
import { Extension } from './policy/extension.ts';
import { ANSWER_NAMES, DELIVERY_MS } from './policy/tables.ts';
import { isSealed, opensHandshake, type Seal } from './seal.ts';
import { Seats } from './seats.ts';
import { known, Stage } from './stage.ts';
import { recall, remember, take } from './storage.ts';
import type {
  Answer,
  Card,
  CardContent,
  CardId,
  CardRef,
  Ended,
  Go,
  Greeting,
  Handshake,
  Left,
  Message,
  Sealed,
  Session,
  SessionId,
  State,
  Stop,
} from './wire.ts';

/** How the deck stands with its gateway. */
export type Connectivity = 'unpaired' | 'connecting' | 'online' | 'offline' | 'refused' | 'displaced';

/** Where the deck's requests go: a connection, or the demo. */
export type Gateway = {
  answer(id: CardId, body: Answer | Sealed): Promise<Delivery>;
  extend(id: CardId): Promise<unknown>;
  order(session: SessionId, kind: 'stop' | 'go', body: Stop | Go | Sealed): Promise<unknown>;
  pause(paused: boolean): Promise<unknown>;
  greet?(greeting: Greeting): Promise<unknown>;
  announceReload?(): Promise<unknown>;
};

/** A held card. Its content is null if this deck cannot open it. */
export type Held = CardRef & { content: CardContent | null; sealed: boolean };

/** One that is about a session's turn shows only round that session. */
export type Flash = { colour: 'green' | 'yellow'; serial: number; session?: SessionId };

type Moments = { flash?: Flash; wave?: true; hello?: true; notice?: string; failure?: string };
type Opened = {
  content: CardContent | null;
  sealed: boolean;
  /** How many states in a row have not listed it. */
  unlisted: number;
  extension: Extension;
};

const MOMENT_MS: Record<keyof Moments, number> = {
  flash: 1200,
  wave: 4500,
  hello: 4500,
  notice: 7000,
  failure: 600_000,
};
/** How many cards are remembered until their end is heard of. */
const MOST_UNENDED = 64;
const BUZZ = { green: [120], yellow: [90, 70, 90] };
/** A state that seems to set the clock back by less than this was only slow to arrive. */
const JITTER_MS = 2000;

export class Deck {
  connectivity: Connectivity = 'connecting';
  state: State | null = null;
  stage = new Stage();
  seats = new Seats(false);
  /** How many connections have been made. */
  connections = 0;
  /** What shows for a few seconds and then goes. */
  readonly moments: Moments = {};
  readonly drafts = new Drafts();
  /** After a reload, the card in front is the one last worked on. */
  readonly front = new Front(this.drafts.latest());
  private readonly outbox = new Outbox({
    now: () => this.now(),
    post: async (id, body) => this.gateway?.answer(id, body) ?? { stage: 'unconfirmed' },
    settlementOf: (left) => this.open(left.settlement ?? null),
    onFailure: (sentence) => this.fail(sentence),
    onChange: () => this.changed(),
  });
  readonly orders = new Orders({
    send: async (id, order) =>
      this.gateway?.order(id, 'stop' in order ? 'stop' : 'go', this.seal?.closeOrder(order) ?? order),
    contentOf: (session) => this.open(session.content),
    nameOf: (session) => spell(this.nameOf(session)),
    notify: (sentence) => this.notify(sentence),
    onChange: () => this.changed(),
  });
  readonly listeners = new Set<() => void>();
  private gateway: Gateway | null = null;
  private seal: Seal | null = null;
  private keeps = false;
  private readonly cards = new Map<CardId, Opened>();
  /** The latest cards whose end has not been heard of. The reason may come after an outage, when they are long unlisted. */
  private unended = new Map<CardId, Asker>();
  private readonly timers: Partial<Record<keyof Moments, number>> = {};
  /** Each state's content is opened once, however often it is drawn. */
  private opened = new WeakMap<Sealed, object | null>();
  private flashes = 0;
  /** Whether this page follows a reload that began with no card, so that the first cards it is sent are news. */
  private reloaded = take<true>('reloading', 'sessionStorage');
  private clockOffset = Date.now() - performance.now();

  /** The gateway's time. The phone's own may be wrong, or be corrected at any moment. */
  now(): number {
    return this.clockOffset + performance.now();
  }

  /** `keeps` is whether to remember on the phone which finishes were seen, and where each session sits. */
  attach(gateway: Gateway | null, seal: Seal | null, keeps = true): void {
    if (this.gateway) this.outbox.clear();
    this.gateway = gateway;
    this.seal = seal;
    this.keeps = keeps;
    this.state = null;
    this.stage = new Stage(keeps);
    this.seats = new Seats(keeps);
    this.opened = new WeakMap();
    this.cards.clear();
    this.unended.clear();
    this.forgetNotices();
    this.setConnectivity('connecting');
  }

  setConnectivity(connectivity: Connectivity): void {
    this.connectivity = connectivity;
    this.changed();
  }

  notify(text: string): void {
    this.flag('notice', text);
  }

  /** The one line to show over the screen. */
  notice(): string | undefined {
    return this.moments.notice ?? this.moments.failure ?? this.outbox.status();
  }

  /** A person has touched the screen, and so has seen that an answer failed. */
  acknowledge(): void {
    if (!this.moments.failure || this.moments.notice) return;
    this.moments.failure = undefined;
    this.changed();
  }

  receive({ event, data }: Message): void {
    if (event === 'state') this.onState(data);
    else if (event === 'card') this.onCard(data);
    else if (event === 'left') this.onLeft(data);
    else if (event === 'ended') this.onEnded(data);
    else if (event === 'handshake' && data.alert) this.onHandshake(data);
    this.changed();
  }

  /** Null if it is sealed and this deck lacks the secret. */
  open<T extends object>(value: T | Sealed | null): T | null {
    if (!isSealed(value)) return value;
    if (!this.opened.has(value)) this.opened.set(value, this.seal?.open<T>(value) ?? null);
    return this.opened.get(value) as T | null;
  }

  /** Whether its link ended before the secret, and no session has yet shown that direct hooks make that harmless. */
  lacksSecret(): boolean {
    return this.keeps && !this.seal && !recall('direct');
  }

  /** A session's name. `project` is what the caller knows of it, as from a card. */
  name(id: SessionId, project: string, who = this.everyone().find((other) => other.id === id)?.who): Name {
    return nameAmong({ id, project, who }, this.everyone());
  }

  /** The start of its id stands in if nothing else is known. */
  nameOf({ session, content }: Session): Name {
    const opened = this.open(content);
    const name = this.name(session, opened?.project ?? '', opened?.who);
    return name.main ? name : { main: `session ${session.slice(0, 8)}`, details: [] };
  }

  /** Shows the next session. */
  step(): void {
    if (this.state) this.stage.step(this.state, this.now());
    this.changed();
  }

  /** Shows the session that a person has picked from the tally. */
  show(id: SessionId): void {
    if (this.state) this.stage.show(id, this.state, this.now());
    this.changed();
  }

  /** Takes the session on screen out of the tally, if it went wrong. */
  dismiss(): void {
    this.stage.dismiss();
    this.changed();
  }

  /** Brings a card to the front, even if it has folded. */
  review(id: CardId): void {
    this.front.touch(id, this.now());
    this.changed();
  }

  /** The session of a card, if the deck can go to its terminal. */
  destination(id: SessionId): Session | undefined {
    return this.state?.sessions.find(({ session, content }) => session === id && this.open(content)?.way);
  }

  /** The cards to draw, oldest first. */
  held(): Held[] {
    if (this.connectivity !== 'online') return [];
    return (this.state?.cards ?? []).flatMap((ref) => {
      const card = this.cards.get(ref.id);
      const isAnswered = (ref.answered || this.outbox.has(ref.id)) && !this.outbox.isFresh(ref.id);
      if (!card || isAnswered || !isLive(ref, this.now())) return [];
      return [{ ...ref, content: card.content, sealed: card.sealed }];
    });
  }

  /** Resolves to false if the gateway refuses the answer, so that the card still waits for one. */
  async answer(card: Held, answer: Answer): Promise<boolean> {
    const { id, content, sealed } = card;
    const expiresAt = Math.min(card.expiresAt, this.now() + DELIVERY_MS.longest);
    // Asking decides nothing, so it needs no seal.
    const challenge = sealed && answer.action !== 'ask' && content?.challenge;
    const body = challenge && this.seal ? this.seal.close({ challenge, answer }) : answer;
    const what = ANSWER_NAMES[answer.action];
    const terminal = answer.action === 'ask' && this.destination(card.session);
    if (terminal) this.orders.go(terminal);
    const isOver = await this.outbox.send({ ...this.askerOf(card), id, what, body, at: this.now(), expiresAt });
    if (isOver) this.drafts.forget(id);
    return isOver;
  }

  revise(id: CardId, changes: Partial<Draft>): void {
    const card = this.listed(id);
    if (!card) return;
    this.drafts.change(card, changes);
    this.drafts.sweep(this.now());
  }

  /** A person is working on the card, so it must not time out or fold under them. */
  touch(id: CardId): void {
    this.front.touch(id, this.now());
    const card = this.listed(id);
    const extension = this.cards.get(id)?.extension;
    const wait = card && extension?.touch(this.now(), frontUntil(card));
    if (typeof wait !== 'number') return;
    setTimeout(() => {
      const still = this.listed(id);
      extension?.asked(this.now(), still ? frontUntil(still) : 0);
      // If this fails, the countdown goes on showing the truth.
      if (still) this.gateway?.extend(id).catch(() => {});
    }, wait);
  }

  pause(paused: boolean): void {
    this.gateway?.pause(paused).catch((error: Error) => {
      this.notify(`Could not ${paused ? 'pause' : 'resume'}: ${error.message}`);
    });
  }

  /** Asks the gateway to keep the prompts that arrive while the page reloads. */
  async announceReload(): Promise<void> {
    await this.gateway?.announceReload?.();
    remember('reloading', true, 'sessionStorage');
  }

  changed(): void {
    for (const listener of this.listeners) listener();
  }

  /** What went wrong with an earlier link or pairing says nothing about this one. */
  private forgetNotices(): void {
    this.moments.notice = undefined;
  }

  private everyone(): Known[] {
    return (this.state ? known(this.state) : []).flatMap(({ session, content }) => {
      const opened = this.open(content);
      return opened ? [{ id: session, project: opened.project, who: opened.who }] : [];
    });
  }

  private onHandshake({ session }: Handshake): void {
    const opened = opensHandshake(this.seal, session);
    // If the reply is lost, the installer says that no deck confirmed.
    this.gateway?.greet?.({ session, opened, origin: location.origin }).catch(() => {});
    if (opened) {
      this.forgetNotices();
      this.flag('hello', true);
      this.flag('wave', true);
    } else this.notify('This deck cannot read your workstation. Pair it again.');
  }

  private onEnded({ session, alert, alarm }: Ended): void {
    this.stage.onEnded(session, this.now(), alert);
    const isFinished = alert && !session.refused && !this.open(session.content)?.repliedWithQuestion;
    if (alert || alarm) this.alert(isFinished ? 'green' : 'yellow', session.session);
    this.orders.follow(session);
  }

  private listed(id: CardId): Held | undefined {
    return this.held().find((card) => card.id === id);
  }

  private onState(state: State): void {
    const lag = this.now() - state.now;
    if (!this.state || lag < 0 || lag > JITTER_MS) this.clockOffset -= lag;
    this.connectivity = 'online';
    this.state = state;
    this.reloaded = null;
    if (this.lacksSecret() && state.active && !isSealed(state.active.content)) remember('direct', true);
    this.stage.onState(state);
    for (const session of state.sessions) this.orders.follow(session);
    for (const [id, card] of this.cards) {
      card.unlisted = state.cards.some((ref) => ref.id === id) ? 0 : card.unlisted + 1;
      // Content comes ahead of the state that lists it, so one state without it proves nothing.
      if (card.unlisted > 1) this.cards.delete(id);
    }
    for (const card of this.held()) this.unended.set(card.id, this.askerOf(card));
    this.unended = new Map([...this.unended].slice(-MOST_UNENDED));
    this.drafts.follow(state.cards, this.now());
    this.outbox.resume();
  }

  private onCard({ id, content, alert }: Card): void {
    // Every new connection sends the held cards again. What a person is reading never changes under them.
    const known = this.cards.get(id);
    if (known) {
      known.unlisted = 0;
      return;
    }
    const opened = this.open(content);
    this.cards.set(id, { content: opened, sealed: isSealed(content), unlisted: 0, extension: new Extension() });
    if (alert || this.reloaded) this.alert('yellow');
  }

  private onLeft({ id, why, settlement }: Left): void {
    const asker = this.unended.get(id);
    if (why === 'away') this.drafts.awaitReturn(id);
    else {
      this.drafts.forget(id);
      this.unended.delete(id);
    }
    if (asker && !this.outbox.has(id)) this.notify(tellDeparture(asker, why, this.open(settlement ?? null)));
  }

  private askerOf({ session, content }: Held): Asker {
    const { main, details } = this.name(session, content?.project ?? '');
    const name = spell({ main: main || 'A card', details });
    return { name, hasTerminal: content?.terminal !== 'never' };
  }

  /** The person may have left since they answered, so this stays on the screen until they touch it. */
  private fail(sentence: string): void {
    this.flag('failure', sentence);
    this.notify(sentence);
    this.alert('yellow');
  }

  private alert(colour: Flash['colour'], session?: SessionId): void {
    // Alerts in a burst share one flash, so that the screen never strobes.
    if (this.moments.flash?.colour === colour) this.moments.flash.session = session;
    else {
      this.flag('flash', { colour, serial: ++this.flashes, session });
      navigator.vibrate?.(BUZZ[colour]);
      chime(colour);
    }
    this.flag('wave', true);
  }

  private flag<Name extends keyof Moments>(name: Name, value: Moments[Name]): void {
    clearTimeout(this.timers[name]);
    this.moments[name] = value;
    this.timers[name] = window.setTimeout(() => {
      this.moments[name] = undefined;
      this.changed();
    }, MOMENT_MS[name]);
    this.changed();
  }
}
