// The three ways that messages arrive: SSE, a WebSocket and polling. Each runs until its connection ends or falls
// silent.

import { toBase64Url } from '../seal.ts';
import type { Message, Transport } from '../wire.ts';
import { call, refusal } from './api.ts';

export type Listening = {
  key: string;
  deckId: string;
  lastId: string | null;
  abort: AbortController;
  onMessage(message: Message, id?: string): void;
  /** The workspace has started again between two polls, as it does after a deploy. */
  onRestart(): void;
  /** Nothing came for too long. The transport then ends. */
  onSilence(): void;
};

/** Three of the gateway's heartbeats and some slack. */
const SILENCE_MS = 10_000;
const PING_MS = 10_000;
const PONG_MS = 3500;
/** A gateway sends a deck its state at once, so after this long something in between is holding it back. */
const FIRST_MESSAGE_MS = 4000;

/**
 * Reads one reply of server-sent events, and resolves to the pause that it asks for. `EventSource` could not send the
 * key in a header, and some tunnels hold back the reply to a GET.
 */
async function events(path: string, body: object, listening: Listening): Promise<number> {
  const { key, deckId, lastId, abort, onMessage, onSilence } = listening;
  let watchdog = setTimeout(onSilence, SILENCE_MS);
  let pause = 0;
  try {
    const response = await fetch(`/api/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'slopdeck-deck': deckId, ...(lastId && { 'last-event-id': lastId }) },
      body: JSON.stringify(body),
      cache: 'no-store',
      signal: abort.signal,
    });
    if (!response.ok || !response.body) throw await refusal(response);
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    let rest = '';
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(onSilence, SILENCE_MS);
      const blocks = (rest + decoder.decode(read.value, { stream: true })).split('\n\n');
      rest = blocks.pop() ?? '';
      for (const block of blocks) {
        // Not a regular expression: its line ends include U+2028, which JSON may hold.
        const lines = block.split('\n');
        const [event, data, id, retry] = ['event:', 'data:', 'id:', 'retry:'].map((name) =>
          lines
            .find((line) => line.startsWith(name))
            ?.slice(name.length)
            .trim(),
        );
        if (event && data) onMessage({ event, data: JSON.parse(data) } as Message, id);
        if (retry) pause = Number(retry);
      }
    }
    return pause;
  } finally {
    clearTimeout(watchdog);
  }
}

/** The part of an event's id that is new each time the workspace starts. */
const epoch = (id: string): string => id.slice(0, id.lastIndexOf('-'));

async function polls(listening: Listening): Promise<void> {
  const own = { ...listening };
  own.onMessage = (message, id) => {
    if (id && own.lastId && epoch(id) !== epoch(own.lastId)) listening.onRestart();
    own.lastId = id ?? own.lastId;
    listening.onMessage(message, id);
  };
  for (let resume = false; !own.abort.signal.aborted; resume = true) {
    const pause = await events('poll', { resume }, own);
    // Something other than the gateway has answered, such as a captive portal.
    if (!pause) return;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

async function socket({ key, deckId, lastId, abort, onMessage, onSilence }: Listening): Promise<void> {
  const offers = ['slopdeck.v1', `key.${toBase64Url(new TextEncoder().encode(key))}`, `deck.${deckId}`];
  if (lastId) offers.push(`last.${lastId}`);
  let line: WebSocket;
  try {
    line = new WebSocket(`${location.origin.replace('http', 'ws')}/api/socket`, offers);
  } catch {
    // Early Safari 15 takes the page's own policy to forbid a socket. Nothing has been heard, so the deck polls.
    return;
  }
  let heard = false;
  let watchdog = setTimeout(onSilence, SILENCE_MS);
  const pings = setInterval(() => {
    if (line.readyState !== WebSocket.OPEN) return;
    line.send('ping');
    watchdog = setTimeout(onSilence, PONG_MS);
  }, PING_MS);
  line.onmessage = ({ data }) => {
    heard = true;
    clearTimeout(watchdog);
    if (data === 'pong') return;
    const frame = JSON.parse(data);
    onMessage(frame, frame.id);
  };
  // A half-open socket takes minutes to report that it has closed.
  await new Promise((resolve) => {
    line.onclose = resolve;
    abort.signal.onabort = resolve;
  });
  clearInterval(pings);
  clearTimeout(watchdog);
  line.onmessage = null;
  line.close();
  // A browser hides the status that refused a socket, so a plain request finds out whether it was the key.
  if (!heard && !abort.signal.aborted) await call('state', key);
}

/** Listens by the gateway's own transport, or by polling if nothing comes through that. */
export async function listen(transport: Transport, listening: Listening): Promise<void> {
  const abort = new AbortController();
  const { signal } = listening.abort;
  signal.addEventListener('abort', () => abort.abort());
  let heard = false;
  const patience = setTimeout(() => abort.abort(), FIRST_MESSAGE_MS);
  const onMessage: Listening['onMessage'] = (message, id) => {
    heard = true;
    clearTimeout(patience);
    listening.onMessage(message, id);
  };
  const own = { ...listening, abort, onMessage };
  try {
    await (transport === 'sse' ? events('stream', {}, own) : socket(own));
  } catch (error) {
    if (!abort.signal.aborted) throw error;
  } finally {
    clearTimeout(patience);
  }
  if (!heard) await polls(listening);
}
