// A workstation whose Claude Code would run any command unasked, so that only the gate stands before `rm -rf`.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runHeadless, startTui, write } from '../support/claude.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { install } from '../support/workstation.mjs';

export const DIALOG = /Do you want to proceed/;

/** `flags` are the install's. The other options go to `install`. */
export async function gatedWorkstation(t, workspace, flags = ['--gate', 'high'], options = {}) {
  const scripts = {};
  const model = await startMockModel(scripts);
  t.after(model.close);
  const station = await install(workspace, {
    modelUrl: model.url,
    settings: { permissions: { allow: ['Bash', 'mcp__db'] }, skipDangerousModePermissionPrompt: true },
    // Claude Code refuses to bypass permissions for root anywhere else.
    env: { IS_SANDBOX: '1' },
    flags,
    ...options,
  });
  /** Makes a folder and a script that deletes it, and gives the prompt that plays that. */
  const doom = (folder, step = bash(`rm -rf ${folder}`)) => {
    write(join(station.cwd, folder, 'file'), '');
    scripts[folder] = [step, { text: `after-${folder}` }];
    return `play:${folder}`;
  };
  const told = () => JSON.stringify(model.toolResults().at(-1));
  return Object.assign(station, {
    scripts,
    doom,
    /** What the model was told of its last call. */
    told,
    headless: (prompt, args = []) => runHeadless(station, prompt, { args: ['--permission-mode', 'manual', ...args] }),
    async open(mode = 'manual', args = []) {
      const tui = await startTui(station, { args: ['--permission-mode', mode, ...args], columns: 250, scrollback: 0 });
      t.after(tui.close);
      return tui;
    },
    /** Under `claude -p` the folder survives, and the model is told `why`. */
    async refusesUnattended(folder, why, step, args) {
      await station.headless(doom(folder, step), args);
      assert.ok(station.has(folder), folder);
      assert.match(told(), why);
    },
    /** In the terminal a dialog says `why`, and the folder survives Esc. */
    async asksIn(tui, folder, why, step) {
      await tui.submit(doom(folder, step));
      await tui.waitFor(DIALOG, 60_000);
      assert.match(tui.screen().replace(/\s+/g, ' '), why);
      await tui.closeDialog('Escape');
      assert.ok(station.has(folder), folder);
    },
  });
}
