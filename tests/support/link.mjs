// A bare station: it says what a test tells it to over a socket.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { WebSocket } from 'ws';

/** The version of the link, which a station sends in `slopdeck-link` and a gateway in each receipt. */
export const LINK = 2;
let rounds = 0;

/** What stands for an answer in the ending of its card. */
export const markOf = (answer) => createHash('sha256').update(JSON.stringify(answer)).digest().readUInt32BE();

/** `send` resolves to the gateway's next message, and `update` to its own receipt. `onReceipt` sees every message. */
export async function bareStation({ url, hookKey }, { id = 'bare', onReceipt } = {}) {
  const headers = { authorization: `Bearer ${hookKey}`, 'slopdeck-station': id, 'slopdeck-link': LINK };
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/link/socket`, { headers }).on('error', () => {});
  const closed = new Promise((resolve) => socket.on('close', resolve));
  socket.on('upgrade', (response) => response.socket.unref());
  socket.on('message', (text) => onReceipt?.(JSON.parse(text)));
  await once(socket, 'open');
  const round = ++rounds;
  let steps = 0;
  const next = (isWanted = () => true) =>
    new Promise((resolve, reject) => {
      // The socket keeps no process alive, but this wait must.
      const timer = setTimeout(() => reject(new Error('the gateway sent the station nothing')), 60_000);
      const hear = (text) => {
        if (!isWanted(JSON.parse(text))) return;
        clearTimeout(timer);
        socket.off('message', hear);
        resolve(JSON.parse(text));
      };
      socket.on('message', hear);
      closed.then(() => {
        clearTimeout(timer);
        reject(new Error("the station's socket closed"));
      });
    });
  const send = (text, isWanted) => socket.send(text) ?? next(isWanted);
  const update = (parts) => {
    const step = steps++;
    const text = JSON.stringify({ version: { round, step }, validFor: 60_000, held: [], ...parts });
    return send(text, ({ version }) => !version || version.step === step);
  };
  return { socket, closed, next, send, update, isOpen: () => socket.readyState === WebSocket.OPEN };
}
