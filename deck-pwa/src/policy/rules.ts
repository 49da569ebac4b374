// The rules for allowing a card. Core decides them, and this is tested against the examples that core generates.

import type { Answer, CardContent } from '../wire.ts';
import { BARS, HIGH_RISK_HOLD_MS, HOLD_MS } from './tables.ts';

export type Rules = {
  /** Why the card can only be denied or sent to the terminal, or null. */
  bar: string | null;
  holdMs: number;
  /** Whether every answer that lets the call run must wait until the payload's end has been on screen. */
  mustRead: boolean;
  /** The answers that allow the call and also change what Claude may do afterwards. */
  grants: Answer[];
};

export function rulesFor(card: CardContent): Rules {
  const { body, risk, cut, terminalOnly, modes = [], lessons = [], suggestions } = card;
  const high = risk?.tier === 'high';
  const bar = cut ? BARS.cut : terminalOnly ? BARS.terminalOnly : null;
  const grants = [
    ...modes.map((mode): Answer => ({ action: 'approve', mode })),
    ...lessons.map(({ scope }): Answer => ({ action: 'learn', scope })),
    ...suggestions.map((_, suggestion): Answer => ({ action: 'always', suggestion })),
  ];
  return {
    bar,
    holdMs: high ? HIGH_RISK_HOLD_MS : HOLD_MS,
    mustRead: high || !['diff', 'write', 'plan'].includes(body.type),
    grants: bar ? [] : grants,
  };
}
