// A TCP forwarder on loopback that can go silent without closing anything, as Wi-Fi does.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export async function cableTo(t, port) {
  const sockets = new Set();
  let cut = false;
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => cut || to.write(bytes));
      from.on('close', () => cut || to.destroy());
      from.on('error', () => {});
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const drop = () => {
    for (const socket of sockets) socket.destroy();
  };
  t.after(() => {
    server.close();
    drop();
  });
  return {
    /** The same link, through the cable. */
    through: (link) => link.replace(`:${port}`, `:${server.address().port}`),
    cut: () => (cut = true),
    mend() {
      cut = false;
      drop();
    },
  };
}
