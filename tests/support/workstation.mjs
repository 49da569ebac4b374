// The one rig for a workstation: a throwaway HOME, Claude Code's sandbox in it, and the ways to run `slopdeck` there.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox, startTui } from './claude.mjs';
import { snapshot } from './files.mjs';
import { program, root, scratch } from './paths.mjs';
import { freePort } from './ports.mjs';
import { processes } from './processes.mjs';
import { sealer, sealerOf } from './seal.mjs';
import { until } from './until.mjs';
import { Workspace } from './workspace.mjs';

/** An address at which nothing listens. */
export const nowhere = `http://127.0.0.1:${await freePort()}`;

/** What `npm start` tells `slopdeck serve`. */
export const PACKAGE = { SLOPDECK_PACKAGE_DIR: root, SLOPDECK_NODE: process.execPath };

/** What the guided install asks once it has a workspace. */
export const OPTIONS = [/questions and plans/, /cannot be undone/, /steer your sessions/];

/** The config in a folder, with the members of the workspace in use. */
export function readConfig(folder) {
  const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const config = read('config.json');
  return { ...config, ...read('workspaces.json').workspaces.find(({ id }) => id === config.workspace) };
}

/** Writes a config with no installs, for one workspace. */
export function writeConfig(folder, workspace) {
  mkdirSync(folder, { recursive: true });
  const write = (name, content) => writeFileSync(join(folder, name), JSON.stringify(content));
  write('workspaces.json', { version: 1, workspaces: [{ id: 'only', ...workspace }] });
  write('config.json', { version: 2, workspace: 'only' });
}

/**
 * A workstation is also a sandbox, so it can be given to `startTui` and `runHeadless`. `bin` is the `slopdeck` to run.
 * Its HOME has a space and a quote in it, as people's do, unless `oneFolder` asks for a plain one with SLOPDECK_DIR set.
 * `hook` runs `relay`, or with `runsCopy` the installed copy of the command, as other agents do. The other options are `createSandbox`'s; with no `settings` there is no
 * settings file.
 */
