// A real WebKit (WebKitGTK's MiniBrowser), driven by WebDriver under Xvfb.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { scratch } from '../support/paths.mjs';
import { freePort } from '../support/ports.mjs';
import { startProxy } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { request } from '../support/workspace.mjs';
import { audit } from './audit.mjs';
import { command, Reporter } from './reporter.mjs';
import { SCENES, SIZES } from './scenes.mjs';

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
  const display = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1024x900x24', '-nolisten', 'tcp'], {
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

/** As much of page.mjs as the scenes of cards use. */
const deck = {
  armed: (name) =>
    until(() =>
      evaluate(`[...document.querySelectorAll('button:not([aria-disabled=true])')]
        .find((button) => button.textContent.startsWith(${JSON.stringify(name)}))`),
    ),
  tap: async (name) => drive(`/element/${Object.values(await deck.armed(name))[0]}/click`, {}),
  card: (text = '') =>
    until(() => evaluate(`document.querySelector('[data-card]')?.textContent.includes(${JSON.stringify(text)})`)),
};

/**
 * The browser's toolbar keeps its window wider than a phone, so the deck is put in a frame. This passes the gateway's
 * replies on without the headers that forbid that, and resolves to the address of a page that holds the frame.
 */
async function startFramer(t) {
  const frame = [200, { 'content-type': 'text/html' }, '<!doctype html><iframe style="border:0" width=740 height=360>'];
  const proxy = await startProxy(gateway.port, {
    answers: ({ url }) => (url === '/frame' ? frame : undefined),
    strips: ['content-security-policy', 'x-frame-options'],
  });
  t.after(proxy.close);
  return `${proxy.url}/frame`;
}

// SLOPDECK_TEST_PICTURES names a folder for a screenshot of each.
test('WebKit lays out every kind of card at the sizes of a phone', async (t) => {
  const page = await startFramer(t);
  await drive('/window/rect', { width: 800, height: 880 });
  const cards = 'risky busy diff fragment cut mcp barred plan modes scripts options previews several rules'.split(' ');
  for (const name of cards) {
    const station = new Reporter(await gateway.workspace(), gateway);
    await drive('/url', { url: page });
    await evaluate('localStorage.clear()');
    await evaluate(`document.querySelector('iframe').src = '/${new URL(station.link).hash}'`);
    await station.workspace.untilState(({ decks }) => decks === 1);
    await drive('/frame', { id: 0 });
    await SCENES[name]({ workspace: station.workspace, station, deck });
    for (const size of ['phone', 'small', 'portrait']) {
      await evaluate(`void Object.assign(frameElement, ${JSON.stringify(SIZES[size])})`);
      await until(async () => (await evaluate('innerWidth')) === SIZES[size].width);
      let faults;
      const settled = async () => {
        faults = await evaluate(`(${audit})({})`);
        return faults.length === 0;
      };
      await until(settled, { describe: () => `${name} at ${size}: ${faults}` });
      const folder = process.env.SLOPDECK_TEST_PICTURES;
      if (folder) writeFileSync(join(folder, `${size}-${name}.png`), await drive('/screenshot'), 'base64');
    }
  }
});

for (const transport of ['sse', 'socket']) {
  test(`WebKit pairs and approves a sealed card, over ${transport}`, async () => {
    if (transport !== 'sse') await gateway.restart({ TRANSPORT: transport });
    const station = new Reporter(await gateway.workspace());
    // A deck that is paired already would ask before it takes the link.
    await drive('/url', { url: `${gateway.url}/?demo` });
    await evaluate('localStorage.clear()');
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
