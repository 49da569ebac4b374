// What earlier releases wrote on a workstation, as recorded bytes, under today's program.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { cardFor } from '../station/agent.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { listen } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';

const recorded = (name) => readFileSync(join(import.meta.dirname, name));
const gateway = await startGateway();
after(gateway.stop);

test("the hook entries that it wrote work with today's program, and status asks to write them again", async (t) => {
  const model = await startMockModel({ both: [bash('touch plain'), bash('rm -rf ~/precious')] });
  const workspace = await gateway.workspace();
  const station = await install(workspace, { modelUrl: model.url, flags: ['--gate', 'high'] });
  rmSync(join(station.configDir, 'skills'), { recursive: true });
  writeFileSync(
    join(station.configDir, 'settings.json'),
    `${recorded('settings.json')}`.replaceAll('/FOLDER', station.dataFolder),
  );
  const [deck, tui] = await Promise.all([
    workspace.connect(),
    startTui(station, { args: ['--permission-mode', 'manual'] }),
  ]);
  t.after(() => Promise.all([deck.close(), tui.close(), model.close()]));
  const answer = async (command, action) => {
    const card = await cardFor(deck, station, command);
    await workspace.answer(card.id, station.sealer.answer(card, { action }));
  };
  await tui.submit('play:both');
  await answer('touch plain', 'allow');
  await until(() => station.has('plain'));
  await tui.waitFor(/slopdeck grades this as high risk/);
  await answer('rm -rf ~/precious', 'deny');
  await workspace.untilState(({ active }) => active.phase === 'done');
  assert.match((await station.status()).check('hooks').fix, /repair$/);
});

test('against a released gateway, install says to upgrade it and changes nothing', async (t) => {
  const asked = [];
  const old = await listen(
    createServer((request, response) => asked.push(request.url) && response.end(recorded('health.json'))),
  );
  t.after(old.close);
  const station = configure(old.url);
  for (const command of [
    ['install', '--yes', '--gateway', old.url],
    ['mod', 'install'],
  ]) {
    await station.refuses(command, /runs slopdeck 0\.1\.0, too old for .*upgrade the gateway/);
  }
  assert.deepEqual(new Set(asked), new Set(['/api/health']));
  assert.ok(!existsSync(join(station.dataFolder, 'bin')));
});
