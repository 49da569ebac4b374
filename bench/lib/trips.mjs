// The two trips that are timed through a gateway, and how they are sampled.
import { bashRequest, payload } from '../../tests/support/payloads.mjs';
import { connectDeck } from '../../tests/support/stream.mjs';
import { post } from './workerd.mjs';

const WARM_UP = 500;
const SAMPLES = 2000;

/**
 * Connects one deck to a workspace, and gives the trips.
 * @param {{ url: string, hookKey: string, deckKey: string }} workspace
 * @param {string} transport
 */
export async function tripsThrough(workspace, transport) {
  const { url, hookKey, deckKey } = workspace;
  /** @type {(event: { event: string, data: any }) => void} */
  let listener = () => {};
  const deck = await connectDeck(workspace, { transport, record: false, onEvent: (event) => listener(event) });
  /** @returns {Promise<any>} */
  const hear = (/** @type {string} */ name, /** @type {string} */ text) =>
    new Promise((resolve) => {
      listener = ({ event, data }) => event === name && JSON.stringify(data).includes(text) && resolve(data);
    });
  return {
    close: () => deck.close(),
    async toDeck(/** @type {string} */ command) {
      const body = JSON.stringify(payload('PostToolUse.Bash', { tool_input: { command } }));
      const [heard, began] = [hear('state', command), performance.now()];
      const sent = post(`${url}/api/events`, hookKey, body);
      await heard;
      const took = performance.now() - began;
      await sent;
      return took;
    },
    async roundTrip(/** @type {string} */ command) {
      const body = JSON.stringify(bashRequest(command));
      const [heard, began] = [hear('card', command), performance.now()];
      const decision = post(`${url}/api/permission`, hookKey, body);
      const answered = post(`${url}/api/cards/${(await heard).id}/answer`, deckKey, '{"action":"allow"}');
      await decision;
      const took = performance.now() - began;
      await answered;
      return took;
    },
  };
}

/**
 * Times a trip through each side in turn, so that all of them meet the same load.
 * @param {Awaited<ReturnType<typeof tripsThrough>>[]} sides
 * @param {'toDeck' | 'roundTrip'} trip
 */
export async function sample(sides, trip) {
  const samples = sides.map(() => /** @type {number[]} */ ([]));
  for (let count = -WARM_UP; count < SAMPLES; count += 1) {
    for (const [at, side] of sides.entries()) {
      const took = await side[trip](`npm test -- --seed=${count}.`);
      if (count >= 0) samples[at]?.push(took);
    }
  }
  return samples;
}
