// A throwaway workstation on which to run `slopdeck`. Its HOME has a space and a quote in it, as people's do.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox, startTui } from '../support/claude.mjs';
import { program, root, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { Workspace } from '../support/workspace.mjs';

/** What `npm start` tells `slopdeck serve`. */
export const PACKAGE = { SLOPDECK_PACKAGE_DIR: root, SLOPDECK_NODE: process.execPath };

/** What the guided install asks once it has a workspace. */
export const OPTIONS = [/questions and plans/, /cannot be undone/, /steer your sessions/];

/** `bin` is the `slopdeck` to run. The other options are `createSandbox`'s; with no `settings` there is no file. */
export function createWorkstation({ bin = program('slopdeck'), modelUrl = '', ...options } = {}) {
  const sandbox = createSandbox({ root: join(scratch('cli'), "Jo O'Neil"), modelUrl, ...options });
  const { home, cwd } = sandbox;
  const settingsFile = join(sandbox.configDir, 'settings.json');
  if (options.settings === undefined) rmSync(settingsFile);
  const [configFolder, dataFolder] = (
    process.platform === 'darwin' ? Array(2).fill('Library/Application Support') : ['.config', '.local/share']
  ).map((folder) => join(home, folder, 'slopdeck'));

  const station = {
    sandbox,
    home,
    cwd,
    settingsFile,
    dataFolder,
    configFile: join(configFolder, 'config.json'),
    /** The copy that hooks run. */
    copy: join(dataFolder, 'bin/slopdeck'),
    settings: (file = settingsFile) => JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')),
    /** The file of the plugin that carries the hooks, in Claude Code's config folder. */
    pluginFile: (folder = sandbox.configDir) => join(folder, 'skills/slopdeck-hooks/hooks/hooks.json'),
    plugin: (folder) => station.settings(station.pluginFile(folder)),
    config: () => JSON.parse(readFileSync(station.configFile, 'utf8')),
    workspace: () => new Workspace({ url: station.config().gateway, ...station.config() }),

    /** Starts `slopdeck`. `output` is both streams so far, and `ended` resolves to `{ code, stdout, output }`. */
    start(args, { env, input, ...rest } = {}) {
      const child = spawn(rest.bin ?? bin, args, { cwd: rest.cwd ?? cwd, env: { ...sandbox.env, ...env } });
      const running = { child, stdout: '', output: '' };
      child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (running.output += text));
      child.stdin.end(input);
      running.ended = once(child, 'close').then(([code]) => ({ code, stdout: running.stdout, output: running.output }));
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

    link: async () => (await station.ok(['qr', '--url'])).trim(),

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

/** Every file under a folder, with what changes when it is written. */
export function snapshot(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name))]);
  const files = entries.filter(([, stat]) => stat.isFile());
  return Object.fromEntries(files.map(([name, { size, mtimeMs, mode }]) => [name, { size, mtimeMs, mode }]));
}

/** The files under a folder that hold `text`. */
export const filesHolding = (folder, text) =>
  Object.keys(snapshot(folder)).filter((name) => readFileSync(join(folder, name)).includes(text));

/** Every hook in a settings object, with its `event` and `matcher`. */
export const hooksIn = ({ hooks = {} }) =>
  Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher, hooks }) => hooks.map((hook) => ({ event, matcher, ...hook }))),
  );

/** The live processes, as `{ pid, parent, command }`. */
export function processes() {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' }).trim();
  const fields = rows.split('\n').map((row) => row.trim().split(/\s+/));
  const live = fields.filter(([, , status]) => !status.startsWith('Z'));
  return live.map(([pid, parent, , ...command]) => ({ pid: +pid, parent: +parent, command: command.join(' ') }));
}

/** All that a process has started, and they in turn. */
export function descendants(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}
