// What people put in front of a gateway: the real nginx, and stand-ins for tunnels and company proxies.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findNginx } from '../../scripts/lib/test-tools.mjs';
import { scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { startProxy } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';

/** nginx with nothing but `proxy_pass`, so it buffers replies, speaks HTTP/1.0 and drops the `Upgrade` header. */
export async function startNginx(port) {
  const [folder, own] = [scratch('nginx'), await freePort()];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary.join(' ')}
      server { listen 127.0.0.1:${own}; location / { proxy_pass http://127.0.0.1:${port}; } }
    }`,
  );
  const child = spawn(findNginx(), ['-p', folder, '-c', 'nginx.conf', '-e', 'errors.log'], { stdio: 'inherit' });
  const url = `http://127.0.0.1:${own}`;
  await until(() => fetch(`${url}/api/health`).catch(() => false));
  return { url, close: () => child.kill('SIGKILL') };
}

/** Each with the transport of the gateway behind it. */
export const PROXIES = [
  ['a quick tunnel', 'sse', (port) => startProxy(port, { holdsBack: ({ method }) => method === 'GET' })],
  ['a proxy that buffers every reply', 'sse', (port) => startProxy(port, { holdsBack: () => true })],
  ['a proxy that refuses WebSockets', 'socket', startProxy],
  ['nginx', 'sse', startNginx],
  ['nginx', 'socket', startNginx],
];
