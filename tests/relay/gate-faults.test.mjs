// Whatever is away, full or broken, a gated call does not run unasked. The real Claude Code tries to delete a folder.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { cardFor } from '../station/agent.mjs';
import { cableTo } from '../support/cable.mjs';
import { runHeadless } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash } from '../support/mock-model.mjs';
import { root, scratch } from '../support/paths.mjs';
import { payload } from '../support/payloads.mjs';
import { configure } from '../support/workstation.mjs';
import { DIALOG, gatedWorkstation } from './gated.mjs';

const NOT_APPROVED = /A person has not approved this call.*Do not try to reach the same end another way/;
const gateway = await startGateway();
after(gateway.stop);

async function connect(t, workspace) {
  const deck = await workspace.connect();
  t.after(deck.close);
  return deck;
}

describe('the folder survives', { concurrency: 2 }, () => {
  for (const attended of [false, true]) {
    test(`a Deny while the link has stalled before its receipt, ${attended ? 'attended' : 'under -p'}`, async (t) => {
      const workspace = await gateway.workspace();
      const [deck, cable] = await Promise.all([connect(t, workspace), cableTo(t, gateway.port)]);
      const station = await gatedWorkstation(t, workspace, ['--gate', attended ? 'Bash' : 'high'], { url: cable.url });
      const prompt = station.doom('precious', bash('rm -rf precious', { delayMs: 2500 }));
      const tui = attended && (await station.open());
      const run = attended ? tui.submit(prompt) : station.headless(prompt);
      await workspace.untilState(({ running }) => running === 1);
      cable.cut('down');
      const card = await cardFor(deck, station, 'rm -rf precious');
      await workspace.answer(card.id, station.sealer.answer(card, { action: 'deny' }));
      await run;
      if (attended) {
        await tui.waitFor(DIALOG);
        cable.mend();
        await tui.waitFor(/after-precious/);
      }
      assert.ok(station.has('precious'));
      assert.match(station.told(), attended ? /denied this from slopdeck/ : NOT_APPROVED);
    });
  }

  for (const mode of [[], ['--direct']]) {
    test(`no deck, a pause, 32 cards and no gateway ${mode}`, async (t) => {
      const workspace = await gateway.workspace();
      const cable = await cableTo(t, gateway.port);
      const station = await gatedWorkstation(t, workspace, ['--gate', 'high', ...mode], { url: cable.url });
      const tui = await station.open();
      const survives = async (folder) => {
        await station.refusesUnattended(`${folder}-p`, NOT_APPROVED);
        await station.asksIn(tui, folder, /high risk/);
      };
      await survives('asleep');
      await connect(t, workspace);
      await workspace.pause(true);
      await survives('paused');
      await workspace.pause(false);
      const other = () => workspace.hold(payload('PermissionRequest.Bash', { session_id: 'other' }));
      const held = await Promise.all(Array.from({ length: 32 }, other));
      t.after(() => held.map((hook) => hook.hangUp()));
      await survives('full');
      cable.unplug();
      await survives('offline');
    });
  }

  test('a tool that is gated by name, with no deck', async (t) => {
    const station = await gatedWorkstation(t, await gateway.workspace(), ['--gate', 'mcp__db__*']);
    const db = { command: process.execPath, args: [join(root, 'tests/deck/mcp-server.mjs')] };
    const args = ['--mcp-config', JSON.stringify({ mcpServers: { db } })];
    const call = { tool: 'mcp__db__plain', input: {} };
    await station.refusesUnattended('named-p', /every call of this tool.*has not approved/, call, args);
    await station.asksIn(await station.open('manual', args), 'named', /every call of this tool/, call);
  });

  test('a typo in rules.txt, which is told in the session if it is in a gate line', async (t) => {
    const station = await gatedWorkstation(t, await gateway.workspace());
    const rules = join(station.dataFolder, 'rules.txt');
    const tui = await station.open();
    writeFileSync(join(station.cwd, 'Makefile'), 'ship:\n\tmv $(WHAT) $(WHAT).shipped\n');
    const ship = (folder) => bash(`make ship WHAT=${folder}`);
    writeFileSync(rules, 'gate make ship\nalow ls\n');
    await station.refusesUnattended('typo-p', /your rule on line 1/, ship('typo-p'));
    await station.asksIn(tui, 'typo', /your rule on line 1/, ship('typo'));

    writeFileSync(rules, "allow ls\ngate make 'ship\n");
    await tui.submit(station.doom('routine', bash('ls')));
    await tui.waitFor(/cannot read one of your gate rules.*rules\.txt, line 2[\s\S]*after-routine/);
    await station.refusesUnattended('quote', /your rule on line 2/, ship('quote'));

    rmSync(rules);
    mkdirSync(rules);
    await station.refusesUnattended('unread', /until it can read your rules/, ship('unread'));
  });

  for (const oneFolder of [false, true]) {
    test(`a broken install, in ${oneFolder ? 'one folder' : 'the usual folders'}`, async (t) => {
      const station = await gatedWorkstation(t, await gateway.workspace(), undefined, { oneFolder });
      const { configFile, dataFolder, relay: copy } = station;
      const folders = [...new Set([dirname(configFile), dataFolder])];
      const kept = folders.map((folder) => [folder, scratch('kept')]);
      for (const [folder, spare] of kept) cpSync(folder, spare, { recursive: true });
      const remove = (path) => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
      // A running program cannot be written to, so a damaged one takes its place.
      const truncate = (length) => {
        const bytes = readFileSync(copy);
        rmSync(copy);
        writeFileSync(copy, bytes, { mode: 0o755 });
        truncateSync(copy, length);
      };
      const breakages = {
        'no-data': () => remove(dataFolder),
        ...(!oneFolder && {
          'no-config': () => remove(configFile),
          'no-config-folder': () => remove(dirname(configFile)),
          'no-keys': () => remove(station.keysFile),
          'bad-config': () => writeFileSync(configFile, '{'),
          // This is how a `noexec` mount looks to the hook.
          noexec: () => chmodSync(copy, 0o644),
          truncated: () => truncate(100_000),
          empty: () => truncate(0),
        }),
      };
      const tui = await station.open();
      for (const [name, breakIt] of Object.entries(breakages)) {
        breakIt();
        await station.refusesUnattended(`${name}-p`, /slopdeck repair/);
        await station.asksIn(tui, name, /slopdeck repair/);
        for (const [folder, spare] of kept) {
          remove(folder);
          cpSync(spare, folder, { recursive: true });
        }
      }
    });
  }

  test('a payload that cannot be read', async (t) => {
    const station = await gatedWorkstation(t, await gateway.workspace());
    const huge = (folder) => ({
      tool: 'Bash',
      input: { command: `rm -rf ${folder}`, description: 'x'.repeat(9 << 20) },
    });
    await station.headless(station.doom('huge', huge('huge')));
    assert.ok(station.has('huge'));
  });
});

