// Text from outside, with nothing in it left invisible.

import type { JSX } from 'preact';

// Controls, formats, lone surrogates, separators, whatever fonts draw as nothing, and every space but the plain one.
const HIDDEN = /((?:(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

function spell(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return character === '\r' ? '\\r' : `\\u{${code.padStart(4, '0')}}`;
}

export function Text({ of }: { of: string }): JSX.Element {
  const parts = of.split(HIDDEN);
  return <>{parts.map((part, at) => (at % 2 ? <mark class="escape">{[...part].map(spell).join('')}</mark> : part))}</>;
}
