// A bare deck: records what the gateway sends, over SSE or a socket.
import { until } from './until.mjs';

/**
 * Resolves, once the first state has come, to `{ events, of(name), state, next(name, check), ended, close() }`.
 * An event is `{ event, id, data }`. `onEvent` sees each as it comes; `pings: false` makes a socket fall silent.
 */
export async function connectDeck(
  { url, deckKey },
  { id, lastEventId, onEvent, pings = true, record = true, transport } = {},
) {
  const deck = {
    events: [],
    heartbeats: 0,
    ended: false,
    state: undefined,
    of: (name) => deck.events.filter(({ event }) => event === name).map(({ data }) => data),
    /** The first event of that name, past or future, whose data passes `check`. */
    next: (name, check = () => true, options = {}) =>
      until(() => deck.of(name).find(check), {
        describe: () => `${name} ${check} in ${JSON.stringify(deck.events)}`,
        ...options,
      }),
  };
  const take = (event) => {
    if (event.event === 'state') deck.state = event.data;
    if (record) deck.events.push(event);
    onEvent?.(event);
  };
  transport ??= (await (await fetch(`${url}/api/health`)).json()).transport;
  await (transport === 'socket' ? overSocket : overSse)(deck, take, { url, deckKey, id, lastEventId, pings });
  await until(() => deck.state || deck.ended, { everyMs: 5 });
  if (!deck.state) throw new Error('the connection ended before any state');
  return deck;
}

async function overSse(deck, take, { url, deckKey, id, lastEventId }) {
  const abort = new AbortController();
  deck.close = () => abort.abort();
  const headers = {
    authorization: `Bearer ${deckKey}`,
    ...(id && { 'slopdeck-deck': id }),
    ...(lastEventId && { 'last-event-id': lastEventId }),
  };
  const response = await fetch(`${url}/api/stream`, { headers, signal: abort.signal });
  if (response.status !== 200) throw new Error(`the stream gave ${response.status}: ${await response.text()}`);
  const read = async () => {
    let rest = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (rest + text).split('\n\n');
      rest = blocks.pop();
      for (const block of blocks) {
        const field = (name) =>
          block
            .split('\n')
            .find((line) => line.startsWith(`${name}: `))
            ?.slice(name.length + 2);
        if (block.startsWith(':')) deck.heartbeats += 1;
        else take({ event: field('event'), id: field('id'), data: JSON.parse(field('data')) });
      }
    }
  };
  read()
    .catch((error) => {
      if (error instanceof SyntaxError) throw error;
    })
    .finally(() => (deck.ended = true));
}

function overSocket(deck, take, { url, deckKey, id, lastEventId, pings }) {
  const offers = ['slopdeck.v1', `key.${Buffer.from(deckKey).toString('base64url')}`];
  if (id) offers.push(`deck.${id}`);
  if (lastEventId) offers.push(`last.${lastEventId}`);
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/socket`, offers);
  const ping = () => socket.readyState === WebSocket.OPEN && pings && socket.send('ping');
  const timer = setInterval(ping, 10_000).unref();
  Object.assign(deck, { socket, close: () => socket.close() });
  socket.onmessage = ({ data }) => {
    if (data === 'pong') deck.heartbeats += 1;
    else take(JSON.parse(data));
  };
  socket.onclose = socket.onerror = () => {
    clearInterval(timer);
    deck.ended = true;
  };
}
