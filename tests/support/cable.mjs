// A TCP forwarder on loopback that can go silent without closing anything, as Wi-Fi does.
import { createServer } from 'node:net';
import { listen, pipeTo } from './proxy.mjs';

export async function cableTo(t, port) {
  const sockets = new Set();
  let silent = [];
  let unplugged = false;
  const join = (near) => {
    if (unplugged) return near.destroy();
    const far = pipeTo(port, near, { isSilent: (up) => silent.includes(up ? 'up' : 'down') });
    sockets.add(near).add(far);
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
