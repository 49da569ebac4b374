// Every deck goes to the terminal of a real Claude Code, which works in a worktree on a second workstation.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, describe, test } from 'node:test';
import { useDesk } from '../deck/desk.mjs';
import { openDeck } from '../deck/page.mjs';
import { shown } from '../glance/phone.mjs';
import { startHost } from '../keypad/host.mjs';
import { startTui } from '../support/claude.mjs';
import { openConsole } from '../support/console.mjs';
import { servers, startX11 } from '../support/display.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation, install } from '../support/workstation.mjs';

const NAME = 'ledger · worktree-otter';

describe('going to a real session', () => {
  const desk = useDesk();
  let model;
  let workspace;
  let here;
  let there;
  let group;
  let tui;
  let deck;
  const run = (command, ...args) =>
    execFileSync(command, args, { cwd: there.cwd, env: there.env, encoding: 'utf8' }).trim();
  const inFront = () => run('sh', '-c', 'xdotool getactivewindow getwindowname 2> /dev/null || true');
  const arrives = () => until(() => inFront() === 'claude', { describe: () => `claude, not ${inFront()}` });
  async function cover() {
    group.launch('xterm', ['-T', 'cover', '-e', 'sleep', '600']);
    await until(() => inFront() === 'cover');
  }

  before(async () => {
    model = await startMockModel({ ask: [{ tool: 'Bash', input: { command: 'touch asked' } }] });
    workspace = await desk.gateway.workspace();
    here = await install(workspace);
    there = createWorkstation({ oneFolder: true, modelUrl: model.url, project: 'ledger', settings: {} });
    const code = (await here.ok(['invite', '--code'])).trim();
    await there.ok(['install', '--yes', '--no-steering', '--join', code]);
    run('git', 'init', '--quiet', '--initial-branch=main');
    run('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '-m', 'First');
    group = servers(there.env);
    await startX11(group, there.env);
    deck = await openDeck(desk.browser, here.link);
    tui = await startTui(there, { args: ['--worktree', 'otter', '--permission-mode', 'manual'], knowsTmux: true });
    await tui.submit('hello');
  });
  after(() => {
    tui?.close();
    group?.stop();
    return model?.close();
  });

  test('the phone names its repository, and says where it is while no terminal shows it', async () => {
    await deck.waitForState('done');
    assert.equal(await shown(deck), NAME);
    await deck.tap('Go to terminal');
    await deck.waitForText(`${NAME} is in tmux 0:0, not attached.`);
    assert.doesNotMatch(JSON.stringify(await workspace.state()), /tmux|ledger/);
  });

  test('the phone, the command, the console and the keypad each bring it to the front', async (t) => {
    group.launch('xterm', ['-T', 'claude', '-e', 'tmux', '-S', tui.socket, 'attach']);
    await Promise.all([arrives(), until(() => run('tmux', '-S', tui.socket, 'list-clients'))]);
    await tui.submit('play:ask');
    await deck.card('touch asked');
    const terminal = await openConsole(t, here);
    const keypad = await startHost({ env: here.env, keys: { status: {}, approve: {}, go: {} } });
    t.after(() => keypad.close());
    const ways = [
      () => deck.tap('More').then(() => deck.tap('Go to terminal')),
      async () => assert.equal(await here.ok(['go']), `Went to ${NAME}.\n`),
      async () => assert.equal(await here.ok(['go', 'otter']), `Went to ${NAME}.\n`),
      () => terminal.pressUntil(['g'], /Went to ledger/),
      () => keypad.shows('go', /ledger/).then(async () => assert.equal(await keypad.verdict('go'), 'showOk')),
    ];
    for (const go of ways) {
      await cover();
      await go();
      await arrives();
    }
    assert.equal((await workspace.state()).cards.length, 1, 'going there decides nothing');
  });

  test('Ask in terminal goes there too', async () => {
    await cover();
    await deck.ask();
    await arrives();
    await tui.waitFor(/Do you want to proceed/);
  });
});
