// A bare station: it says what a test tells it to over a socket.
import { once } from 'node:events';
import { WebSocket } from 'ws';

/** `send` and `update` resolve to the gateway's reply. */
export async function bareStation({ url, hookKey }, id = 'bare') {
  const headers = { authorization: `Bearer ${hookKey}`, 'slopdeck-station': id };
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/link/socket`, { headers }).on('error', () => {});
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  let step = 0;
  const next = async () => JSON.parse((await once(socket, 'message'))[0]);
  const send = (text) => socket.send(text) ?? next();
  const update = (parts) =>
    send(JSON.stringify({ version: { round: 1, step: step++ }, validFor: 60_000, held: [], ...parts }));
  return { socket, closed, next, send, update };
}
