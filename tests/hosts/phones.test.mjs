// Old phones, as far as a new Chromium can be made to behave like them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { useDesk } from '../deck/desk.mjs';
import { openDeck } from '../deck/page.mjs';

describe('an old phone', () => {
  const desk = useDesk();

  const TOO_OLD = {
    'without JavaScript': { javaScriptEnabled: false },
    'that cannot parse the script': {
      before: (page) =>
        page.route('**/*.js', (route) => route.fulfill({ contentType: 'text/javascript', body: 'a ?? ?' })),
    },
    'that cannot lay the deck out': { before: (page) => page.addInitScript(() => (CSS.supports = () => false)) },
  };
  for (const [name, options] of Object.entries(TOO_OLD)) {
    test(`${name} is told what is needed`, async (t) => {
      const deck = await openDeck(desk.browser, desk.gateway.url, { wait: false, ...options });
      t.after(() => deck.close());
      assert.ok(await deck.page.locator('#needs').isVisible());
      assert.match(await deck.text(), /needs JavaScript, and Safari 15 .* or Chrome 106/);
    });
  }

  test('that is new enough is not', async (t) => {
    const { deck } = await desk.dock(t);
    assert.equal(await deck.page.locator('#needs').count(), 0);
  });

  for (const [version, standalone, wanted] of [
    ['16_4', true, 'video'],
    ['18_3_2', true, 'video'],
    ['18_4', true, 'wake lock'],
    ['17_0', false, 'wake lock'],
  ]) {
    test(`with iOS ${version} ${standalone ? 'on the Home Screen' : 'in a tab'} stays awake by a ${wanted}`, async (t) => {
      const pretend = (standalone) => {
        Object.assign(navigator, { standalone });
        navigator.wakeLock.request = async () => (window.lock = { released: false });
      };
      const userAgent = `Mozilla/5.0 (iPhone; CPU iPhone OS ${version} like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148`;
      const { deck } = await desk.dock(t, { userAgent, before: (page) => page.addInitScript(pretend, standalone) });
      const means = await deck.page.waitForFunction(() =>
        window.lock ? 'wake lock' : document.querySelector('video')?.paused === false && 'video',
      );
      assert.equal(await means.jsonValue(), wanted);
    });
  }
});
