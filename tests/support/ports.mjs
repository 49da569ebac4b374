import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/**
 * A port that stays free until it is used, and across a restart. It lies below those that the system hands out, and
 * its UDP twin is held for the life of this process to keep other test files off it.
 */
export async function freePort() {
  const port = randomInt(20_000, 32_768);
  const claim = createSocket('udp4').unref();
  try {
    await once(claim.bind(port, '127.0.0.1'), 'listening');
    const server = createServer().listen(port, '127.0.0.1');
    await once(server, 'listening');
    await once(server.close(), 'close');
    return port;
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
    return freePort();
  }
}
