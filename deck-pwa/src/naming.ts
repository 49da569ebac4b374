// What a session is called. Core has the same rule, and tests hold both to one set of examples.

import type { Who } from './wire.ts';

export type Known = { id: string; project: string; who?: Who };
export type Name = { main: string; details: string[] };

const SHORT_ID = 4;
const MAIN_SPELT = 32;
const DETAIL_SPELT = 24;

/** The parts of a name that do not depend on the other sessions. */
const gist = ({ project, who }: Known): [main: string, topic?: string, agent?: string] => [
  who?.repository ?? project,
  who?.title ?? who?.branch,
  who?.agent,
];

/** A session's name among some sessions, which may include itself. */
export function nameAmong(known: Known, among: Known[]): Name {
  const { id, who } = known;
  const own = gist(known);
  const isAlike = (other: Known): boolean => gist(other).every((part, at) => part === own[at]);
  let twins = among.filter((other) => other.id !== id && isAlike(other));
  const [main, ...rest] = own;
  const details = rest.flatMap((part) => part ?? []);
  for (const mark of ['branch', 'machine', 'pane'] as const) {
    const value = who?.[mark];
    const alike = twins.filter((twin) => twin.who?.[mark] === value);
    if (value === undefined || alike.length === twins.length) continue;
    details.push(value);
    twins = alike;
  }
  if (twins.length > 0) details.push([...id].slice(0, SHORT_ID).join(''));
  return { main, details };
}

/** Names often differ only at their ends, so it is the middle that goes. */
function shorten(part: string, most: number): string {
  const characters = [...part];
  if (characters.length <= most) return part;
  return `${characters.slice(0, most / 2).join('')}…${characters.slice(1 - most / 2).join('')}`;
}

/** A name on one line, short enough to leave room for a few words after it. */
export const spell = ({ main, details }: Name): string =>
  [shorten(main, MAIN_SPELT), ...details.map((detail) => shorten(detail, DETAIL_SPELT))].join(' · ');
