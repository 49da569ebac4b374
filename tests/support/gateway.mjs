// The real gateway: `wrangler dev` on loopback, over a private copy of the build and a throwaway HOME.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, scratch } from './paths.mjs';
import { freePort } from './ports.mjs';
import { until } from './until.mjs';
import { request, Workspace } from './workspace.mjs';

export const MINT_TOKEN = 'mint-token-for-tests-only';

/**
 * Starts a gateway. `vars` are SLOPDECK_* variables without the prefix; MINT_TOKEN is set unless given as ''.
 * `env` is a wrangler environment.
 */
export async function startGateway({ vars = {}, env } = {}) {
  const folder = scratch('gateway');
  for (const path of ['wrangler.toml', 'migrations', 'dist/worker']) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  // wrangler runs the build script, and this copy is built already.
  mkdirSync(join(folder, 'scripts'));
  writeFileSync(join(folder, 'scripts/build.mjs'), '');
  const deckDir = join(folder, 'dist/deck');
  mkdirSync(deckDir);
  if (existsSync(join(root, 'dist/deck'))) cpSync(join(root, 'dist/deck'), deckDir, { recursive: true });

  const port = await freePort();
  let child;
  const signal = (name) => {
    try {
      process.kill(-child.pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  };
  process.on('exit', () => signal('SIGKILL'));

  const gateway = {
    url: `http://127.0.0.1:${port}`,
    port,
    /** The served copy of the deck. */
    deckDir,
    /** D1 and the objects' storage. */
    stateDir: join(folder, 'state'),
    /** wrangler's log files are under here. */
    home: join(folder, 'home'),
    /** All that wrangler has printed. */
    output: '',

    /** Starts it again, on the same port and state, with `changes` to its variables. */
    async start(changes = {}) {
      const all = Object.entries({ MINT_TOKEN, ...Object.assign(vars, changes) });
      writeFileSync(join(folder, '.dev.vars'), all.map(([name, value]) => `SLOPDECK_${name}="${value}"\n`).join(''));
      const wrangler = join(root, 'node_modules/wrangler/wrangler-dist/cli.js');
      const args = ['dev', '--ip', '127.0.0.1', '--port', `${port}`, '--inspector-port', '0', '--env', env ?? ''];
      child = spawn(process.execPath, [wrangler, ...args, '--persist-to', gateway.stateDir], {
        cwd: folder,
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
        env: {
          PATH: process.env.PATH,
          HOME: gateway.home,
          TMPDIR: folder,
          WRANGLER_SEND_METRICS: 'false',
          WRANGLER_HIDE_BANNER: 'true',
          CLOUDFLARE_CF_FETCH_ENABLED: 'false',
          X_LOCAL_OBSERVABILITY: 'false',
          X_LOCAL_EXPLORER: 'false',
        },
      });
      const from = gateway.output.length;
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (gateway.output += text));
      await until(
        () => {
          if (child.exitCode !== null) throw new Error(`wrangler exited:\n${gateway.output}`);
          return gateway.output.includes('Ready on', from) && gateway.api('GET', '/api/health').catch(() => false);
        },
        { timeoutMs: 180_000, describe: () => `the gateway:\n${gateway.output}` },
      );
    },

    /** `kill -9` of wrangler and workerd. */
    async stop() {
      signal('SIGKILL');
      await until(() => gateway.processes().length === 0);
    },

    async restart(changes) {
      await gateway.stop();
      await gateway.start(changes);
    },

    /** Its running processes, as `{ pid, command }`. */
    processes() {
      const rows = execFileSync('ps', ['-A', '-o', 'pgid=,pid=,stat=,args='], { encoding: 'utf8' }).split('\n');
      return rows
        .map((row) => row.trim().split(/\s+/))
        .filter(([group, , status]) => Number(group) === child.pid && !status.startsWith('Z'))
        .map(([, pid, , ...command]) => ({ pid: Number(pid), command: command.join(' ') }));
    },

    /** Resolves to `{ status, headers, text, json }`. */
    api: (method, path, options) => request(gateway.url + path, { method, ...options }),

    /** Mints a workspace: with the mint token, or as a stranger if `open`. */
    async workspace({ open = false } = {}) {
      const { status, json, text } = await gateway.api('POST', '/api/mint/hosted', open ? {} : { key: MINT_TOKEN });
      if (status !== 201) throw new Error(`minting gave ${status}: ${text}`);
      return new Workspace({ url: gateway.url, ...json });
    },
  };
  await gateway.start();
  return gateway;
}
