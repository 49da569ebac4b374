// The real gateway: workerd on loopback, over a private copy of the build and a throwaway HOME.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { root, scratch } from './paths.mjs';
import { freePort, isFree } from './ports.mjs';
import { workerd, wrangler } from './runtimes.mjs';
import { until } from './until.mjs';
import { request, Workspace } from './workspace.mjs';

export const MINT_TOKEN = 'mint-token-for-tests-only';

/**
 * Starts a gateway. `vars` are SLOPDECK_* variables without the prefix; MINT_TOKEN is set unless given as ''.
 * `env` is a wrangler environment. `runtime` is `workerd`, or `wrangler` for `wrangler dev`.
 * `prepare(folder)` may change the copy of the build before it starts.
 */
export async function startGateway({ vars = {}, env, runtime = 'workerd', prepare } = {}) {
  const folder = scratch('gateway');
  for (const path of ['wrangler.toml', 'migrations', 'dist/worker', 'dist/deck']) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  prepare?.(folder);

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
    deckDir: join(folder, 'dist/deck'),
    /** D1 and the objects' storage. */
    stateDir: join(folder, 'state'),
    /** The runtime's log files are under here. */
    home: join(folder, 'home'),
    /** All that the runtime has printed. */
    output: '',

    /** Starts it again, on the same port and state, with `changes` to its variables. */
    async start(changes = {}) {
      const all = Object.entries({ MINT_TOKEN, ...Object.assign(vars, changes) });
      const variables = Object.fromEntries(all.map(([name, value]) => [`SLOPDECK_${name}`, `${value}`]));
      const run = { workerd, wrangler }[runtime]({ folder, stateDir: gateway.stateDir, port, env, variables });
      child = spawn(run.command[0], run.command.slice(1), {
        cwd: folder,
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
        env: { PATH: process.env.PATH, HOME: gateway.home, TMPDIR: folder, ...run.env },
      });
      const from = gateway.output.length;
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (gateway.output += text));
      await until(
        () => {
          if (child.exitCode !== null) throw new Error(`${runtime} exited:\n${gateway.output}`);
          const isAnnounced = gateway.output.includes(run.readyText ?? '', from);
          return isAnnounced && gateway.api('GET', '/api/health').catch(() => false);
        },
        { timeoutMs: 180_000, describe: () => `the gateway:\n${gateway.output}` },
      );
    },

    /** `kill -9` of all its processes. */
    async stop() {
      signal('SIGKILL');
      // A killed process can keep its port for a moment after it has left the list.
      await until(async () => gateway.processes().length === 0 && (await isFree(port)));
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
