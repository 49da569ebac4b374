// The top of a card: who asks, what to beware of, the time left, and the cards that wait behind.

import type { ComponentChildren, JSX } from 'preact';
import type { Held } from '../deck.ts';
import { duration } from '../format.ts';
import type { Name } from '../naming.ts';
import { rulesFor } from '../policy/rules.ts';
import { HURRY_MS } from '../policy/tables.ts';
import { Details, Ends, sizeOf } from '../ui/Name.tsx';
import { Icon } from '../ui/Pixels.tsx';
import { Prose, Text } from '../ui/Text.tsx';
import type { CardContent, Terminal } from '../wire.ts';

const TERMINAL: Record<Terminal, string> = {
  mirrors: '',
  later: 'Not in the terminal',
  never: 'No terminal will ask about this',
};

type WhoProps = { name: Name; agent?: string; unsealed?: boolean; children: ComponentChildren };

/** `children` is the tally, which goes beneath the name if there is no room beside it. */
export function Who({ name: { main, details }, agent, unsealed, children }: WhoProps): JSX.Element {
  return (
    <header>
      <div class="who">
        <h1 class={sizeOf(main)}>
          <Ends of={main} />
        </h1>
        <Details details={details} agent={agent} />
        {unsealed && <span class="unsealed">Unsealed</span>}
      </div>
      {children}
    </header>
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
      {body.type === 'diff' && (
        <li class="file clip">
          <Text of={body.path.split(/[/\\]/).pop() ?? ''} />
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
      {risk?.effects && (
        <li class="effect" data-tier={risk.tier}>
          <Text of={risk.effects[0] ?? ''} />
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
