// Ports on loopback for the servers that tests start.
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
  const isClaimed = await once(claim.bind(port, '127.0.0.1'), 'listening').then(() => true, falseIfInUse);
  return isClaimed && (await isFree(port)) ? port : freePort();
}

/** Whether a server could listen on `port` now. */
export async function isFree(port) {
  const server = createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(() => once(server.close(), 'close').then(() => true), falseIfInUse);
}

function falseIfInUse(error) {
  if (error.code !== 'EADDRINUSE') throw error;
  return false;
}
