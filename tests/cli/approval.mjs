// The main job on an installed workstation: Claude Code asks, a browser allows, the command runs.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openDeck } from '../deck/page.mjs';
import { runHeadless } from '../support/claude.mjs';

/** For the mock model. */
export const SCRIPTS = { touch: [{ tool: 'Bash', input: { command: 'touch approved' } }] };

/** Resolves to the text of the card that was allowed. */
export async function approve(browser, station, link) {
  const deck = await openDeck(browser, link ?? (await station.pairingLink()));
  const file = join(station.cwd, 'approved');
  const turn = runHeadless(station, 'play:touch', {
    args: ['--permission-mode', 'manual'],
    timeoutMs: 120_000,
  });
  await deck.card('touch approved');
  const card = await deck.text();
  assert.ok(!existsSync(file));
  await deck.allow();
  const { stderr } = await turn;
  assert.ok(existsSync(file), stderr);
  await deck.close();
  return card;
}
