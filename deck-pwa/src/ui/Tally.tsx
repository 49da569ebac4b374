// The row of small crabs, one for each session.

import type { JSX } from 'preact';
import type { Mood } from '../../brand/index.ts';
import type { Deck } from '../deck.ts';
import { spell } from '../naming.ts';
import type { Tally as Crabs } from '../seats.ts';
import type { SessionId } from '../wire.ts';
import { Icon, SmallCrab } from './Pixels.tsx';

function counts({ seated, rest }: Crabs): string {
  const count = (mood: Mood): number => [...seated, ...rest].filter((member) => member?.mood === mood).length;
  const always: Mood[] = ['running', 'waiting', 'finished'];
  const spoken: Mood[] = count('failed') > 0 ? [...always, 'failed'] : always;
  return `Sessions: ${spoken.map((mood) => `${count(mood)} ${mood}`).join(', ')}`;
}

/** How many sessions have no seat, marked if one of them needs a person. */
function Rest({ rest }: Crabs): JSX.Element {
  const mood = rest[0]?.mood;
  return (
    <span class="rest" data-mood={mood}>
      +{rest.length}
      {(mood === 'waiting' || mood === 'failed') && <Icon name={mood === 'waiting' ? 'warning' : 'cross'} />}
    </span>
  );
}

type Props = { deck: Deck; tally: Crabs; shown?: SessionId; off: boolean };

/** A tap on a crab shows its session, and the last key steps through them all. */
export function Tally({ deck, tally, shown, off }: Props): JSX.Element | null {
  if (tally.seated.length === 0) return null;
  return (
    <nav class="tally" aria-label="Tally">
      {tally.seated.map((seat) =>
        seat ? (
          <button
            type="button"
            class="seat"
            aria-label={`Show ${spell(deck.nameOf(seat.session))}, ${seat.mood}, ${seat.hat}`}
            aria-current={seat.session.session === shown}
            aria-disabled={off}
            onClick={() => off || deck.show(seat.session.session)}
          >
            <SmallCrab mood={seat.mood} hat={seat.hat} />
          </button>
        ) : (
          <span class="seat" />
        ),
      )}
      <button
        type="button"
        class="sessions"
        aria-label={counts(tally)}
        aria-disabled={off}
        onClick={() => off || deck.step()}
      >
        {tally.rest.length > 0 ? <Rest {...tally} /> : <Icon name="next" />}
      </button>
    </nav>
  );
}

/** The same on a card, where it is only to look at. It is left out while the card's session is the only one. */
export function SmallTally({ tally, shown }: { tally: Crabs; shown: SessionId }): JSX.Element | null {
  const crabs = tally.seated.flatMap((seat) => seat ?? []);
  if (crabs.every(({ session }) => session.session === shown)) return null;
  return (
    <div class="tally small" role="img" aria-label={counts(tally)}>
      {crabs.map(({ session, mood, hat }) => (
        <span class={session.session === shown ? 'seat current' : 'seat'}>
          <SmallCrab mood={mood} hat={hat} />
        </span>
      ))}
      {tally.rest.length > 0 && <Rest {...tally} />}
    </div>
  );
}
