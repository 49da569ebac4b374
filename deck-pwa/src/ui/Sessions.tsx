// The counts of sessions, as a button that steps through them.

import type { JSX } from 'preact';
import type { Deck } from '../deck.ts';
import type { Groups } from '../roster.ts';
import { Icon } from './Pixels.tsx';

const KINDS = [
  ['running', 'bolt'],
  ['waiting', 'warning'],
  ['finished', 'check'],
  ['failed', 'cross'],
] as const;

export function Sessions({ deck, groups }: { deck: Deck; groups: Groups }): JSX.Element | null {
  const some = KINDS.filter(([kind]) => groups[kind].length > 0);
  const stepping = deck.stage.tour.length > 0;
  if (some.length === 0) return null;
  const spoken = KINDS.filter(([kind]) => kind !== 'failed' || groups.failed.length > 0);
  const label = spoken.map(([kind]) => `${groups[kind].length} ${kind}`).join(', ');
  return (
    <button type="button" class="sessions" aria-label={`Sessions: ${label}`} onClick={() => deck.step()}>
      <span class={stepping ? 'count stepping' : 'count'}>
        {some.map(([kind, icon]) => (
          <span class={kind}>
            <Icon name={icon} />
            {groups[kind].length}
          </span>
        ))}
      </span>
    </button>
  );
}
