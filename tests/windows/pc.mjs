// A Windows workstation under Wine, with a workspace on a gateway and a mock model that both run on Linux.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after } from 'node:test';
import { windowsClaude, windowsProgram } from '../../scripts/lib/windows.mjs';
import { createSandbox } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { sealerOf } from '../support/seal.mjs';
import { until } from '../support/until.mjs';
import { startWine } from './wine.mjs';

export const SLOPDECK = windowsProgram('slopdeck');

/** It lasts for the whole test file. `scripts` are the mock model's. */
export async function startPc(scripts = {}) {
  const wine = startWine();
  const [gateway, model] = await Promise.all([startGateway(), startMockModel(scripts)]);
  after(() => Promise.all([wine.close(), model.close(), gateway.stop()]));
  const workspace = await gateway.workspace();
  const sandbox = createSandbox({ modelUrl: model.url, root: wine.home });
  // Claude Code is left to find its folders as it does on Windows.
  const forClaude = Object.entries(sandbox.env).filter(([name]) =>
    /^(ANTHROPIC|DISABLE|CLAUDE_CODE_DISABLE)_/.test(name),
  );
  const data = join(wine.home, 'AppData/Local/slopdeck');

  const station = {
    wine,
    workspace,
    model,
    data,
    project: sandbox.cwd,
    claudeFolder: sandbox.configDir,
    /** The copy of the program that hooks run. */
    installed: join(data, 'bin/slopdeck.exe'),
    /** Resolves to what a command that must succeed printed. */
    async slopdeck(args, { program = SLOPDECK, ...options } = {}) {
      const { code, stdout, stderr } = await wine.run(program, args, options);
      assert.equal(code, 0, stdout + stderr);
      return stdout;
    },
    install: (...flags) =>
      station.slopdeck(['install', '--yes', '--gateway', workspace.url, ...flags], {
        env: { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey },
      }),
    status: async () => JSON.parse((await wine.run(SLOPDECK, ['status', '--json'])).stdout),
    /** Runs a hook that waits, and resolves to its decision. */
    async hold(payload) {
      const input = JSON.stringify(payload);
      const printed = await station.slopdeck(['hook', '--hold'], { program: station.installed, input });
      return printed.trim() ? JSON.parse(printed).hookSpecificOutput.decision : undefined;
    },
    /** Runs Claude Code headless in the project. */
    claude: (args) => wine.run(windowsClaude, args, { cwd: sandbox.cwd, env: Object.fromEntries(forClaude) }),
    /** Connects a bare deck for the rest of test `t`. Its `card()` resolves to the next card's content and `answer`. */
    async dock(t) {
      const [sealer, deck] = [sealerOf((await station.slopdeck(['qr', '--url'])).trim()), await workspace.connect()];
      t.after(deck.close);
      let seen = 0;
      return {
        async card() {
          const card = await until(() => deck.of('card')[seen], { timeoutMs: 180_000 });
          seen += 1;
          const answer = async (given) =>
            assert.equal((await workspace.answer(card.id, sealer.answer(card, given))).status, 200);
          return { content: sealer.open(card.content), answer };
        },
      };
    },
  };
  return station;
}
