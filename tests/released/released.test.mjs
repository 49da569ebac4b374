// The parts of the first release, as recorded bytes, beside today's.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { after, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { openDeck } from '../deck/page.mjs';
import { openSession } from '../station/agent.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { listen } from '../support/proxy.mjs';
import { sealer } from '../support/seal.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';

const recorded = (name) => readFileSync(join(import.meta.dirname, name));
const { secret, requests } = JSON.parse(recorded('reports.json'));
const phoneFiles = JSON.parse(gunzipSync(recorded('phone.json.gz')));
const TYPES = { '': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

const [gateway, browser] = await Promise.all([startGateway(), launchChromium()]);
after(() => Promise.all([gateway.stop(), browser.close()]));

/** Opens the released phone on today's gateway. */
const openOldPhone = (link) =>
  openDeck(browser, link, {
    // The page does not come from the gateway here, so the browser would otherwise keep it off loopback.
    permissions: ['local-network-access'],
    before: (page) =>
      page.route(
        ({ pathname }) => !pathname.startsWith('/api/'),
        (route) => {
          const { pathname } = new URL(route.request().url());
          const body = phoneFiles[pathname];
          return body ? route.fulfill({ body, contentType: TYPES[extname(pathname)] }) : route.abort();
        },
      ),
  });

async function allowOn(phone) {
  await phone.hold('Allow');
  assert.deepEqual(phone.errors, []);
}

for (const [name, open] of Object.entries({ released: openOldPhone, "today's": (link) => openDeck(browser, link) })) {
  test(`released hooks and a station share a workspace, and the ${name} phone answers both`, async (t) => {
    const workspace = await gateway.workspace();
    const phone = await open(`${workspace.link}&seal=${secret}`);
    t.after(() => phone.close());
    const station = configure(gateway.url, workspace, Buffer.from(secret, 'base64url'));
    const session = openSession(t, station, 'new');
    const [prompt, hold, ...rest] = requests;
    await workspace.asHook('POST', prompt.path, prompt.body);
    await phone.waitForText('old-shop');
    await session.prompt();
    await workspace.untilState(({ running }) => running === 2);

    const old = await workspace.hold(hold.body, hold.path);
    await phone.card('touch released');
    const fresh = session.ask('touch today');
    await allowOn(phone);
    const keys = sealer(Buffer.from(secret, 'base64url'));
    const { challenge } = keys.open(JSON.parse(hold.body).card);
    assert.deepEqual(keys.open(await old.decision, 'answer'), { challenge, answer: { action: 'allow' } });
    await phone.card('touch today');
    await allowOn(phone);
    assert.deepEqual((await fresh).decision, { behavior: 'allow' });

    for (const { path, body } of rest) assert.equal((await workspace.asHook('POST', path, body)).text, '{}');
    const { running, active, next } = await workspace.state();
    const finished = [active, next].find((shown) => shown?.phase === 'done');
    assert.ok(running === 1 && (!finished || finished.session === JSON.parse(prompt.body).envelope.session));
    await session.finish('StopFailure.unknown');
    await phone.waitForText(/failed/i);
  });
}

test("the hook entries that it wrote work with today's program, and status asks to write them again", async (t) => {
  const model = await startMockModel({ both: [bash('touch plain'), bash('rm -rf ~/precious')] });
  const workspace = await gateway.workspace();
  const station = await install(workspace, { modelUrl: model.url, flags: ['--gate', 'high'] });
  rmSync(join(station.configDir, 'skills'), { recursive: true });
  writeFileSync(
    join(station.configDir, 'settings.json'),
    `${recorded('settings.json')}`.replaceAll('/FOLDER', station.dataFolder),
  );
  const [phone, tui] = await Promise.all([
    openOldPhone(station.link),
    startTui(station, { args: ['--permission-mode', 'manual'] }),
  ]);
  t.after(() => Promise.all([phone.close(), tui.close(), model.close()]));
  await tui.submit('play:both');
  await phone.card('touch plain');
  await allowOn(phone);
  await until(() => station.has('plain'));
  await phone.card('rm -rf');
  await phone.tap('Deny');
  await phone.waitForState('done');
  assert.match((await station.status()).check('hooks').fix, /repair$/);
});

test("the released phone waves at today's install, which says that it cannot confirm more", async (t) => {
  const station = await install(await gateway.workspace(), {});
  const phone = await openOldPhone(station.link);
  t.after(() => phone.close());
  const [{ code, stdout, stderr }] = await Promise.all([
    station.run(['install', '--yes']),
    phone.waitForText('Your workstation is connected'),
  ]);
  assert.match(`${code} ${stderr}`, /^0 .*did not confirm/s);
  assert.doesNotMatch(stdout, /You are set/);
});

test('against a released gateway, install says to upgrade it and changes nothing', async (t) => {
  const asked = [];
  const old = await listen(
    createServer((request, response) => asked.push(request.url) && response.end(recorded('health.json'))),
  );
  t.after(old.close);
  const station = configure(old.url);
  const everything = () =>
    readdirSync(station.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
  const before = everything();
  for (const command of [
    ['install', '--yes', '--gateway', old.url],
    ['mod', 'install'],
  ]) {
    const { code, stderr } = await station.run(command);
    assert.equal(code, 1);
    assert.match(stderr, /runs slopdeck 0\.1\.0, too old for .*upgrade the gateway/);
  }
  assert.deepEqual([everything(), new Set(asked)], [before, new Set(['/api/health'])]);
  assert.ok(!existsSync(join(station.dataFolder, 'bin')));
});
