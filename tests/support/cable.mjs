// A TCP forwarder on loopback that can go silent without closing anything, as Wi-Fi does.
import { connect, createServer } from 'node:net';
import { listen } from './proxy.mjs';

export async function cableTo(t, port) {
  const sockets = new Set();
  let silent = [];
  let unplugged = false;
  const join = (near) => {
    if (unplugged) return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const [from, to, direction] of [
      [near, far, 'up'],
      [far, near, 'down'],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => silent.includes(direction) || to.write(bytes));
      from.on('close', () => silent.includes(direction) || to.destroy());
      from.on('error', () => {});
    }
  };
  const server = await listen(createServer(join));
  const drop = () => {
    for (const socket of sockets) socket.destroy();
  };
  t.after(() => {
    server.close();
    drop();
  });
  return {
    url: server.url,
    /** The same link, through the cable. */
    through: (link) => link.replace(`:${port}`, `:${server.port}`),
    /** Loses all that goes `up` to the gateway, or `down` from it, or by default both. */
    cut(direction) {
      silent = direction ? [direction] : ['up', 'down'];
    },
    /** Ends every connection, and refuses new ones. */
    unplug() {
      unplugged = true;
      drop();
    },
    mend() {
      silent = [];
      unplugged = false;
      drop();
    },
  };
}
