// Every kind of deck, and the station, through what people put in front of a gateway.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { startHost } from '../keypad/host.mjs';
import { launchChromium } from '../support/browser.mjs';
import { NO_CARD, openConsole } from '../support/console.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { startProxy } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';
import { PROXIES } from './proxies.mjs';

const [browser, sse, socket] = await Promise.all([
  launchChromium(),
  ...['sse', 'socket'].map((TRANSPORT) => startGateway({ vars: { TRANSPORT } })),
]);
const gateways = { sse, socket };
after(() => Promise.all([browser.close(), sse.stop(), socket.stop()]));

for (const [name, transport, start] of PROXIES) {
  test(`through ${name} in front of ${transport}, each deck connects by itself and answers a card`, async (t) => {
    const [workspace, proxy] = [await gateways[transport].workspace(), await start(gateways[transport].port)];
    t.after(proxy.close);
    const station = await install(workspace, { url: proxy.url });
    const [phone, terminal, keypad] = await Promise.all([
      openDeck(browser, station.link),
      openConsole(t, station),
      startHost({ env: station.env, keys: { status: {}, approve: {}, deny: {} } }),
    ]);
    t.after(() => Promise.all([phone.close(), keypad.close()]));
    await Promise.all([terminal.waitFor(/IDLE/), keypad.shows('status', /IDLE/)]);
    await workspace.untilState(({ decks }) => decks === 3);

    const answers = {
      pwd: () => phone.card('pwd').then(() => phone.allow()),
      date: () => terminal.waitFor(/│ date/).then(() => terminal.pressUntil(['a'], NO_CARD)),
      id: () => keypad.card(/\|id\|/).then(() => keypad.press('approve')),
    };
    for (const [command, answer] of Object.entries(answers)) {
      const [{ decision }] = await Promise.all([station.hook(bashRequest(command), ['--hold']), answer()]);
      assert.deepEqual(decision, { behavior: 'allow' }, command);
    }
    assert.deepEqual(phone.errors, []);
  });
}

test('the phone and the console wait as long as Retry-After asks', async (t) => {
  const tries = { phone: [], console: [] };
  const refuses = ({ url, headers }) => {
    if (url !== '/api/stream') return;
    const own = tries[headers['user-agent'].startsWith('slopdeck') ? 'console' : 'phone'];
    return own.push(performance.now()) === 1 && [503, { 'retry-after': '3' }];
  };
  const [workspace, proxy] = [await sse.workspace(), await startProxy(sse.port, { answers: refuses })];
  t.after(proxy.close);
  const station = await install(workspace, { url: proxy.url });
  const [phone] = await Promise.all([openDeck(browser, station.link), openConsole(t, station)]);
  t.after(() => phone.close());
  await until(() => tries.console.length > 1);
  for (const [deck, [first, second]] of Object.entries(tries)) assert.ok(second - first >= 2950, deck);
});

test('a deck that polls gets each event once, and counts as a deck', async () => {
  const workspace = await socket.workspace();
  const poll = async (resume, headers = { 'slopdeck-deck': 'one' }) => {
    const { status, text } = await socket.api('POST', '/api/poll', {
      key: workspace.deckKey,
      headers,
      body: { resume },
    });
    return status === 200 ? [...text.matchAll(/^(?:event|retry): (.+)/gm)].map(([, value]) => value) : status;
  };
  assert.deepEqual([await poll(false), await poll(true), await poll(true, {})], [['state', '4000'], ['4000'], 400]);
  const held = await workspace.hold(bashRequest('ls'));
  assert.deepEqual([await poll(true), await poll(true)], [['card', 'state', '4000'], ['4000']]);
  assert.equal((await workspace.asHook('POST', '/api/poll', { resume: true })).status, 403);
  held.hangUp();
});
