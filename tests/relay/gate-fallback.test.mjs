// The gate on high risk does not vanish: what no deck can be asked about is asked in the terminal.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { cardFor, openSession } from '../station/agent.mjs';
import { runHeadless, startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';

const HIGH = ['--hold', '--high-risk'];
const RISKY = 'rm -rf ~/precious';
const call = (command, changes) => payload('PreToolUse.Bash', { tool_input: { command }, ...changes });

const scripts = {
  delegate: [
    { tool: 'Agent', input: { description: 'tidy', prompt: 'play:theirs', subagent_type: 'general-purpose' } },
  ],
};
for (const name of ['allowed', 'paused', 'theirs', 'headless'])
  scripts[name] = [bash(`rm -rf ${name}`), { text: `after-${name}` }];
const [gateway, model] = await Promise.all([startGateway(), startMockModel(scripts)]);
after(() => Promise.all([gateway.stop(), model.close()]));

async function desk(t, make = (workspace) => configure(gateway.url, workspace)) {
  const workspace = await gateway.workspace();
  const deck = await workspace.connect();
  t.after(deck.close);
  const station = await make(workspace);
  const answer = async (command, action) => {
    const card = await cardFor(deck, station, command);
    await workspace.answer(card.id, station.sealer.answer(card, { action }));
  };
  return { workspace, deck, station, answer };
}

const installed = (workspace) =>
  install(workspace, {
    modelUrl: model.url,
    files: Object.fromEntries(Object.keys(scripts).map((name) => [`${name}/file`, ''])),
    settings: { permissions: { allow: ['Bash'] }, skipDangerousModePermissionPrompt: true },
    // Claude Code refuses to bypass permissions for root anywhere else.
    env: { IS_SANDBOX: '1' },
    flags: ['--gate', 'high'],
  });

for (const mode of ['manual', 'auto', 'acceptEdits', 'bypassPermissions']) {
  test(`in ${mode} mode a deck decides, and paused, the terminal asks, also for a subagent`, async (t) => {
    const { workspace, station, answer } = await desk(t, installed);
    const tui = await startTui(station, { args: ['--permission-mode', mode] });
    t.after(tui.close);
    await tui.submit('play:allowed');
    await answer('rm -rf allowed', 'allow');
    await tui.waitFor(/after-allowed/);
    assert.ok(!station.has('allowed'));

    await workspace.pause(true);
    await tui.submit('play:paused');
    await tui.waitFor(/slopdeck grades this as high risk[\s\S]*Do you want to proceed/);
    assert.ok(station.has('paused'));
    await tui.pressUntil('Enter', () => !station.has('paused'));
    await tui.waitFor(/after-paused/);

    await tui.submit('play:delegate');
    if (mode === 'auto') {
      // The mock model has no safety check, so auto mode asks about starting the subagent.
      await tui.waitFor(/enter to stay in auto mode/);
      await tui.pressUntil('Enter', () => !/enter to stay/.test(tui.screen()));
      await tui.waitFor(/Launch a new agent/);
      // An Enter that closely follows Down can still take No, so Yes must have stood for a moment.
      const isYes = () => /❯ Yes/.test(tui.screen());
      await until(async () => {
        await tui.pressUntil('Down', isYes);
        await sleep(1500);
        return isYes();
      });
      await tui.pressUntil('Enter', () => !/Launch a new agent/.test(tui.screen()));
    }
    await tui.waitFor(/rm -rf theirs[\s\S]*Do you want to proceed/);
    await workspace.untilState(({ active }) => active.phase === 'waiting');
    assert.ok(station.has('theirs'));
  });
}

test('in an unattended run with no deck the call runs, as it always has', async () => {
  const station = await installed(await gateway.workspace());
  await runHeadless(station, 'play:headless');
  assert.ok(!station.has('headless'));
});

describe('a high-risk call', { concurrency: true }, () => {
  test('asks with no deck, where a routine one and a gate by name pass', async () => {
    const station = configure(gateway.url, await gateway.workspace());
    assert.equal((await station.hook(call(RISKY), HIGH)).permissionDecision, 'ask');
    assert.deepEqual([await station.hook(call('ls'), HIGH), await station.hook(call(RISKY), ['--hold'])], [null, null]);
  });

  test('asks when 32 cards are held', async (t) => {
    const { workspace, station } = await desk(t);
    const held = await Promise.all(
      Array.from({ length: 32 }, () => workspace.hold(payload('PermissionRequest.Bash', { session_id: 'other' }))),
    );
    t.after(() => held.map((hook) => hook.hangUp()));
    assert.equal((await station.hook(call(RISKY), HIGH)).permissionDecision, 'ask');
  });

  test('waits for a deck that is reloading, as does a call that is gated by name', async (t) => {
    const { workspace, deck, station } = await desk(t);
    await openSession(t, station, 's1').prompt();
    deck.close();
    await workspace.untilState(({ decks }) => decks === 0);
    const held = [station.hook(call(RISKY), HIGH), station.hook(call('ls', { tool_use_id: 'other' }), ['--hold'])];
    await workspace.untilState(({ cards }) => cards.length === 2);
    const reloaded = await workspace.connect();
    t.after(reloaded.close);
    for (const card of reloaded.of('card'))
      await workspace.answer(card.id, station.sealer.answer(card, { action: 'deny' }));
    assert.deepEqual(
      (await Promise.all(held)).map(({ permissionDecision }) => permissionDecision),
      ['deny', 'deny'],
    );
  });

  test('gets one card for two gates, and another for each call that repeats its id', async (t) => {
    const { workspace, deck, station, answer } = await desk(t);
    const env = { SLOPDECK_LOG: '1' };
    const both = [station.hook(call(RISKY), HIGH, env), station.hook(call(RISKY), ['--hold'], env)];
    const other = station.hook(call('rm -rf ~/other'), HIGH, env);
    await until(() => station.trace().match(/hook Gate/g)?.length === 3);
    await workspace.untilState(({ cards }) => cards.length === 2);
    await answer(RISKY, 'allow');
    await answer('rm -rf ~/other', 'deny');
    const again = (await Promise.all(both)) && station.hook(call(RISKY), HIGH);
    await until(() => deck.of('card').length === 3);
    await answer(RISKY, 'deny');
    const decisions = await Promise.all([...both, other, again]);
    assert.deepEqual(
      decisions.map(({ permissionDecision }) => permissionDecision),
      ['allow', 'allow', 'deny', 'deny'],
    );
  });

  test('asks if it is too large or too odd to be shown', async (t) => {
    const { station } = await desk(t);
    const huge = payload('PreToolUse.Write', { tool_input: { file_path: '/etc/hosts', content: 'x'.repeat(9 << 20) } });
    const wide = call('', { tool_input: Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [at, 0])) });
    for (const flags of [HIGH, ['--hold']]) {
      for (const odd of [huge, wide, call('', { tool_input: 'rm -rf ~' })]) {
        assert.equal((await station.hook(odd, flags)).permissionDecision, 'ask');
      }
    }
    assert.equal(await station.hook({ ...huge, hook_event_name: 'PermissionRequest' }, ['--hold']), null);
  });

  test("is known by an MCP call's name and arguments, and by the person's rules but not the project's", async () => {
    const station = configure(gateway.url, await gateway.workspace());
    const asks = async (hook) => (await station.hook(hook, HIGH))?.permissionDecision === 'ask';
    const mcp = (tool_name, tool_input) => asks(payload('PreToolUse.mcp', { tool_name, tool_input }));
    assert.deepEqual(
      [
        await mcp('mcp__postgres__query', { sql: 'DROP TABLE orders' }),
        await mcp('mcp__github__delete_repository', { name: 'shop' }),
        await mcp('mcp__postgres__query', { sql: 'SELECT 1' }),
      ],
      [true, true, false],
    );
    const commands = ['make docs', 'git reset --hard', `git reset --hard && ${RISKY}`];
    const grades = () => Promise.all(commands.map((command) => asks(call(command))));
    const rules = 'gate make docs\nallow git reset --hard\n';
    mkdirSync(join(station.cwd, '.slopdeck'));
    for (const file of ['rules.txt', '.slopdeck/rules.txt']) writeFileSync(join(station.cwd, file), rules);
    assert.deepEqual(await grades(), [false, true, true]);
    writeFileSync(join(station.dataFolder, 'rules.txt'), rules);
    assert.deepEqual(await grades(), [true, false, true]);
    writeFileSync(join(station.dataFolder, 'rules.txt'), `${rules}nonsense\n`);
    assert.deepEqual(await grades(), [false, true, true]);
    assert.match((await station.status()).checks.find(({ name }) => name === 'rules').detail, /rules\.txt, line 3/);
  });
});
