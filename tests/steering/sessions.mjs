// A workstation with the mod installed, and Claude Code sessions on it to steer.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTui } from '../support/claude.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation } from '../support/workstation.mjs';

const SCRIPTS = {
  slow: [{ text: 'Too late.', delayMs: 600_000 }],
  ask: [{ tool: 'Bash', input: { command: 'touch asked' } }],
  delegate: [{ tool: 'Agent', input: { description: 'Help', prompt: 'play:ask', subagent_type: 'general-purpose' } }],
  brief: [{ text: 'Done.', delayMs: 3000 }],
};

export async function startWorkstation({
  projects = ['demo'],
  home = scratch('steer'),
  mod = true,
  scripts = SCRIPTS,
  ...options
} = {}) {
  const model = await startMockModel(scripts);
  const sandboxes = projects.map((project) =>
    createWorkstation({ modelUrl: model.url, root: home, project, settings: {}, ...options }),
  );
  const [sandbox] = sandboxes;
  const statePath = join(sandbox.configDir, '.claude.json');
  const trusted = Object.fromEntries(sandboxes.map(({ cwd }) => [cwd, { hasTrustDialogAccepted: true }]));
  writeFileSync(statePath, JSON.stringify({ ...JSON.parse(readFileSync(statePath, 'utf8')), projects: trusted }));
  const open = [];

  const station = {
    sandbox,
    model,
    /** Runs `slopdeck`, and resolves to `{ code, out, err }`. */
    async run(args, options) {
      const { code, stdout, stderr } = await sandbox.run(args, { cwd: home, ...options });
      return { code, out: stdout.trimEnd(), err: stderr.trimEnd() };
    },
    /** Resolves to what a command that must succeed printed. */
    async ok(...args) {
      const { code, out, err } = await station.run(args);
      assert.equal(code, 0, err);
      return out;
    },
    /** Resolves to the message of a command that must fail. */
    async fails(...args) {
      const { code, out, err } = await station.run(args);
      assert.equal(code, 1, out);
      return err;
    },
    sessions: async () => JSON.parse(await station.ok('sessions', '--json')),
    /** Resolves to the project's session once it passes `check`. */
    session: (project, check = () => true) =>
      until(async () => (await station.sessions()).find((session) => session.project === project && check(session)), {
        everyMs: 200,
        describe: () => `${project} ${check} on:\n${open.map((tui) => tui.screen()).join('\n')}`,
      }),
    /** Resolves to the model request in which the user last said exactly `text`. */
    heard: (text) => until(() => model.requests.find((request) => lastSaid(request).includes(text))),
    /** Starts a project's session, and waits until it can be steered. */
    async open(project = projects[0], { steerable = true, args = [] } = {}) {
      // Each has a tmux server of its own, whose socket goes in `home`.
      const own = { ...sandboxes[projects.indexOf(project)], home: scratch('tmux') };
      const tui = await startTui(own, { args: ['--permission-mode', 'manual', ...args] });
      open.push(tui);
      if (steerable) await station.session(project);
      return tui;
    },
    close() {
      for (const tui of open) tui.close();
      model.close();
    },
  };
  if (mod) await station.ok('mod', 'install');
  return station;
}

/** The texts that the user sent since the model's last reply, in a request of the main conversation. */
export function lastSaid({ messages, tools = [] }) {
  const fresh = tools.length ? messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1) : [];
  const blocks = fresh.flatMap(({ content }) => (typeof content === 'string' ? [{ text: content }] : content));
  return blocks.map(({ text = '' }) => text.trim());
}

/** What the composer holds: the text between the last two rules on the screen. */
export const composer = (tui) => tui.screen().split(/^─+$/m).at(-2)?.replace('❯', '').trim();
