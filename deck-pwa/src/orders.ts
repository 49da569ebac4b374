// What a deck asks of a session's workstation: to stop its turn, or to bring its terminal to the front.

import { Refusal } from './net/api.ts';
import { DELIVERY_MS } from './policy/tables.ts';
import { isOver } from './roster.ts';
import type { Go, Session, SessionContent, SessionId, Stop } from './wire.ts';

/** What the orders need of their deck. */
export type Messenger = {
  send(session: SessionId, order: Stop | Go): Promise<unknown>;
  contentOf(session: Session): SessionContent | null;
  nameOf(session: Session): string;
  notify(sentence: string): void;
  onChange(): void;
};

/** The gateway passes a request to stop on for this long. */
const STOP_MS = 10_000;

const cause = (error: Error): string =>
  error instanceof Refusal && error.status === 404 ? 'its workstation is out of touch.' : error.message;

export class Orders {
  /** The turns that this deck has asked to stop, each with the timer that gives up on it. */
  private readonly stopping = new Map<SessionId, number>();
  /** The same for going to a terminal, with the token that was spent. */
  private readonly going = new Map<SessionId, { token: string; timer: number }>();
  private readonly messenger: Messenger;

  constructor(messenger: Messenger) {
    this.messenger = messenger;
  }

  isStopping({ session }: Session): boolean {
    return this.stopping.has(session);
  }

  isGoing({ session }: Session): boolean {
    return this.going.has(session);
  }

  /** Asks a session's station to stop its turn, and says what came of it. */
  stop(session: Session): void {
    const { messenger } = this;
    const id = session.session;
    const stop = messenger.contentOf(session)?.stop;
    if (!stop) return;
    const fail = (why: string): void => this.settleStop(id, `Could not stop ${messenger.nameOf(session)}: ${why}`);
    this.stopping.set(id, window.setTimeout(fail, STOP_MS, 'it did not answer.'));
    messenger.send(id, { stop }).catch((error: Error) => fail(cause(error)));
    messenger.onChange();
  }

  /** Asks a session's station to bring its terminal to the front. If it cannot, the deck says where the session is. */
  go(session: Session): void {
    const { messenger } = this;
    const id = session.session;
    const token = messenger.contentOf(session)?.way?.token;
    if (!token || this.isGoing(session)) return;
    const fail = (why: string): void => this.settleGo(id, `Could not go to ${messenger.nameOf(session)}: ${why}`);
    this.going.set(id, { token, timer: window.setTimeout(fail, DELIVERY_MS.go, 'its workstation did not answer.') });
    messenger.send(id, { go: token }).catch((error: Error) => fail(cause(error)));
    messenger.onChange();
  }

  /** Takes a session's latest state, which may tell what came of an order. */
  follow(session: Session): void {
    const { messenger } = this;
    const id = session.session;
    if (this.isStopping(session) && isOver(session)) {
      const name = messenger.nameOf(session);
      this.settleStop(id, session.phase === 'interrupted' ? `Stopped ${name}.` : `${name} ended by itself.`);
    }
    const spent = this.going.get(id)?.token;
    const way = spent && messenger.contentOf(session)?.way;
    if (!way || way.token === spent || !way.went) return;
    this.settleGo(id, way.went === 'there' ? undefined : `${messenger.nameOf(session)} is ${way.went.nowhere}.`);
  }

  private settleStop(id: SessionId, notice: string): void {
    clearTimeout(this.stopping.get(id));
    if (this.stopping.delete(id)) this.messenger.notify(notice);
  }

  private settleGo(id: SessionId, notice?: string): void {
    clearTimeout(this.going.get(id)?.timer);
    if (this.going.delete(id) && notice) this.messenger.notify(notice);
  }
}
