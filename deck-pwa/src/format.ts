// Times and names, as the deck writes them.

import { preferences } from './preferences.ts';

const two = (count: number): string => String(count).padStart(2, '0');

/** 0:07, 12:34 or 1:02:03. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const front = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${front}:${two(seconds % 60)}`;
}

/** 40m, 3h 5m or 2d 4h. */
export function span(ms: number): string {
  const minutes = Math.max(1, Math.ceil(ms / 60_000));
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${minutes % 60}m` : `${minutes}m`;
}

/** The pixel face has only Latin digits, and another face's do not fit its cells. */
function clock(): Intl.DateTimeFormatOptions {
  const { hour12 } = preferences;
  return {
    timeStyle: 'short',
    numberingSystem: 'latn',
    hourCycle: hour12 === null ? undefined : hour12 ? 'h12' : 'h23',
  };
}

/** The time of day in the phone's format, with its AM or PM apart so that it can be drawn small. */
export function timeOfDay(at: number): { before: string; digits: string; after: string } {
  const parts = new Intl.DateTimeFormat(undefined, clock()).formatToParts(at);
  const hour = parts.findIndex(({ type }) => type === 'hour');
  const minute = parts.findIndex(({ type }) => type === 'minute');
  const join = (from: number, to?: number): string =>
    parts
      .slice(from, to)
      .map(({ value }) => value)
      .join('')
      .trim();
  return { before: join(0, hour), digits: join(hour, minute + 1), after: join(minute + 1) };
}

export const shortTime = (at: number): string => new Date(at).toLocaleTimeString(undefined, clock());

/** The time of something past, with its day unless that is today. */
export function dated(at: number, now: number): string {
  const midnight = (time: number): number => new Date(time).setHours(0, 0, 0, 0);
  // A day can have 23 or 25 hours.
  const days = Math.round((midnight(now) - midnight(at)) / 86_400_000);
  if (days <= 0) return shortTime(at);
  const date = new Date(at).toLocaleDateString(undefined, { month: 'short', day: 'numeric', numberingSystem: 'latn' });
  return `${days === 1 ? 'yesterday' : date} ${shortTime(at)}`;
}

export const day = (at: number): string =>
  new Date(at).toLocaleDateString(undefined, {
    weekday: 'long',
    month: 'short',
    day: 'numeric',
    numberingSystem: 'latn',
  });

/** "Opus 5.6" for `claude-opus-5-6`. An id of another shape stays as it is. */
export function modelName(id: string): string {
  const [, family, major, minor] = id.match(/claude-([a-z]+)-(\d+)(?:-(\d{1,2})\b)?/) ?? [];
  return family ? `${family[0]?.toUpperCase()}${family.slice(1)} ${major}${minor ? `.${minor}` : ''}` : id;
}
