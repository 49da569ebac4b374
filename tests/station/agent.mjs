// A stand-in for Claude Code that a test can drive step by step: a process, its status file and its hooks.
import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';

/** Opens session `id` on a workstation. It ends with the test `t`. */
export function openSession(t, station, id, { configDir = station.configDir, env = {} } = {}) {
  const child = spawn('sleep', ['3600'], { stdio: 'ignore' });
  t.after(() => child.kill('SIGKILL'));
  mkdirSync(join(configDir, 'sessions'), { recursive: true });
  const own = { CLAUDE_PID: `${child.pid}`, CLAUDE_CONFIG_DIR: configDir, ...env };
  let turns = 0;
  const session = {
    id,
    kill: () => child.kill('SIGKILL'),
    is(status, statusUpdatedAt = Date.now()) {
      const file = { sessionId: id, status, statusUpdatedAt };
      writeFileSync(join(configDir, 'sessions', `${child.pid}.json`), JSON.stringify(file));
    },
    hook: (name, changes = {}, flags = []) =>
      station.hook(payload(name, { session_id: id, prompt_id: `turn-${turns}`, ...changes }), flags, own),
    prompt() {
      turns += 1;
      session.is('busy');
      return session.hook('UserPromptSubmit');
    },
    async finish(event = 'Stop') {
      await session.hook(event);
      session.is('idle');
    },
    /** Asks permission for a command, and resolves to the decision. */
    ask: (command, name = 'PermissionRequest.Bash') => session.hook(name, { tool_input: { command } }, ['--hold']),
  };
  return session;
}

/** Resolves to the card for a command once a bare deck has it in its queue. */
export const cardFor = (deck, station, command) =>
  until(() =>
    deck
      .of('card')
      .find(
        ({ id, content }) =>
          deck.state.cards.some((card) => card.id === id) && station.sealer.open(content).body.command === command,
      ),
  );

/** Resolves to a session as the workspace shows it, once it is in `phase`. */
export async function inPhase(workspace, id, phase) {
  const find = ({ active, next }) => [active, next].find((shown) => shown?.session === id && shown.phase === phase);
  return find(await workspace.untilState(find));
}
