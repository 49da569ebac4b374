// What earlier releases wrote on a workstation, as recorded bytes, under today's program.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join, relative } from 'node:path';
import { after, test } from 'node:test';
import { cardFor } from '../station/agent.mjs';
import { startTui } from '../support/claude.mjs';
import { filesHolding, snapshot } from '../support/files.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { listen } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { configure, createWorkstation, install } from '../support/workstation.mjs';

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
    `${recorded('0.1/settings.json')}`.replaceAll('/FOLDER', station.dataFolder),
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
    createServer((request, response) => asked.push(request.url) && response.end(recorded('0.1/health.json'))),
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

test('the config folder of 0.2 opens unchanged, and the first change moves every workspace whole into one store', async () => {
  const station = createWorkstation({ oneFolder: true, settings: {} });
  const folder = join(import.meta.dirname, '0.2/config');
  const old = {};
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    const name = relative(folder, join(entry.parentPath, entry.name));
    const text = readFileSync(join(folder, name), 'utf8').replaceAll('/HOME', station.home);
    mkdirSync(dirname(join(station.dataFolder, name)), { recursive: true });
    writeFileSync(join(station.dataFolder, name), text);
    old[name.split('/')[0]] = JSON.parse(text);
  }
  mkdirSync(dirname(station.copy));
  writeFileSync(station.copy, 'the program of 0.2', { mode: 0o755 });
  const inUse = old['config.json'];
  const before = snapshot(station.home);
  assert.equal(await station.pairingLink(), `https://deck.example/#deck-token=${inUse.deckKey}&seal=${inUse.secret}`);
  assert.deepEqual(snapshot(station.home), before);

  await station.ok(['qr', '--address', 'https://deck.example']);
  const { workspaces } = JSON.parse(readFileSync(station.keysFile, 'utf8'));
  const servedBy = (standing) => ({ gateway: old.gateways.id, standing });
  const essence = ({ gateway, publicUrl, hookKey, deckKey, secret }, by) => [
    gateway,
    publicUrl,
    hookKey,
    deckKey,
    secret,
    by,
  ];
  assert.deepEqual(
    workspaces.map((workspace) => essence(workspace, workspace.servedBy)),
    [essence(old.former), essence(old.gateways.workspaces.standing, servedBy(true)), essence(inUse, servedBy(false))],
  );
  for (const { secret } of workspaces)
    assert.deepEqual(filesHolding(station.home, secret), ['slopdeck/workspaces.json']);
  assert.deepEqual([station.config().deckKey, station.config().installs], [inUse.deckKey, inUse.installs]);
  const record = JSON.parse(readFileSync(join(station.dataFolder, 'gateways', `${old.gateways.id}.json`), 'utf8'));
  assert.deepEqual({ ...record, version: 1, workspaces: old.gateways.workspaces }, old.gateways);
  assert.match(await station.ok(['--version'], { bin: station.copy }), /^slopdeck /, "the hooks' program can read it");
});
