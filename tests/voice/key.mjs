// Drives `slopdeck-voice serve` as the keypad does.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startChild } from '../desktop/screen.mjs';
import { until } from '../support/until.mjs';

/** An event in a word: its state, where the text went, or what failed. */
const word = (event) => event.state ?? event.to ?? event.brief;

export async function startKey(t, user) {
  const key = startChild('slopdeck-voice', user.env);
  t.after(() => key.close());
  let read = 0;
  Object.assign(key, {
    seen: () => key.lines.map(word),
    tap: () => key.send({ do: 'down' }, { do: 'up' }),
    /** Holds the key while `during` runs, and for longer than any tap. */
    async hold(during) {
      key.send({ do: 'down' });
      await during();
      await sleep(600);
      key.send({ do: 'up' });
    },
    /** Waits for such an event, later than the last one that was waited for. */
    async next(expected) {
      const describe = () => `${expected} in ${key.seen()}\n${key.log}`;
      const ends = (event, at) => at >= read && (word(event) === expected || event.event === 'error');
      read = await until(() => key.lines.findIndex(ends) + 1, { describe, timeoutMs: 120_000 });
      assert.equal(word(key.lines[read - 1]), expected, describe());
      return key.lines[read - 1];
    },
  });
  await key.next('idle');
  return key;
}
