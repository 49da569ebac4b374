// What the mascot says while it types.

import type { JSX } from 'preact';
import type { Activity } from '../wire.ts';
import { Icon } from './Pixels.tsx';
import { Text } from './Text.tsx';

const VERBS = ['Thinking', 'Scuttling', 'Mulling', 'Beachcombing', 'Sifting', 'Tinkering', 'Burrowing', 'Sidestepping'];
const VERB_MS = 3000;

export function Bubble({ activity, elapsed }: { activity: Activity | null; elapsed: number }): JSX.Element {
  if (!activity) {
    return <p class="bubble thinking">{VERBS[Math.floor(Math.max(0, elapsed) / VERB_MS) % VERBS.length]}…</p>;
  }
  const { verb, text, tier } = activity;
  return (
    <p class="bubble" data-tier={tier}>
      {tier !== 'routine' && (
        <b class={`tag ${tier}`}>
          <Icon name="warning" />
          {tier === 'high' ? 'high risk' : tier}
        </b>
      )}
      {verb === 'run' ? <span class="prompt">$</span> : <b class={`tag ${verb}`}>{verb}</b>}
      <code class="clip">
        <Text of={text} />
      </code>
    </p>
  );
}
