// What the deck says of a card that has left the queue.

import { CONSEQUENCES, REASONS } from './policy/tables.ts';
import type { Leaving, Settlement } from './wire.ts';

/** What is remembered of a card, to tell of its end. */
export type Asker = {
  /** Its session's name. */
  name: string;
  /** False for an unattended run, where a call that nobody decides is refused. */
  hasTerminal: boolean;
};

/** A later gateway may give a reason that this page does not know. */
const wordsFor = (why: Leaving): (typeof REASONS)[Leaving] => REASONS[why] ?? REASONS.withdrawn;

/** Why a card left, and what another deck's answer decided if one did. */
export function tellDeparture({ name, hasTerminal }: Asker, why: Leaving, settlement: Settlement | null): string {
  const reason = wordsFor(why)[hasTerminal ? 'attended' : 'unattended'];
  const consequence = settlement && CONSEQUENCES[settlement.decided];
  return consequence ? `${name}: ${reason}. ${consequence}` : `${name}: ${reason}.`;
}

/** What became of this deck's own answer, which a person calls `what`, when its card left for this reason instead. */
export const tellFate = (what: string, why: Leaving): string => `Your ${what} ${wordsFor(why).yours}.`;
