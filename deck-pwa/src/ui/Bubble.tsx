// What the mascot says while it works or waits, and when a turn has gone wrong.

import type { ComponentChildren, JSX } from 'preact';
import { duration, shortTime, span } from '../format.ts';
import { QUIET_MS } from '../policy/tables.ts';
import type { Asking, Refusals, Session, SessionContent, Tier, Topic } from '../wire.ts';
import type { Current } from './Limits.tsx';
import { Icon } from './Pixels.tsx';
import { Prose, Text } from './Text.tsx';

const VERBS = ['Thinking', 'Scuttling', 'Mulling', 'Beachcombing', 'Sifting', 'Tinkering', 'Burrowing', 'Sidestepping'];
const VERB_MS = 30_000;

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

/** A call or a prompt on one line, after its risk. */
function Line({ topic, text, tier }: { topic: Topic; text: string; tier: Tier }): JSX.Element {
  const isProse = topic === 'question' || topic === 'plan';
  return (
    <>
      {tier !== 'routine' && (
        <b class={`tag ${tier}`}>
          <Icon name="warning" />
          {tier === 'high' ? 'high risk' : tier}
        </b>
      )}
      {topic === 'run' ? <span class="prompt">$</span> : <b class={`tag ${topic}`}>{topic}</b>}
      <code class="clip">{isProse ? <Prose of={text} /> : <Text of={text} />}</code>
    </>
  );
}

function Thought({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <p class="bubble thinking">
      <span class="clip">
        <Text of={text} />
      </span>
      {children}
    </p>
  );
}

type WorkProps = { session: Session; content: SessionContent | null; now: number };

export function Working({ session: { startedAt, movedAt }, content, now }: WorkProps): JSX.Element {
  const work = content?.work;
  const quiet = now - (movedAt ?? now);
  if (!work && quiet >= QUIET_MS) {
    return (
      <Thought text="Quiet for">
        <time> {duration(quiet)}</time>
      </Thought>
    );
  }
  const activity = work ? work.activity : content?.activity;
  const time = work && now - work.since >= LONG_MS && <time>{duration(now - work.since)}</time>;
  if (activity) {
    return (
      <p class="bubble" data-tier={activity.tier}>
        <Line topic={activity.verb} text={activity.text} tier={activity.tier} />
        {time}
      </p>
    );
  }
  if (work)
    return <Thought text={work.tool?.replace(/^mcp__/, '').replaceAll('__', ' ') ?? 'Compacting…'}>{time}</Thought>;
  const elapsed = Math.max(0, now - (startedAt ?? 0));
  return <Thought text={`${VERBS[Math.floor(elapsed / VERB_MS) % VERBS.length]}…`} />;
}

/** What a session waits to be told. */
export function Asked({ asking }: { asking: Asking }): JSX.Element {
  const { tier, reason } = asking;
  return (
    <p class={reason ? 'bubble reasoned' : 'bubble'} data-tier={tier}>
      <Line {...asking} />
      {reason && (
        <span class="reason clip">
          <Text of={reason} />
        </span>
      )}
    </p>
  );
}

/** The first call that the gate refused, and how many more there were. */
export function Refused({ refusals: { first, count } }: { refusals: Refusals }): JSX.Element {
  return (
    <p class="bubble" data-tier="high">
      <b class="tag high">refused</b>
      <Line {...first} tier="routine" />
      {count > 1 && <span class="more">+{count - 1}</span>}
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
