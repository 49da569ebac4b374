// A real WebKit (WebKitGTK's MiniBrowser), driven by WebDriver under Xvfb.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { until } from '../support/until.mjs';
import { request } from '../support/workspace.mjs';
import { command, Workstation } from './workstation.mjs';

const home = scratch('webkit');
const children = [];
let gateway;
let session;

async function drive(path, body, method = body ? 'POST' : 'GET') {
  const { status, json, text } = await request(session + path, { method, body });
  assert.equal(status, 200, text);
  return json.value;
}

const evaluate = (script) => drive('/execute/sync', { script: `return ${script}`, args: [] });

before(async () => {
  gateway = await startGateway();
  const display = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1024x600x24', '-nolisten', 'tcp'], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  children.push(display);
  const [number] = await Promise.race([once(display.stdout, 'data'), once(display, 'exit')]);
  const port = await freePort();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: `:${Number(number)}`,
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
  };
  children.push(spawn('WebKitWebDriver', [`--port=${port}`], { env, detached: true, stdio: 'ignore' }));
  session = `http://127.0.0.1:${port}`;
  await until(() => drive('/status').catch(() => false));
  session += `/session/${(await drive('/session', { capabilities: {} })).sessionId}`;
});

after(async () => {
  for (const { pid } of children.reverse()) if (pid) process.kill(-pid, 'SIGTERM');
  await gateway?.stop();
});

for (const transport of ['sse', 'socket']) {
  test(`WebKit pairs and approves a sealed card, over ${transport}`, async () => {
    if (transport !== 'sse') await gateway.restart({ TRANSPORT: transport });
    const station = new Workstation(await gateway.workspace());
    await drive('/url', { url: 'about:blank' });
    await drive('/url', { url: station.link });
    await station.workspace.untilState(({ decks }) => decks === 1);
    await station.report('prompt');
    await until(async () => (await evaluate('document.documentElement.dataset.state')) === 'running');

    const held = await station.hold(command('npm test'));
    const allow = await until(() => evaluate(`document.querySelector('.hold[aria-disabled=false]')`));
    assert.match(await evaluate('document.body.textContent'), /shop.*npm test/);
    const actions = [
      { type: 'pointerMove', origin: allow, x: 0, y: 0 },
      { type: 'pointerDown', button: 0 },
    ];
    await drive('/actions', { actions: [{ type: 'pointer', id: 'finger', actions }] });
    await station.workspace.untilState(({ cards }) => cards.length === 0);
    assert.deepEqual(await held.answer, { action: 'allow' });
    await drive('/actions', undefined, 'DELETE');
  });
}
