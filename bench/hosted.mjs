// The hosted deck: a hundred busy workspaces, and what one workspace's day costs. docs/performance.md has the method.
import { setTimeout as sleep } from 'node:timers/promises';
import { bareStation, markOf } from '../tests/support/link.mjs';
import { bashRequest, payload } from '../tests/support/payloads.mjs';
import { connectDeck } from '../tests/support/stream.mjs';
import { until } from '../tests/support/until.mjs';
import { post, quantile, startWorkerd } from './lib/workerd.mjs';

/** @typedef {import('../scripts/bench.mjs').Row} Row */

const [WORKSPACES, EVENTS_EACH, EVENTS_A_CARD, AT_ONCE] = [100, 500, 25, 4];
const range = (/** @type {number} */ length) => Array.from({ length }, (_, at) => at);

/**
 * A workspace whose two decks check that they hear its hooks, and only those, once each and in order.
 * @param {Awaited<ReturnType<typeof startWorkerd>>} server
 * @param {number} number
 */
async function tenant(server, number) {
  const { url, hookKey, deckKey } = await server.mint();
  /** @type {string[]} */
  const sent = [];
  const heard = [0, 1].map(() => /** @type {string[]} */ ([]));
  let [faults, onCard] = [0, (/** @type {string} */ _id) => {}];
  const listen = (/** @type {string[]} */ list) => {
    let lastId = '';
    let lastActivity = '';
    return (/** @type {{ event: string, id: string, data: any }} */ { event, id, data }) => {
      if (id === lastId) faults += 1;
      lastId = id;
      const activity = data.active?.content.activity?.text;
      if (activity && activity !== lastActivity) list.push(activity);
      lastActivity = activity ?? lastActivity;
      if (event !== 'card') return;
      list.push(data.content.body.command);
      onCard(data.id);
    };
  };
  const decks = await Promise.all(
    heard.map((list) => connectDeck({ url, deckKey }, { record: false, onEvent: listen(list) })),
  );
  return {
    async step(/** @type {number} */ count) {
      const command = `echo ${number} ${count}`;
      const body = JSON.stringify(payload('PostToolUse.Bash', { tool_input: { command } }));
      sent.push(command);
      const began = performance.now();
      await post(`${url}/api/events`, hookKey, body);
      const took = performance.now() - began;
      if (count % EVENTS_A_CARD === 0) {
        sent.push(`${command} card`);
        const card = new Promise((resolve) => {
          onCard = resolve;
        });
        const decision = post(`${url}/api/permission`, hookKey, JSON.stringify(bashRequest(`${command} card`)));
        await post(
          `${url}/api/cards/${await card}/answer`,
          deckKey,
          JSON.stringify({ action: 'deny', message: command }),
        );
        if (JSON.parse(await decision).hookSpecificOutput?.decision.message !== command) faults += 1;
      }
      return took;
    },
    async finish() {
      await until(() => heard.every((list) => list.length >= sent.length), { timeoutMs: 2000 }).catch(() => {});
      for (const deck of decks) deck.close();
      const wrong = (/** @type {string[]} */ list) =>
        range(Math.max(list.length, sent.length)).filter((at) => list[at] !== sent[at]).length;
      return faults + wrong(heard[0]) + wrong(heard[1]);
    },
  };
}

/** @returns {Promise<Row[]>} */
async function crowd() {
  const server = await startWorkerd('worker', { vars: { TRANSPORT: 'socket' }, metered: true });
  const tenants = [];
  for (const number of range(WORKSPACES)) tenants.push(await tenant(server, number));
  const tenths = [];
  for (const tenth of range(10)) {
    /** @type {number[]} */
    const samples = [];
    const lane = async (/** @type {number} */ own) => {
      for (const count of range(EVENTS_EACH / 10)) {
        for (let at = own; at < WORKSPACES; at += AT_ONCE)
          samples.push(await tenants[at].step((tenth * EVENTS_EACH) / 10 + count));
      }
    };
    await Promise.all(range(AT_ONCE).map(lane));
    tenths.push({ median: quantile(samples, 0.5), megabytes: (await server.meter()).wasmBytes / 1e6 });
  }
  const faults = (await Promise.all(tenants.map((each) => each.finish()))).reduce((sum, count) => sum + count);
  await server.stop();
  const [early, late] = [tenths[1], tenths[9]];
  const trend = (
    /** @type {string} */ name,
    /** @type {'median' | 'megabytes'} */ key,
    /** @type {string} */ unit,
  ) => ({
    measure: `  ${name}, second tenth to last`,
    value: `${early[key].toFixed(2)} to ${late[key].toFixed(2)} ${unit}`,
    target: 'within 1.25x',
    met: late[key] <= early[key] * 1.25,
  });
  return [
    {
      measure: '100 workspaces, 200 decks, 50,000 events, 2,000 cards',
      value: `${faults} lost, doubled or misrouted`,
      target: 'none',
      met: faults === 0,
    },
    trend('median hook', 'median', 'ms'),
    trend('wasm memory', 'megabytes', 'MB'),
  ];
}