test('after an uninstall, and on a machine that never had slopdeck, the hooks are silent', async (t) => {
  const station = await gatedWorkstation(t, await gateway.workspace(), undefined, { oneFolder: false });
  const hooks = JSON.stringify(station.plugin());
  const tui = await station.open();
  await station.ok(['uninstall']);
  await tui.submit(station.doom('removed'));
  await tui.waitFor(/after-removed/);
  assert.ok(!station.has('removed'));
  assert.doesNotMatch(tui.screen(), /slopdeck|hook error/i);

  const elsewhere = hooks.replaceAll('/.config/', '/absent/').replaceAll('/.local/', '/absent/');
  await runHeadless(station, station.doom('shared'), { args: ['--settings', elsewhere] });
  assert.ok(!station.has('shared'));
});

describe("the gate's hook", { concurrency: true }, () => {
  const HIGH = ['--hold', '--gate', '--high-risk'];
  const RISKY = 'rm -rf ~/precious';
  const UNATTENDED = { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' };
  const call = (command, changes) => payload('PreToolUse.Bash', { tool_input: { command }, ...changes });

  test('asks at once, with no station, whichever release wrote its entry', async () => {
    const station = configure(gateway.url);
    for (const flags of [HIGH, ['--hold', '--gate'], ['--hold', '--high-risk'], ['--hold']]) {
      assert.equal((await station.hook(call(RISKY), flags)).permissionDecision, 'ask');
    }
    assert.deepEqual([await station.hook(call('ls'), HIGH), station.stations()], [null, []]);
  });

  test('waits for a deck that is reloading', async (t) => {
    const workspace = await gateway.workspace();
    const station = configure(gateway.url, workspace);
    (await workspace.connect()).close();
    await workspace.untilState(({ decks }) => decks === 0);
    const held = station.hook(call(RISKY), HIGH, UNATTENDED);
    await workspace.untilState(({ cards }) => cards.length === 1);
    const card = await cardFor(await connect(t, workspace), station, RISKY);
    await workspace.answer(card.id, station.sealer.answer(card));
    assert.equal((await held).permissionDecision, 'allow');
  });

  test('refuses when its station is killed', async (t) => {
    const workspace = await gateway.workspace();
    const station = configure(gateway.url, workspace);
    const deck = await connect(t, workspace);
    const held = station.hook(call(RISKY), HIGH, UNATTENDED);
    await cardFor(deck, station, RISKY);
    await station.kill();
    assert.equal((await held).permissionDecision, 'deny');
  });

  test('asks or refuses if the payload is too large, too odd or cut short', async () => {
    const station = configure(gateway.url);
    const huge = payload('PreToolUse.Write', { tool_input: { file_path: 'notes', content: 'x'.repeat(9 << 20) } });
    const wide = call('', { tool_input: Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [at, 0])) });
    for (const odd of [huge, wide, call('', { tool_input: 'rm -rf ~' }), JSON.stringify(call('ls')).slice(0, -9), '']) {
      const asked = await station.hook(odd, HIGH);
      assert.match(`${asked.permissionDecision} ${asked.permissionDecisionReason}`, /^ask .*slopdeck repair/);
      assert.equal((await station.hook(odd, HIGH, UNATTENDED)).permissionDecision, 'deny');
    }
    assert.equal((await station.hook(huge, ['--hold'])).permissionDecision, 'ask');
    assert.equal(await station.hook({ ...huge, hook_event_name: 'PermissionRequest' }, ['--hold']), null);
  });

  test("goes by an MCP call's name and arguments, and by the person's rules but not the project's", async () => {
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
    assert.deepEqual(await grades(), [true, false, true]);
    assert.match((await station.status()).checks.find(({ name }) => name === 'rules').detail, /rules\.txt, line 3/);
  });
});
