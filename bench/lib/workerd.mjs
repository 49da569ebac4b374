// Runs a built Worker in plain workerd, with none of `wrangler dev`'s proxies between it and the benchmark.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { convertV4MiniflareOptions, Miniflare } from 'miniflare';
import { root } from '../../scripts/lib/run.mjs';
import { MINT_TOKEN } from '../../tests/support/gateway.mjs';
import { scratch } from '../../tests/support/paths.mjs';

const agent = new Agent({ keepAlive: true, noDelay: true });

/**
 * A POST with less overhead of its own than `fetch`.
 * @param {string} url
 * @param {string} key
 * @param {string | Buffer} body
 * @returns {Promise<string>}
 */
export function post(url, key, body) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method: 'POST', agent, headers: { authorization: `Bearer ${key}` } }, (response) => {
      let text = '';
      response.on('data', (chunk) => (text += chunk)).on('error', reject);
      response.on('end', () => ((response.statusCode ?? 0) < 300 ? resolve(text) : reject(new Error(text))));
    });
    sent.on('error', reject).end(body);
  });
}

function workerdPids() {
  const rows = execFileSync('ps', ['-A', '-o', 'ppid=,pid=,comm='], { encoding: 'utf8' }).split('\n');
  const ours = rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([parent, , name]) => Number(parent) === process.pid && name?.endsWith('workerd'));
  return ours.map(([, pid]) => pid);
}

/**
 * @param {string} build the folder in dist/
 * @param {{ vars?: Record<string, string>, metered?: boolean }} options `metered` wraps it in meter.js
 */
export async function startWorkerd(build, { vars = {}, metered = false } = {}) {
  const folder = join(root, 'dist', build);
  const script = (/** @type {string} */ name, /** @type {string} */ from = join(folder, name)) =>
    /** @type {const} */ ({ type: 'ESModule', path: join(folder, name), contents: readFileSync(from, 'utf8') });
  const meter = ['meter.js', 'instances.js'].map((name) => script(name, join(root, 'bench/lib', name)));
  const object = (/** @type {string} */ className) => ({ className, useSQLite: true });
  const others = workerdPids();
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modulesRoot: folder,
      modules: [
        ...(metered ? meter : []),
        script('index.js'),
        { type: 'CompiledWasm', path: join(folder, 'index_bg.wasm') },
      ],
      compatibilityDate: /compatibility_date = "(.+)"/.exec(readFileSync(join(root, 'wrangler.toml'), 'utf8'))?.[1],
      durableObjects: {
        WORKSPACES: object('WorkspaceObject'),
        ...(build === 'worker' && { MINT: object('MintObject') }),
      },
      d1Databases: ['DB'],
      bindings: Object.fromEntries(
        Object.entries({ MINT_TOKEN, ...vars }).map(([name, value]) => [`SLOPDECK_${name}`, value]),
      ),
      resourcePersistencePath: scratch('bench'),
      unsafeDirectSockets: [{ host: '127.0.0.1', port: 0 }],
      cf: false,
    }),
  );
  const url = (await miniflare.unsafeGetDirectURL()).origin;
  const pid = workerdPids().find((found) => !others.includes(found));
  return {
    url,
    stop: () => miniflare.dispose(),
    /** @returns {Promise<{ url: string, hookKey: string, deckKey: string }>} */
    async mint(key = MINT_TOKEN) {
      const keys =
        build === 'worker'
          ? JSON.parse(await post(`${url}/api/mint/hosted`, key, ''))
          : { hookKey: 'none', deckKey: 'none' };
      return { url, ...keys };
    },
    /** @returns {Promise<Record<string, number>>} the counts of meter.js, and `wasmBytes` */
    meter: async () => JSON.parse(await post(`${url}/meter`, '', '')),
    /** User and system time so far. Linux counts it in hundredths of a second. */
    cpuMs() {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ');
      return (Number(fields[13]) + Number(fields[14])) * 10;
    },
  };
}

/**
 * @param {number[]} samples
 * @param {number} share
 */
export function quantile(samples, share) {
  return [...samples].sort((a, b) => a - b)[Math.floor((samples.length - 1) * share)] ?? Number.NaN;
}