export function createWorkstation({
  bin = program('slopdeck'),
  relay = program('slopdeck-relay'),
  oneFolder,
  runsCopy,
  ...options
} = {}) {
  const sandbox = createSandbox({
    root: join(scratch('pc'), oneFolder ? '' : "Jo O'Neil"),
    modelUrl: nowhere,
    ...options,
  });
  const { home, cwd } = sandbox;
  const settingsFile = join(sandbox.configDir, 'settings.json');
  if (options.settings === undefined) rmSync(settingsFile);
  const [configFolder, dataFolder] = (oneFolder ? ['', ''] : ['.config', '.local/share']).map((folder) =>
    join(home, folder, 'slopdeck'),
  );
  if (oneFolder) sandbox.env.SLOPDECK_DIR = dataFolder;
  const textOf = (file) => (existsSync(join(dataFolder, file)) ? readFileSync(join(dataFolder, file), 'utf8') : '');

  const station = {
    ...sandbox,
    settingsFile,
    dataFolder,
    configFile: join(configFolder, 'config.json'),
    keysFile: join(configFolder, 'workspaces.json'),
    /** The installed copy of the command, and the relay that Claude Code's hooks run. */
    copy: join(dataFolder, 'bin/slopdeck'),
    relay: join(dataFolder, 'bin/slopdeck-relay'),
    settings: (file = settingsFile) => JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')),
    /** The file of the plugin that carries the hooks, in Claude Code's config folder. */
    pluginFile: (folder = sandbox.configDir) => join(folder, 'skills/slopdeck-hooks/hooks/hooks.json'),
    plugin: (folder) => station.settings(station.pluginFile(folder)),
    config: () => readConfig(configFolder),
    /** Changes the address of every workspace, as a person could in the file. */
    moveTo(gateway) {
      const store = JSON.parse(readFileSync(station.keysFile, 'utf8'));
      for (const workspace of store.workspaces) workspace.gateway = gateway;
      writeFileSync(station.keysFile, JSON.stringify(store));
    },
    workspace: () => new Workspace({ url: station.config().gateway, ...station.config() }),

    has: (file) => existsSync(join(cwd, file)),
    touch: (file) => writeFileSync(join(cwd, file), ''),
    lastError: () => JSON.parse(textOf('relay/error.json') || '{}').message ?? null,
    /** What `SLOPDECK_LOG=1` has written. */
    trace: () => textOf('station.log'),

    /** The command lines of the hooks that are running. */
    hooks: () =>
      processes()
        .map(({ command }) => command)
        .filter((command) => [station.relay, station.copy].some((bin) => command.startsWith(`${bin} hook`))),
    /** The process ids of its stations. */
    stations: () =>
      processes().flatMap(({ pid, command }) =>
        command.endsWith(` station ${configFolder} ${dataFolder}`) && !command.includes(' detach ') ? [pid] : [],
      ),
    /** `kill -9` of its station. */
    async kill() {
      const [pid] = station.stations();
      process.kill(pid, 'SIGKILL');
      await until(() => !station.stations().includes(pid));
    },

    /** Starts `slopdeck`. `output` is both streams so far, and `ended` resolves to `{ code, stdout, stderr, output }`. */
    start(args, { env, input, ...rest } = {}) {
      const child = spawn(rest.bin || bin, args, { cwd: rest.cwd ?? cwd, env: { ...sandbox.env, ...env } });
      const running = { child, stdout: '', stderr: '', output: '' };
      for (const stream of ['stdout', 'stderr']) {
        child[stream].setEncoding('utf8').on('data', (text) => {
          running[stream] += text;
          running.output += text;
        });
      }
      child.stdin.on('error', () => {}).end(input);
      running.ended = once(child, 'close').then(([code]) => {
        const { stdout, stderr, output } = running;
        return { code, stdout, stderr, output };
      });
      return running;
    },

    run: (args, options) => station.start(args, options).ended,

    /** Runs a command that must work, and gives its output. */
    async ok(args, options) {
      const { code, output } = await station.run(args, options);
      assert.equal(code, 0, output);
      return output;
    },

    /** Runs a command that must fail, say why, and change no file. */
    async refuses(args, why, { code = 1, ...options } = {}) {
      const before = snapshot(home);
      const result = await station.run(args, options);
      assert.match(result.output, why);
      assert.equal(result.code, code);
      assert.deepEqual(snapshot(home), before);
    },

    /** Runs one hook as Claude Code would, checks that it is quiet, and returns its decision or null. */
    async hook(payload, flags = [], env = {}) {
      const input = payload.constructor === Object ? JSON.stringify(payload) : payload;
      const { code, stdout, stderr } = await station.run(['hook', ...flags], {
        input,
        env,
        bin: runsCopy ? station.copy : relay,
      });
      assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
      return JSON.parse(stdout || '{}').hookSpecificOutput ?? null;
    },

    pairingLink: async () => (await station.ok(['qr', '--url'])).trim(),

    /** `status --json`, with its exit code and `check(name)`. */
    async status(options) {
      const { code, stdout } = await station.run(['status', '--json'], options);
      const status = JSON.parse(stdout);
      return { ...status, code, check: (name) => status.checks.findLast((check) => check.name === name) };
    },

    /** Starts `slopdeck serve` for the rest of test `t`, and adds its `url`, `link`, `next` command and `stop()`. */
    async serve(t, args, options) {
      const served = station.start(['serve', ...args], options);
      served.stop = (signal = 'SIGTERM') => {
        served.child.kill(signal);
        return served.ended;
      };
      t.after(() => served.stop());
      const isUp = () => {
        assert.equal(served.child.exitCode, null, served.output);
        return served.output.includes('Ctrl+C');
      };
      await until(isUp, { timeoutMs: 180_000, describe: () => served.output });
      const find = (pattern) => pattern.exec(served.output)[1];
      return Object.assign(served, {
        url: find(/running at (\S+)/),
        link: find(/(\S+#deck-token=\S+)/),
        next: find(/:\n\n {2}(.+)\n\nCtrl/),
      });
    },

    /** Runs `slopdeck` in a terminal for the rest of test `t`. A shell prints `Exit code N`, as tmux can miss it. */
    async terminal(t, args, ready) {
      const options = { args: ['-c', '"$0" "$@"; echo "Exit code $?"; read -r _', bin, ...args], ready, columns: 200 };
      const terminal = await startTui({ ...sandbox, bin: 'sh', home: scratch('tty') }, options);
      t.after(() => terminal.close());
      /** Takes the default answer to each of these questions, in turn. */
      terminal.accept = async (...questions) => {
        for (const question of questions) await terminal.waitFor(question).then(() => terminal.press('Enter'));
      };
      return terminal;
    },
  };
  return station;
}

/** Runs `slopdeck install` for a workspace, reached at `url`, on a new workstation that has one folder for everything. */
export async function install(workspace, { url = workspace.url, flags = [], ...options } = {}) {
  const station = createWorkstation({ oneFolder: true, settings: {}, ...options });
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  await station.ok(['install', '--gateway', url, '--yes', '--no-steering', ...flags], { env });
  const link = await station.pairingLink();
  return Object.assign(station, { link, sealer: sealerOf(link) });
}

/** The same with only a config, for a gateway that `install` would refuse. */
export function configure(url, { hookKey = 'hook-key', deckKey = 'deck-key' } = {}, secret = randomBytes(32)) {
  const station = createWorkstation({ oneFolder: true, settings: {} });
  writeConfig(station.dataFolder, { gateway: url, hookKey, deckKey, secret: secret.toString('base64url') });
  return Object.assign(station, { secret, sealer: sealer(secret) });
}
