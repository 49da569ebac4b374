// How much of the plan's limits is used, and when each starts afresh.

import type { JSX } from 'preact';
import { span } from '../format.ts';
import type { Gauge } from '../wire.ts';
import { Icon } from './Pixels.tsx';

export type Current = { label: string; percent: number; resets: number | null };

const LABELS: Record<string, string> = { five_hour: '5h', seven_day: 'Week' };
const PLAIN_FROM = 80;

/** A figure from before its limit was reset is no longer true. */
export function currentLimits(gauge: Gauge | null | undefined, now: number): Current[] {
  return (gauge?.limits ?? []).flatMap(({ kind, percent, resetsAt }) => {
    const [label, resets] = [LABELS[kind], Date.parse(resetsAt ?? '') || null];
    return label && (resets ?? Infinity) > now ? [{ label, percent, resets }] : [];
  });
}

export function Limits({ limits, now }: { limits: Current[]; now: number }): JSX.Element | null {
  if (limits.length === 0) return null;
  return (
    <p class="limits">
      {limits.map(({ label, percent, resets }) => (
        <span class={percent >= PLAIN_FROM ? 'near' : ''}>
          <b>
            {label} {percent}%
          </b>{' '}
          {resets && (
            <time>
              <Icon name="hourglass" />
              <span class="unseen">resets in </span>
              {span(resets - now)}
            </time>
          )}
        </span>
      ))}
    </p>
  );
}
