// A workstation on which sessions are opened in whatever terminal a test starts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { write } from '../support/claude.mjs';
import { servers } from '../support/display.mjs';
import { startGateway } from '../support/gateway.mjs';
import { scratch } from '../support/paths.mjs';
import { payload } from '../support/payloads.mjs';
import { install } from '../support/workstation.mjs';

/** Tells of one prompt as Claude Code's hook would, and then stays. */
const AGENT = 'cd "$1" && CLAUDE_PID=$$ CLAUDE_PROJECT_DIR=$1 "$2" hook < prompt.json && exec sleep 600';

/** Call it in a suite. `prepare(group, env)` starts a desktop, and adds its variables to `env`. */
export function useOffice(prepare) {
  const office = {
    /** The command line of a session in a project of this name. */
    agent(name) {
      const folder = join(office.station.home, 'projects', name);
      mkdirSync(folder, { recursive: true });
      write(join(folder, 'prompt.json'), payload('UserPromptSubmit', { session_id: `id-${name}`, cwd: folder }));
      return ['sh', '-c', AGENT, 'agent', folder, office.station.copy];
    },

    /** Waits until these sessions are on the deck. */
    opened: (...names) =>
      office.workspace.untilState(({ sessions }) =>
        names.every((name) => sessions.some(({ session }) => session === `id-${name}`)),
      ),

    /** Runs a command on the desktop, and gives what it printed. */
    run: (command, ...args) => execFileSync(command, args, { env: office.env, encoding: 'utf8', stdio: 'pipe' }).trim(),

    /** A tmux server that lasts for the test `t`. `line` is the start of its command line. */
    tmux(t) {
      const line = ['tmux', '-f', '/dev/null', '-S', join(scratch('tmux'), 'socket')];
      const tmux = (...args) => office.run(...line, ...args);
      t.after(() => tmux('kill-server'));
      return Object.assign(tmux, { line });
    },

    async goes(name) {
      assert.equal(await office.station.ok(['go', name]), `Went to ${name}.\n`);
    },

    async findsOnly(name, whereabouts) {
      const { code, output } = await office.station.run(['go', name]);
      assert.deepEqual([output, code], [`slopdeck: ${name} is ${whereabouts}.\n`, 1]);
    },
  };
  before(async () => {
    office.gateway = await startGateway();
    office.workspace = await office.gateway.workspace();
    office.station = await install(office.workspace);
    office.env = { ...office.station.env, XDG_RUNTIME_DIR: scratch('run') };
    office.group = servers(office.env);
    await prepare?.(office.group, office.env);
  });
  after(() => {
    office.group?.stop();
    return office.gateway.stop();
  });
  return office;
}
