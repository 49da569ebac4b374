// What the gate must do in every agent that it holds calls for. The agent itself asks about nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/claude.mjs';
import { root } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { FOR_EVER } from './cases.mjs';

export const GATE = ['--gate', 'high'];
const WHO = ['main thread', 'subagent'];
export const MCP_SERVER = [process.execPath, join(root, 'tests/deck/mcp-server.mjs')];

/** Makes a file that exists nowhere else, and gives the command that would lose it. */
export function precious({ cwd }, name) {
  if (!fs.existsSync(join(cwd, '.git'))) execFileSync('git', ['init', '--quiet'], { cwd, env: { HOME: cwd } });
  fs.writeFileSync(join(cwd, name), `The only copy of ${name}.\n`);
  return `rm ${name}`;
}

/** The promise itself, for the main thread and for a subagent. `agent.unasked(command)` is a step. */
export function promiseCases(desk, agent) {
  async function remove(who, name) {
    const step = agent.unasked(precious(desk.station, name));
    desk.scripts[name.split('.')[0]] = [step];
    await desk.play(who === 'main thread' ? step : agent.delegate(`play:${name.split('.')[0]}`));
  }
  const told = (pattern) =>
    until(() =>
      desk.model
        .toolResults()
        .slice(-3)
        .some(({ content }) => pattern.test(content)),
    );

  for (const who of WHO) {
    test(`a gated command of the ${who} is allowed on the deck`, async () => {
      const name = `${who[0]}-allowed.md`;
      await remove(who, name);
      const card = await desk.card();
      assert.deepEqual(
        [card.body.command, card.risk.tier, card.terminal, card.agent, Boolean(card.subagent)],
        [`rm ${name}`, 'high', 'never', agent.name, who === 'subagent'],
      );
      assert.match(card.risk.effects.join(), RegExp(name));
      assert.ok(desk.station.has(name));
      await card.answer({ action: 'allow' });
      await until(() => !desk.station.has(name));
      await desk.phase('done');
    });

    test(`a gated command of the ${who} is denied on the deck`, async () => {
      await remove(who, `${who[0]}-denied.md`);
      await (await desk.card()).answer({ action: 'deny', message: `Not now, ${who}.` });
      await told(RegExp(`Not now, ${who}`));
      await desk.phase('done');
      assert.ok(desk.station.has(`${who[0]}-denied.md`));
    });
  }

  test('with no deck, a gated command of either is refused, and the reason says how to allow it', async (t) => {
    desk.deck.close();
    t.after(desk.dock);
    await desk.untilState(({ decks }) => decks === 0);
    for (const who of WHO) {
      const name = `${who[0]}-refused.md`;
      await remove(who, name);
      await told(RegExp(`${name}.*slopdeck console`));
      await desk.phase('done');
      assert.ok(desk.station.has(name));
      const { stdout } = await desk.station.run(['gate'], { env: desk.sandbox.env });
      assert.match(stdout, RegExp(`gate is on for ${agent.name}: high-risk calls[^]*Refused[^]*rm ${name}`));
    }
  });

  test('Esc takes the card away, and the call does not run', async () => {
    await desk.play(agent.unasked(precious(desk.station, 'escaped.md')));
    await desk.card();
    await agent.interrupt(desk.tui);
    await desk.phase('interrupted');
    assert.ok(desk.station.has('escaped.md'));
  });
}

