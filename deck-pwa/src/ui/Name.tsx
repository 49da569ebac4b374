// A session's name. What does not fit is cut from the middle of a part, and from the repository last.

import type { JSX } from 'preact';
import { Text } from './Text.tsx';

/** A head and a short tail, parted between words, or where no letters join. */
const ENDS = /^(.{6,}?)([ /_-].{3,11}|[!-~]{8}|[\u3040-\u9fff]{4})$/su;

export function Ends({ of }: { of: string }): JSX.Element {
  const [, head = of, tail] = of.match(ENDS) ?? [];
  return (
    <span class="ends" dir="auto">
      <span class="clip">
        <Text of={head} prose />
      </span>
      {tail && (
        <span class="clip tail">
          <Text of={tail} prose />
        </span>
      )}
    </span>
  );
}

export function Details({ details, agent }: { details: string[]; agent?: string }): JSX.Element | null {
  if (details.length === 0) return null;
  return (
    <p class="details">
      {details.map((detail) => (
        <span class={detail === agent ? 'agent' : undefined}>
          <Ends of={detail} />
        </span>
      ))}
    </p>
  );
}

/** The class of a repository's heading, by which a longer one is drawn smaller. */
export function sizeOf(main: string): string {
  const { length } = [...main];
  if (length > 22) return 'longest';
  return length > 13 ? 'long' : '';
}
