// How much later a card reaches a key than it reaches a bare stream.
//
// The plugin, from its zip, and a bare deck share one workspace on the real gateway. Each round posts a raw permission
// hook, and times from just before the post to the bare deck's state that lists the card, and to the host's receipt of
// the Status picture that shows its command. The time that a host takes to push a picture over USB is not included.
import { pair, startHost } from '../tests/keypad/host.mjs';
import { startGateway } from '../tests/support/gateway.mjs';
import { scratch } from '../tests/support/paths.mjs';
import { bashRequest } from '../tests/support/payloads.mjs';

const WARM_UP = 20;
const ROUNDS = 200;
const TARGET_MS = 10;

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? 0;

/** @returns {Promise<{ measure: string, value: string, baseline?: string, target?: string, met?: boolean }[]>} */
export default async function bench() {
  const gateway = await startGateway();
  const workspace = await gateway.workspace();
  const env = { HOME: scratch('home') };
  pair(env.HOME, workspace);

  /** @type {Record<'stream' | 'key', { seen: () => boolean, resolve: (time: number) => void } | undefined>} */
  const waiting = { stream: undefined, key: undefined };
  /** @param {'stream' | 'key'} path */
  const check = (path) => {
    const now = performance.now();
    if (waiting[path]?.seen()) waiting[path].resolve(now);
  };
  /** @param {'stream' | 'key'} path @param {() => boolean} seen @returns {Promise<number>} */
  const arrival = (path, seen) => new Promise((resolve) => (waiting[path] = { seen, resolve }));

  const keys = { approve: {}, status: {}, deny: {}, usage: {}, stop: {}, sessions: {} };
  const host = await startHost({ env, keys, onMessage: () => check('key') });
  const deck = await workspace.connect({ record: false, onEvent: () => check('stream') });
  await workspace.untilState(({ decks }) => decks === 2);

  /** @type {number[][]} */
  const [streamTimes, keyTimes] = [[], []];
  try {
    for (let round = -WARM_UP; round < ROUNDS; round += 1) {
      const onStream = arrival('stream', () => deck.state.cards.length > 0);
      const onKey = arrival('key', () => host.reads('status').includes('npm'));
      const began = performance.now();
      const { id, decision } = await workspace.hold(bashRequest(`npm test -- --shard ${round}`));
      const [stream, key] = await Promise.all([onStream, onKey]);
      if (round >= 0) {
        streamTimes.push(stream - began);
        keyTimes.push(key - began);
      }
      const gone = [
        arrival('stream', () => deck.state.cards.length === 0),
        arrival('key', () => !host.reads('status').includes('npm')),
      ];
      await workspace.answer(id, { action: 'deny' });
      await Promise.all([decision, ...gone]);
    }
  } finally {
    deck.close();
    await Promise.all([host.close(), gateway.stop()]);
  }

  return Object.entries({ median: 0.5, p95: 0.95 }).map(([name, share]) => {
    const [key, stream] = [percentile(keyTimes, share), percentile(streamTimes, share)];
    return {
      measure: `Hook to key image, ${name}`,
      value: `${key.toFixed(1)} ms`,
      baseline: `${stream.toFixed(1)} ms to a bare stream`,
      target: `within ${TARGET_MS} ms of it`,
      met: key - stream <= TARGET_MS,
    };
  });
}
