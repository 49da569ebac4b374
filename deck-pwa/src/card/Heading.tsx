// The top of a card: who asks, what to beware of, the time left, and the cards that wait behind.

import type { JSX } from 'preact';
import type { Held } from '../deck.ts';
import { duration } from '../format.ts';
import type { Name } from '../naming.ts';
import { rulesFor } from '../policy/rules.ts';
import { HURRY_MS } from '../policy/tables.ts';
import { Icon } from '../ui/Pixels.tsx';
import { Prose, Text } from '../ui/Text.tsx';
import type { CardContent, Terminal } from '../wire.ts';

const TERMINAL: Record<Terminal, string> = {
  mirrors: '',
  later: 'Not in the terminal',
  never: 'Unattended: no terminal will ask',
};

export function Who({ name, unsealed }: { name: Name; unsealed?: boolean }): JSX.Element {
  return (
    <div class="who">
      <h1 class={name.main.length > 12 ? 'clip long' : 'clip'}>
        <Text of={name.main} />
      </h1>
      <code class="clip">
        <Text of={name.details.join(' · ')} />
      </code>
      {unsealed && <span class="unsealed">Unsealed</span>}
    </div>
  );
}

export function Facts({ content, tagged }: { content: CardContent; tagged: boolean }): JSX.Element {
  const { body, tool, subagent, task, risk, change, terminal } = content;
  const kind = { plan: 'Plan', questions: 'Question', mcp: 'MCP', input: 'Tool' }[body.type as string] ?? tool;
  const { bar } = rulesFor(content);
  return (
    <ul class="facts">
      {tagged && (
        <li class="tag">
          <Text of={kind} />
        </li>
      )}
      {change && (
        <li class="change">
          <b class="plus">+{change.added}</b>{' '}
          {(change.removed > 0 || body.type === 'diff') && <b class="minus">−{change.removed}</b>}{' '}
          <Text of={change.scope ?? ''} />
        </li>
      )}
      {risk && (
        <li class="risk" data-tier={risk.tier}>
          {risk.tier !== 'routine' && (
            <b class={`tag ${risk.tier}`}>
              <Icon name="warning" />
              {risk.tier === 'high' ? 'High risk' : risk.tier}
            </b>
          )}{' '}
          <Text of={risk.reason} />
        </li>
      )}
      {bar && <li class="warn">{bar}</li>}
      {TERMINAL[terminal] && <li class="warn">{TERMINAL[terminal]}</li>}
      {subagent !== null && (
        <li class="asker">
          Subagent <Text of={subagent} />
          {task && ': '}
          {task && <Prose of={task} />}
        </li>
      )}
    </ul>
  );
}

/** The time that a card has left, or how long it has waited if it has no time-out. */
function Time({ card: { lasting, expiresAt }, now }: { card: Held; now: number }): JSX.Element {
  if (lasting) {
    return (
      <p class="left" role="timer" aria-label="Time waited">
        {duration(now - lasting.raisedAt)}
        <small>ago</small>
      </p>
    );
  }
  const left = expiresAt - now;
  return (
    <p class={left < HURRY_MS ? 'left hurry' : 'left'} role="timer" aria-label="Time left">
      <Icon name="hourglass" />
      {duration(left + 999)}
    </p>
  );
}

type QueueProps = { card: Held; behind: Held[]; now: number; demo: boolean; off: boolean; onNext(): void };

export function Queue({ card, behind, now, demo, off, onNext }: QueueProps): JSX.Element {
  const soonest = Math.min(...behind.map(({ expiresAt }) => expiresAt)) - now;
  return (
    <div class="queue">
      {demo && <b class="tag demo">Demo</b>}
      {behind.length > 0 && (
        <button type="button" class="next" aria-disabled={off} onClick={() => off || onNext()}>
          <span class={soonest < HURRY_MS ? 'face hurry' : 'face'}>
            Next{' '}
            <small>
              +{behind.length}{' '}
              {soonest < HURRY_MS ? `ends in ${Math.ceil(soonest / 1000)} s` : <span class="waiting">waiting</span>}
            </small>
          </span>
        </button>
      )}
      <Time card={card} now={now} />
    </div>
  );
}
