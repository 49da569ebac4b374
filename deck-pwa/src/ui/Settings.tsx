// The settings sheet.

import type { JSX } from 'preact';
import { useReducer } from 'preact/hooks';
import { useGuard } from '../card/guard.ts';
import { Hold } from '../card/Hold.tsx';
import { chime } from '../dock/chime.ts';
import { shortTime } from '../format.ts';
import type { Pairer } from '../pairing.ts';
import { type Preferences, prefer, preferences } from '../preferences.ts';
import { Key } from './Key.tsx';

const UNPAIR_MS = 1500;

export function Settings({ pairer, onClose }: { pairer: Pairer | null; onClose(): void }): JSX.Element {
  const [, change] = useReducer((count: number, changes: Partial<Preferences>) => {
    prefer(changes);
    return count + 1;
  }, 0);
  const guard = useGuard(null);
  const choice = (name: string, label: string, on: boolean, onPress: () => void): JSX.Element => (
    <button type="button" class={on ? 'key lit' : 'key quiet'} aria-label={name} aria-pressed={on} onClick={onPress}>
      {label}
    </button>
  );
  const hour = (name: 'dimFrom' | 'dimUntil', label: string): JSX.Element => (
    <select
      class="key"
      aria-label={label}
      value={preferences[name]}
      onChange={(event) => change({ [name]: Number(event.currentTarget.value), dims: true })}
    >
      {Array.from({ length: 24 }, (_, at) => (
        <option value={at}>{shortTime(new Date(2001, 0, 1, at).getTime())}</option>
      ))}
    </select>
  );
  const toggleChime = (): void => {
    change({ chime: !preferences.chime });
    // Sound is allowed only once this touch has woken it.
    setTimeout(chime, 150, 'green');
  };
  const { chime: chimes, dims, hour12 } = preferences;
  return (
    <div class="settings" onClickCapture={guard.onClick}>
      <h1 class="unseen">Settings</h1>
      <section>
        <h2>
          Chime <small>for cards and long finishes</small>
        </h2>
        {choice('Chime', chimes ? 'On' : 'Off', chimes, toggleChime)}
      </section>
      <section>
        <h2>Dim at night</h2>
        <div class="keys">
          {hour('dimFrom', 'Dim from')}
          {hour('dimUntil', 'Dim until')}
          {choice('Dim at night', dims ? 'On' : 'Off', dims, () => change({ dims: !dims }))}
        </div>
      </section>
      <section>
        <h2>Clock</h2>
        <div class="keys">
          {choice('Auto clock', 'Auto', hour12 === null, () => change({ hour12: null }))}
          {choice('12 h clock', '12 h', hour12 === true, () => change({ hour12: true }))}
          {choice('24 h clock', '24 h', hour12 === false, () => change({ hour12: false }))}
        </div>
      </section>
      <section>
        <Key off={!guard.ready} onPress={onClose}>
          Done
        </Key>
        {pairer && (
          <Hold ms={UNPAIR_MS} off={!guard.ready} hint="hold" onHeld={() => pairer.unpair()}>
            Unpair
          </Hold>
        )}
      </section>
    </div>
  );
}