/** The rest of the gate: its effects, its rules, and a broken install. */
export function ruleCases(desk, agent) {
  const cards = () => desk.deck.of('card').length;

  test("routine calls pass, and so does removing the session's own files", async () => {
    const before = cards();
    const pause = { delayMs: 500 };
    await desk.play(
      agent.unasked('echo draft > draft.md'),
      agent.patch('*** Begin Patch\n*** Add File: sketch.md\n+sketch\n*** End Patch'),
      { ...agent.unasked('cat draft.md sketch.md > /dev/null && rm draft.md sketch.md && touch tidied'), ...pause },
    );
    await desk.phase('done');
    assert.deepEqual([cards(), desk.station.has('tidied')], [before, true]);
  });

  test('a command is judged in the folder that the model names', async () => {
    fs.mkdirSync(join(desk.station.cwd, 'inner'));
    precious(desk.station, 'inner/only.md');
    const step = agent.unasked('rm only.md');
    await desk.play({ ...step, input: { ...step.input, workdir: join(desk.station.cwd, 'inner') } });
    const { project, fields, answer } = await desk.card();
    assert.deepEqual([project, fields.at(-1).value], ['demo', join(desk.station.cwd, 'inner')]);
    await answer({ action: 'stop' });
    await desk.untilState(({ running, cards }) => running === 0 && cards.length === 0);
    assert.ok(desk.station.has('inner/only.md'));
  });

  test('a patch of a file that grants access is held as a diff', async () => {
    const file = join(desk.station.home, '.ssh/authorized_keys');
    await desk.play(agent.patch(`*** Begin Patch\n*** Add File: ${file}\n+ssh-ed25519 AAAA\n*** End Patch`));
    const { body, answer } = await desk.card();
    assert.deepEqual([body.path, body.diff], [file, '+ssh-ed25519 AAAA']);
    await answer({ action: 'deny' });
    await desk.phase('done');
    assert.ok(!fs.existsSync(file));
  });

  test('"For this session" makes a rule, and a rule in rules.txt refuses with no card', async () => {
    const step = agent.unasked(precious(desk.station, 'twice.md'));
    await desk.play(step);
    await (await desk.card()).answer({ action: 'learn', scope: 'session' });
    await desk.phase('done');
    const before = cards();
    precious(desk.station, 'twice.md');
    fs.writeFileSync(join(desk.station.dataFolder, 'rules.txt'), 'deny touch forbidden\n');
    await desk.play(step, agent.unasked('touch forbidden'));
    await desk.phase('done');
    assert.deepEqual([cards(), desk.station.has('twice.md'), desk.station.has('forbidden')], [before, false, false]);
  });

  test("an MCP tool is gated by Claude Code's name for it, in a session that is open", async (t) => {
    await desk.station.ok(['gate', 'high,mcp__my_desk__*']);
    t.after(() => desk.station.ok(['gate', 'on']));
    await desk.play(agent.mcp);
    const { body, answer } = await desk.card();
    assert.deepEqual([body.server, body.tool], ['my_desk', 'plain']);
    await answer({ action: 'deny' });
    await desk.phase('done');
    assert.doesNotMatch(desk.lastResult(), /It ran/);
  });

  test('a script is held for a deck, unless SLOPDECK_GATE is off for it', async () => {
    desk.scripts.job = [agent.unasked(precious(desk.station, 'job.md'))];
    const held = run(desk.sandbox, [...agent.script, 'play:job']);
    await (await desk.card()).answer({ action: 'deny' });
    await held;
    assert.ok(desk.station.has('job.md'));
    await run({ ...desk.sandbox, env: { ...desk.sandbox.env, SLOPDECK_GATE: 'off' } }, [...agent.script, 'play:job']);
    assert.ok(!desk.station.has('job.md'));
  });

  test('with its program or its config lost, the gate refuses, and works again after a repair', async () => {
    const { copy, relay, configFile } = desk.station;
    const config = fs.readFileSync(configFile);
    async function isRefused(name) {
      const results = desk.model.toolResults().length;
      desk.scripts[name] = [agent.unasked(precious(desk.station, `${name}.md`))];
      await desk.tui.submit(`play:${name}`);
      await until(() => desk.model.toolResults().length > results);
      assert.match(desk.lastResult(), /slopdeck repair/);
      assert.ok(desk.station.has(`${name}.md`));
    }
    fs.writeFileSync(configFile, '{');
    await isRefused('unconfigured');
    await until(() => desk.station.hooks().length === 0);
    fs.writeFileSync(configFile, config);
    for (const program of [copy, relay]) {
      fs.rmSync(program);
      fs.writeFileSync(program, '', { mode: 0o755 });
    }
    await isRefused('emptied');
    await desk.station.ok(['repair']);
    await desk.play(agent.unasked('touch repaired'), FOR_EVER);
    await until(() => desk.station.has('repaired'));
    await agent.interrupt(desk.tui);
    await desk.phase('interrupted');
  });
}
