// Servers on loopback that stand between a workstation and its gateway.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { Receiver } from 'ws';
import { scratch } from './paths.mjs';

/** Listens on a free port. `close` also ends what is connected. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port, url: `http://127.0.0.1:${port}`, close };
}

/**
 * Joins a client to a port on loopback, and gives the far socket. Each direction is `delayMs` late, `onData(chunk, up)`
 * sees every byte, and nothing passes while `isSilent(up)`.
 */
export function pipeTo(port, client, { delayMs = 0, onData, isSilent = () => false } = {}) {
  const server = connect({ port, host: '127.0.0.1', noDelay: true });
  const later = (act) => (delayMs ? setTimeout(act, delayMs) : act());
  for (const [from, to] of [
    [client.setNoDelay(), server],
    [server, client],
  ]) {
    const up = from === client;
    from.on('error', () => {});
    from.on('close', () => isSilent(up) || later(() => to.end()));
    from.on('data', (chunk) => {
      if (isSilent(up)) return;
      onData?.(chunk, up);
      later(() => to.write(chunk));
    });
  }
  return server;
}

/**
 * An HTTP proxy, which refuses WebSockets. Each option is given the request:
 * - `answers` gives the `[status, headers, body]` with which the proxy answers by itself, if it does;
 * - `holdsBack` says whether a reply is kept until its end;
 * - `loses` is also given `'request'` or `'reply'`, and says whether that is lost.
 * `strips` names headers that are taken out of replies.
 */
export function startProxy(port, { answers, holdsBack, loses, strips = [] } = {}) {
  const server = createHttpServer((incoming, outgoing) => {
    const [status, ownHeaders, body] = answers?.(incoming) || [];
    if (status) return outgoing.writeHead(status, ownHeaders).end(body);
    if (loses?.(incoming, 'request')) return outgoing.destroy();
    const { method, headers, url: path } = incoming;
    const passed = request({ host: '127.0.0.1', port, method, headers, path }, async (reply) => {
      reply.on('error', () => outgoing.destroy());
      if (loses?.(incoming, 'reply')) return outgoing.destroy();
      for (const name of strips) delete reply.headers[name];
      if (!holdsBack?.(incoming)) return reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      const chunks = await reply.toArray().catch(() => []);
      outgoing.writeHead(reply.statusCode, reply.headers).end(Buffer.concat(chunks));
    });
    incoming.pipe(passed.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => passed.destroy());
  });
  return listen(server.on('upgrade', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n')));
}

/** Records every byte that crosses the gateway, `up` to it and `down` from it, and a station's `updates`. */
export async function startRecorder(port, { delayMs } = {}) {
  const seen = { up: '', down: '', updates: [] };
  const record = (client) => {
    // What a client sends over a socket is masked, so it is recorded as the gateway reads it.
    let frames;
    const onData = (chunk, up) => {
      if (up && frames) return frames.write(Buffer.from(chunk));
      seen[up ? 'up' : 'down'] += chunk.toString('latin1');
      if (up || frames || !chunk.toString().startsWith('HTTP/1.1 101')) return;
      frames = new Receiver({ isServer: true }).on('message', (text) => {
        seen.up += text;
        if (`${text}`.startsWith('{')) seen.updates.push(JSON.parse(text));
      });
    };
    pipeTo(port, client, { delayMs, onData });
  };
  return Object.assign(seen, await listen(createServer(record)));
}

/** Puts TLS in front of a port, for 127.0.0.1 and gateway.test. `certificate` is the file to trust. */
export async function startTls(port) {
  const folder = scratch('tls');
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const subject = ['-subj', '/CN=gateway.test', '-addext', 'subjectAltName=DNS:gateway.test,IP:127.0.0.1'];
  const kind = [
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-addext',
    'basicConstraints=critical,CA:FALSE',
  ];
  const files = ['-nodes', '-keyout', key, '-out', certificate];
  execFileSync('openssl', ['req', '-x509', ...subject, ...kind, ...files], { stdio: 'pipe' });
  const identity = { key: readFileSync(key), cert: readFileSync(certificate) };
  const front = await listen(createTlsServer(identity, (client) => pipeTo(port, client)));
  return { ...front, url: `https://127.0.0.1:${front.port}`, certificate };
}
