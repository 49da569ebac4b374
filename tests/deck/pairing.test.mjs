import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { until } from '../support/until.mjs';
import { useDesk } from './desk.mjs';
import { command, Workstation } from './workstation.mjs';

/** Makes the page look like Safari on iOS: in a tab, or from the Home Screen. */
const ios = (standalone) => (page) => page.addInitScript((value) => (navigator.standalone = value), standalone);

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
    await deck.type(` "${station.link.slice(0, 60)}\n  ${station.link.slice(60)}" `);
    await shows(deck, station, 'pasted');
  });

  test('a refused or an old link never replaces a key that works, and a new one does', async (t) => {
    const { station, deck } = await desk.dock(t);
    await launch(deck, `${desk.gateway.url}/#deck-token=old`);
    await deck.waitForText('so it was not used');
    await deck.page.reload();
    await shows(deck, station, 'kept');

    const other = await desk.station();
    await deck.page.goto(other.station.link);
    await shows(deck, other.station, 'moved');
    await launch(deck, station.link);
    await deck.waitForText('moved on from that link');
    // The session that has waited longest keeps the screen, so that one must go on first.
    await other.station.report('progress', 'moved');
    await shows(deck, other.station, 'stayed');
  });

  test('a link that cannot be checked waits until it can', async (t) => {
    const { station, deck } = await desk.dock(t);
    const other = await desk.station();
    await deck.page.route('**/api/state', (route) => route.fulfill({ status: 503, json: { error: 'busy' } }));
    await Promise.all([deck.page.waitForResponse('**/api/state'), deck.page.goto(other.station.link)]);
    await shows(deck, station, 'meanwhile');
    await deck.page.unrouteAll();
    await shows(deck, other.station, 'moved');
  });

  test('an old link with the same key does not bring back an old secret, or take away the new one', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const renewed = new Workstation(workspace);
    await deck.page.goto(renewed.link);
    await shows(deck, renewed, 'renewed');
    for (const link of [station.link, workspace.link]) {
      await launch(deck, link);
      await deck.connected();
      await renewed.hold(command('readable'));
      await deck.card('readable');
      await deck.deny();
    }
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
    await shows(app, other.station, 'moved');
    const checks = [];
    app.page.on('request', (request) => request.url().endsWith('/api/state') && checks.push(request));
    await launch(app, station.link);
    await app.waitForText('moved');
    assert.deepEqual(checks, []);
  });

  test('a browser that stores nothing still pairs, and says that it will not last', async (t) => {
    const refuse = () => Object.defineProperty(window, 'localStorage', { get: () => [].missing.storage });
    const { deck } = await desk.dock(t, { before: (page) => page.addInitScript(refuse) });
    await deck.waitForText('stores nothing');
  });
});
