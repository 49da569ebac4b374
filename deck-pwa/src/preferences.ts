// The settings that are kept on this phone.

import { recall, remember } from './storage.ts';

export type Preferences = {
  chime: boolean;
  dims: boolean;
  /** The hours of the day between which the screen is dimmed. */
  dimFrom: number;
  dimUntil: number;
  /** Null follows the phone. */
  hour12: boolean | null;
};

export const preferences: Preferences = {
  chime: false,
  dims: false,
  dimFrom: 22,
  dimUntil: 7,
  hour12: null,
  ...recall<Partial<Preferences>>('preferences'),
};

export function prefer(changes: Partial<Preferences>): void {
  remember('preferences', Object.assign(preferences, changes));
}

export function isNight(at: number): boolean {
  const { dims, dimFrom, dimUntil } = preferences;
  const sinceDusk = (hour: number): number => (hour - dimFrom + 24) % 24;
  return dims && sinceDusk(new Date(at).getHours()) < sinceDusk(dimUntil);
}
