// Which characters are spelled out. The tables are core's, and this is tested against the examples that it generates.

import { FLAGS, HIDDEN, JOINERS, KEYCAP, SELECTORS, SPACES } from './tables.ts';

// The page lays out tabs and line ends. A lone surrogate cannot come from core, but JSON can hold one.
const SPELLED = `((?![\\t\\n])[${HIDDEN}\\p{Cs}])`;
const ORDINARY = `${FLAGS}|[0-9#*]${KEYCAP}|[${SPACES}]|[^ -~${HIDDEN}\\p{Cs}][${SELECTORS}]?[${JOINERS}]?`;
const STRICT = new RegExp(SPELLED, 'gu');
const PROSE = new RegExp(`${ORDINARY}|${SPELLED}`, 'gu');

/** Splits text into runs. Those at odd places are to be spelled out. */
export function splitHidden(text: string, prose: boolean): string[] {
  const runs: string[] = [];
  let end = 0;
  for (const { 1: hidden, index } of text.matchAll(prose ? PROSE : STRICT)) {
    if (!hidden) continue;
    if (runs.length > 0 && index === end) runs[runs.length - 1] += hidden;
    else runs.push(text.slice(end, index), hidden);
    end = index + hidden.length;
  }
  return [...runs, text.slice(end)];
}
