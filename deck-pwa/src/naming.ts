// What a session is called. Core has the same rule, and tests hold both to one set of examples.

import type { Who } from './wire.ts';

export type Known = { id: string; project: string; who?: Who };
export type Name = { main: string; details: string[] };

const SHORT_ID = 4;

/** A session's name among some sessions, which may include itself. */
export function nameAmong({ id, project, who }: Known, among: Known[]): Name {
  const isAlike = (other: Known): boolean =>
    other.project === project && other.who?.title === who?.title && other.who?.agent === who?.agent;
  let twins = among.filter((other) => other.id !== id && isAlike(other));
  const details = [who?.agent ?? [], who?.title && project ? project : []].flat();
  for (const mark of ['branch', 'machine', 'pane'] as const) {
    const own = who?.[mark];
    const alike = twins.filter((twin) => twin.who?.[mark] === own);
    if (own === undefined || alike.length === twins.length) continue;
    details.push(own);
    twins = alike;
  }
  if (twins.length > 0) details.push([...id].slice(0, SHORT_ID).join(''));
  return { main: who?.title ?? project, details };
}
