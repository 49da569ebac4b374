// Text from outside, with nothing in it left invisible.

import type { JSX } from 'preact';
import { splitHidden } from '../policy/marking.ts';

function spell(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return character === '\r' ? '\\r' : `\\u{${code.padStart(4, '0')}}`;
}

/** `prose` leaves alone what is an ordinary part of an emoji or a script. Commands, paths and code are never prose. */
export function Text({ of, prose = false }: { of: string; prose?: boolean }): JSX.Element {
  const runs = splitHidden(of, prose);
  const mark = (run: string): JSX.Element => (
    <mark class="escape" dir="ltr">
      {[...run].map(spell).join('')}
    </mark>
  );
  return <>{runs.map((run, at) => (at % 2 ? mark(run) : run))}</>;
}

/** A sentence or a label, which reads in the direction of its own script. */
export function Prose({ of }: { of: string }): JSX.Element {
  return (
    <bdi>
      <Text of={of} prose />
    </bdi>
  );
}
