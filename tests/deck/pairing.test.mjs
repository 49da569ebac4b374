import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startProxy } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { useDesk } from './desk.mjs';
import { DeckPage } from './page.mjs';
import { Reporter } from './reporter.mjs';

/** Makes the page look like Safari: in a tab or from the Home Screen, and on iOS if it has a touch screen. */
const safari = (standalone, maxTouchPoints) => (page) =>
  page.addInitScript(
    (values) => {
      for (const [name, value] of Object.entries(values)) Object.defineProperty(navigator, name, { value });
    },
    { standalone, maxTouchPoints },
  );
const ios = (standalone) => safari(standalone, 5);

describe('pairing', { concurrency: 2 }, () => {
  const desk = useDesk({ HOOK_TOKEN: 'standing-hook-token-for-tests', DECK_TOKEN: 'standing+deck/token=for&tests' });
  const shows = async (deck, station, project) => {
    await station.report('dialog', project);
    await deck.waitForText(project);
  };
  const launch = async ({ page }, link) => {
    await page.goto('about:blank');
    await page.goto(link);
  };

  test('a link pairs the deck for good, and leaves the address bar', async (t) => {
    const { station, deck } = await desk.dock(t);
    assert.equal(deck.page.url(), `${desk.gateway.url}/`);
    await deck.page.reload();
    await shows(deck, station, 'still-paired');
  });

  test('a key with punctuation in it pairs', async (t) => {
    const deck = await desk.open(t, `${desk.gateway.url}/#deck-token=standing+deck%2Ftoken%3Dfor%26tests`);
    assert.equal(await deck.state(), 'idle');
  });

  test('the unpaired screen shows the command, says what is wrong with a link, and takes a wrapped one', async (t) => {
    const { station } = await desk.station();
    const deck = await desk.open(t, desk.gateway.url, { wait: false });
    await deck.waitForState('unpaired');
    await deck.waitForText('slopdeck install');
    for (const [link, problem] of [
      ['hello', 'not a pairing link'],
      [station.link.slice(0, -4), 'cut short'],
      [`${desk.gateway.url}/#deck-token=wrong`, 'refused'],
      ['https://other.test/#deck-token=theirs', 'is for https://other.test'],
    ]) {
      await deck.type(link);
      await deck.page.getByRole('alert').filter({ hasText: problem }).waitFor();
    }
    await deck.type(` ("${station.link.slice(0, 60)}\n  ${station.link.slice(60)}"). `);
    await shows(deck, station, 'pasted');
  });

  test('a link that is cut is called cut, and only one that was rotated is called expired', async (t) => {
    const { workspace, station } = await desk.station();
    const deck = await desk.open(t, desk.gateway.url, { wait: false });
    const secret = station.link.indexOf('&');
    for (const end of [secret - 9, secret + 1]) {
      await launch(deck, station.link.slice(0, end));
      await deck.page.getByRole('alert').filter({ hasText: 'cut short' }).waitFor();
      assert.doesNotMatch(await deck.text(), /expired/);
    }
    await deck.page.goto(station.link.slice(0, secret));
    await deck.page.reload();
    await deck.waitForText('Its link was cut short');
    await deck.page.goto(`${station.link}">).`);
    await shows(deck, station, 'whole');
    await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
    await deck.waitForText('expired or was rotated');
  });

  test("the installer's Hello clears the words about an earlier link", async (t) => {
    const { station, deck } = await desk.dock(t);
    await launch(deck, `${desk.gateway.url}/#deck-token=old`);
    await deck.waitForText('so it was not used');
    await deck.connected();
    await station.report('handshake');
    await deck.waitForText('Hello!');
    assert.doesNotMatch(await deck.text(), /not used/);
  });

  test('behind a proxy that puts it under a path, the page says that this cannot work', async (t) => {
    const page = await (await fetch(desk.gateway.url)).text();
    const answers = ({ url }) => (url === '/deck/' ? [200, { 'content-type': 'text/html' }, page] : [404, {}, '']);
    const proxy = await startProxy(Number(new URL(desk.gateway.url).port), { answers });
    t.after(proxy.close);
    const deck = await desk.open(t, `${proxy.url}/deck/`, { wait: false });
    await deck.page.getByText('must have no path after the host').waitFor();
  });

  test('a link replaces a pairing that works only if it works too and the person agrees, and there is a way back', async (t) => {
    const { station, deck } = await desk.dock(t);
    await launch(deck, `${desk.gateway.url}/#deck-token=old`);
    await deck.waitForText('so it was not used');
    const other = await desk.station();
    await other.station.report('dialog', 'moved');
    await deck.page.goto(other.station.link);
    await deck.tap('Keep');
    await deck.page.reload();
    await shows(deck, station, 'kept');

    await deck.page.goto(other.station.link);
    await deck.tap('Switch');
    await deck.waitForText('moved');
    await launch(deck, station.link);
    await deck.tap('Switch');
    await deck.waitForText('kept');
  });

  test('a question that nobody answers leaves the pairing alone and gives the screen back', async (t) => {
    const { station, deck } = await desk.dock(t, { before: (page) => page.clock.install() });
    await deck.page.goto((await desk.station()).station.link);
    await deck.waitForText('Use this link?');
    await deck.page.clock.fastForward(60_000);
    await shows(deck, station, 'kept');
  });

  test('a link that cannot be checked waits until it can', async (t) => {
    const { station, deck } = await desk.dock(t);
    const other = await desk.station();
    await deck.page.route('**/api/state', (route) => route.fulfill({ status: 503, json: { error: 'busy' } }));
    await Promise.all([deck.page.waitForResponse('**/api/state'), deck.page.goto(other.station.link)]);
    await shows(deck, station, 'meanwhile');
    await deck.page.unrouteAll();
    await deck.tap('Switch');
    await shows(deck, other.station, 'moved');
  });

  test('the right link undoes one with another secret, and a link with no secret takes none away', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    await shows(deck, station, 'readable');
    await deck.page.goto(new Reporter(workspace).link);
    await deck.waitForText('has another secret');
    await deck.tap('Switch');
    await deck.waitForText('lacks the key');
    for (const link of [station.link, workspace.link]) {
      await launch(deck, link);
      await deck.waitForText('readable');
    }
  });

  test('a docked tab follows a pairing that another tab makes or forgets', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
    await deck.waitForState('unpaired');
    const [{ station }, tab] = [await desk.station(), new DeckPage(await deck.page.context().newPage())];
    await tab.page.goto(station.link);
    await shows(deck, station, 'followed');
    await tab.tap('Settings');
    await tab.armed('Unpair');
    await tab.press('Unpair');
    await deck.waitForText('Pair this deck');
  });

  test('on iOS the address carries the pairing to the Home Screen, and a later pairing there lasts', async (t) => {
    const { station, deck: tab } = await desk.dock(t, { before: ios(false) });
    await launch(tab, desk.gateway.url);
    await until(() => tab.page.url() === station.link);
    const manifest = await tab.page.evaluate(async () =>
      (await fetch(document.querySelector('link[rel=manifest]').href)).json(),
    );
    assert.equal(manifest.start_url, undefined);

    const app = await desk.open(t, tab.page.url(), { before: ios(true) });
    await shows(app, station, 'installed');
    const other = await desk.station();
    await app.page.goto(other.station.link);
    await app.tap('Switch');
    await shows(app, other.station, 'moved');
    const checks = [];
    app.page.on('request', (request) => request.url().endsWith('/api/state') && checks.push(request));
    await launch(app, station.link);
    await app.waitForText('moved');
    assert.deepEqual(checks, []);
  });

  test('in a Home Screen app, Unpair lasts through a launch, and a pasted link pairs it again', async (t) => {
    const { station, deck: app } = await desk.dock(t, { before: ios(true) });
    await app.tap('Settings');
    await app.armed('Unpair');
    await app.press('Unpair');
    await app.waitForState('unpaired');
    await app.release();
    await launch(app, station.link);
    await app.waitForText('Pair this deck');
    assert.doesNotMatch(await app.page.evaluate(() => JSON.stringify(localStorage)), /sdd_/);
    await app.type(station.link);
    await app.connected();
    await launch(app, station.link);
    await shows(app, station, 'paired-again');
  });

  test('Safari on a Mac keeps no secret in its address bar', async (t) => {
    const { deck } = await desk.dock(t, { before: safari(false, 0) });
    assert.equal(deck.page.url(), `${desk.gateway.url}/`);
  });

  test('a link with no secret is whole for direct hooks, once one has been seen', async (t) => {
    const workspace = await desk.gateway.workspace();
    const deck = await desk.open(t, workspace.link);
    await deck.waitForText('Its link was cut short');
    await workspace.asHook('POST', '/api/events', {
      hook_event_name: 'UserPromptSubmit',
      session_id: 's',
      cwd: '/a/direct',
    });
    await deck.waitForText('direct');
    await workspace.asHook('POST', '/api/events', { hook_event_name: 'SessionEnd', session_id: 's' });
    await deck.page.reload();
    await deck.connected();
    assert.doesNotMatch(await deck.text(), /cut short/);
  });

  test('a browser that stores nothing still pairs, and says that it will not last', async (t) => {
    const refuse = () => Object.defineProperty(window, 'localStorage', { get: () => [].missing.storage });
    const { deck } = await desk.dock(t, { before: (page) => page.addInitScript(refuse) });
    await deck.waitForText('stores nothing');
  });
});
