// Reads what the phone says of its sessions.
import { until } from '../support/until.mjs';

/** Waits until the Sessions button has these counts. */
export const counts = (deck, running, waiting, finished) =>
  deck.button(`Sessions: ${running} running, ${waiting} waiting, ${finished} finished`).waitFor();

/** The name of the session that is shown large, with its details. */
export const shown = async (deck) => (await deck.page.locator('.project, .details > *').allTextContents()).join(' · ');

/** Taps Sessions until the session of this name is shown. */
export const stepTo = (deck, name) =>
  until(async () => (await deck.tap('Sessions')) ?? (await shown(deck)) === name, { describe: () => name });

export const pose = (deck, name) => deck.page.locator(`[data-pose=${name}]`).waitFor();

export async function holdUntil(deck, button, text) {
  await deck.armed(button);
  await deck.press(button);
  await deck.waitForText(text);
  await deck.release();
}