/** The simulator's busy day, in crates/core/tests/simulation/day.rs, takes no more `updates` than this. */
const DAY = {
  updates: 6000,
  cards: 40,
  subagentCards: 10,
  cardSeconds: 20,
  longWaits: 1,
  pings: 8640,
  reconnects: 10,
  leaseWrites: 4,
};
/** Cloudflare bills this many incoming socket messages as one request. */
const MESSAGES_A_REQUEST = 20;
const FREE = { 'Worker requests': 100_000, 'object requests': 100_000, 'GB-s': 13_000, 'rows written': 100_000 };

/** @returns {Promise<Row[]>} */
async function day() {
  const vars = {
    TRANSPORT: 'socket',
    MINT_TOKEN: '',
    HOSTED_MINT: '1',
    REQUESTS_PER_MINUTE: '100000',
  };
  const server = await startWorkerd('worker', { vars, metered: true });
  const { url, hookKey, deckKey } = await server.mint();
  const used = {
    'Worker requests': 0,
    'object requests': 0,
    'GB-s': 0,
    'rows written': DAY.leaseWrites,
  };
  let messages = DAY.pings;
  /** Runs a part of the day once and counts it `times` over. It is awake throughout, unless `seconds` says how long. */
  const count = async (
    /** @type {number} */ times,
    /** @type {() => Promise<unknown>} */ part,
    /** @type {number=} */ seconds,
  ) => {
    const [before, began] = [await server.meter(), performance.now()];
    await part();
    const [awake, after] = [seconds ?? (performance.now() - began) / 1000, await server.meter()];
    used['Worker requests'] += times * (after.workerRequests - before.workerRequests);
    used['object requests'] += times * (after.objectRequests - before.objectRequests);
    messages += times * (after.messages - before.messages);
    used['rows written'] += times * (after.writes - before.writes);
    used['GB-s'] += times * awake * 0.128;
  };
  await count(DAY.reconnects, async () => {
    const [brief, link] = [await connectDeck({ url, deckKey }), await bareStation({ url, hookKey })];
    for (const end of [brief, link.socket]) end.close();
    await Promise.all([until(() => brief.ended), link.closed]);
  });
  const [deck, station] = [await connectDeck({ url, deckKey }), await bareStation({ url, hookKey })];
  const content = { sealed: 'x'.repeat(200) };
  await count(1, async () => {
    for (const at of range(DAY.updates)) {
      const turn = { since: 1, startKnown: true, waits: false, movedAt: at, closed: false };
      await station.update({ sessions: [{ session: 's1', turn, news: false, content }] });
    }
  });
  const card = async (/** @type {boolean} */ lasting) => {
    const id = crypto.randomUUID();
    const terms = { question: false, mirrored: true, lasting };
    await station.update({
      held: [id],
      cards: [{ id, session: 's1', terms, raisedAt: Date.now(), news: true, content }],
    });
    await sleep(1500);
    await post(`${url}/api/cards/${id}/extend`, deckKey, '{}');
    const told = station.next(({ cards }) => cards[0]?.[1].answered);
    const answered = post(`${url}/api/cards/${id}/answer`, deckKey, JSON.stringify(content));
    await told;
    await station.update({ endings: [{ left: { id, session: 's1', why: 'answered' }, answer: markOf(content) }] });
    await answered;
    await sleep(1500);
  };
  // A subagent's card has a time-out, which keeps the object awake.
  await count(DAY.subagentCards, () => card(false), DAY.cardSeconds + 0.5);
  // Any other card lets it sleep, for a few seconds or for an hour. The heartbeats are among the day's updates.
  await count(DAY.cards + DAY.longWaits, () => card(true));
  station.socket.close();
  deck.close();
  await server.stop();

  const oneToOne = used['object requests'] + messages;
  used['object requests'] += messages / MESSAGES_A_REQUEST;
  const allowances = /** @type {(keyof typeof FREE)[]} */ (Object.keys(FREE));
  const fits = allowances
    .map((name) => ({ name, room: Math.floor(FREE[name] / used[name]) }))
    .sort((a, b) => a.room - b.room);
  return [
    {
      measure: "workspaces' days that fit the free plan",
      value: `${fits[0].room}, bound by ${fits[0].name}`,
      target: 'at least 110',
      met: fits[0].room >= 110,
    },
    ...fits.map(({ name, room }) => ({
      measure: `  ${name} a day`,
      value: `${Math.round(used[name])} (room for ${room})`,
    })),
    {
      measure: '  object requests a day, if each message counted as one',
      value: `${Math.round(oneToOne)} (room for ${Math.floor(FREE['object requests'] / oneToOne)})`,
    },
  ];
}

export default async () => [...(await crowd()), ...(await day())];
