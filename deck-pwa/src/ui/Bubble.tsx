// What the mascot says while it works, and when a turn has failed.

import type { JSX } from 'preact';
import { duration, shortTime, span } from '../format.ts';
import type { SessionContent } from '../wire.ts';
import type { Current } from './Limits.tsx';
import { Icon } from './Pixels.tsx';
import { Text } from './Text.tsx';

const VERBS = ['Thinking', 'Scuttling', 'Mulling', 'Beachcombing', 'Sifting', 'Tinkering', 'Burrowing', 'Sidestepping'];
const VERB_MS = 3000;

/** A call that has run for this long shows its time. */
const LONG_MS = 10_000;

const FAILURES: Record<string, string> = {
  rate_limit: 'Rate limit',
  overloaded: 'The API is overloaded',
  server_error: 'The API is overloaded or down',
  authentication_failed: 'Signed out',
  billing_error: 'Billing problem',
  max_output_tokens: 'The reply was too long',
};

export function Bubble({
  content,
  now,
  elapsed,
}: {
  content: SessionContent | null;
  now: number;
  elapsed: number;
}): JSX.Element {
  const work = content?.work;
  const activity = work ? work.activity : content?.activity;
  const time = work && now - work.since >= LONG_MS && <time>{duration(now - work.since)}</time>;
  if (!activity) {
    const musing = `${VERBS[Math.floor(Math.max(0, elapsed) / VERB_MS) % VERBS.length]}…`;
    const tool = work?.tool?.replace(/^mcp__/, '').replaceAll('__', ' ');
    return (
      <p class="bubble thinking">
        <span class="clip">
          <Text of={work ? (tool ?? 'Compacting…') : musing} />
        </span>
        {time}
      </p>
    );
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
      {time}
    </p>
  );
}

/** Why a turn failed. A rate limit lifts when the last of the limits that are used up resets. */
export function Failure({ why, limits, now }: { why: string; limits: Current[]; now: number }): JSX.Element {
  const resets = Math.max(...limits.filter(({ percent }) => percent >= 100).map(({ resets }) => resets ?? 0));
  const when = resets - now < 86_400_000 ? shortTime(resets) : `in ${span(resets - now)}`;
  return (
    <p class="bubble thinking failure" data-tier="high">
      <span class="clip">
        <Text of={FAILURES[why] ?? (why === 'unknown' ? 'API error' : why.replaceAll('_', ' '))} />
        {why === 'rate_limit' && resets > now && `, resets ${when}`}
      </span>
    </p>
  );
}
