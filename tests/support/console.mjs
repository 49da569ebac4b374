// Drives `slopdeck console` in a real terminal.
import assert from 'node:assert/strict';
import { startTui } from './claude.mjs';
import { program, scratch } from './paths.mjs';

export async function openConsole(context, station, env = {}) {
  const terminal = { ...station, bin: program('slopdeck'), home: scratch('console'), env: { ...station.env, ...env } };
  const screen = await startTui(terminal, { args: ['console'], columns: 80, rows: 24, ready: /p pause/ });
  context.after(screen.close);
  /** Keys that come just after a card are ignored, so this repeats them, slowly, until they have worked. */
  const pressUntil = async (keys, done) => {
    for (let tries = 0; !done.test(screen.screen()); tries += 1) {
      assert.ok(tries < 20, `${keys} did not lead to ${done} on:\n${screen.screen()}`);
      screen.press(...keys);
      await screen.waitFor(done, 1200).catch(() => {});
    }
  };
  return { ...screen, pressUntil };
}

export const NO_CARD = /^(?![\s\S]*NEEDS YOU)/;
