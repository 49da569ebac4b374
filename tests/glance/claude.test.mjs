// Four real Claude Code sessions on one phone: two in one folder, and one on a second workstation.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { useDesk } from '../deck/desk.mjs';
import { openDeck } from '../deck/page.mjs';
import { startHost } from '../keypad/host.mjs';
import { startWorkstation } from '../steering/sessions.mjs';
import { startTui } from '../support/claude.mjs';
import { program, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { counts, holdUntil, shown, stepTo } from './phone.mjs';

describe('four real sessions', () => {
  const desk = useDesk();
  const tuis = {};
  let workspace;
  let here;
  let there;
  let deck;

  before(async () => {
    workspace = await desk.gateway.workspace();
    here = await startWorkstation({ projects: ['shop', 'api'], mod: false });
    there = await startWorkstation({ projects: ['docs'], mod: false });
    const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
    assert.equal((await here.run(['install', '--yes', '--gateway', desk.gateway.url], { env })).code, 0);
    const code = await here.ok('invite', '--code');
    await there.ok('install', '--yes', '--join', code);
    deck = await openDeck(desk.browser, await here.ok('qr', '--url'));
    tuis.shop = await here.open('shop');
    tuis.tax = await startTui({ ...here.sandbox, home: scratch('tmux') }, { args: ['--name', 'Fix tax'] });
    tuis.api = await here.open('api');
    tuis.docs = await there.open('docs');
    await until(async () => (await here.sessions()).length === 3);
  });
  after(() => {
    tuis.tax?.close();
    here?.close();
    there?.close();
  });

  test('go through one day, step by step', async (day) => {
    await day.test('they are counted, and two in one folder have different names everywhere', async () => {
      for (const name of ['shop', 'tax', 'docs']) await tuis[name].submit('play:slow');
      await tuis.api.submit('hello');
      await counts(deck, 3, 0, 1);
      for (const name of ['api', 'shop · Fix tax', 'shop', 'docs']) await stepTo(deck, name);
      await counts(deck, 3, 0, 0);
      assert.match(await here.ok('sessions'), /busy {2}shop · Fix tax:/);
      assert.doesNotMatch(JSON.stringify(await workspace.state()), /Fix tax|shop/);
    });

    await day.test('Stop ends the turn on show, on the second workstation, and no other', async () => {
      await stepTo(deck, 'docs');
      await holdUntil(deck, 'Stop', 'Stopped docs.');
      await there.session('docs', ({ busy }) => !busy);
      await counts(deck, 2, 0, 0);
      assert.equal(await deck.button('Stop').count(), 0);
    });

    await day.test('an ambiguous name stops nothing, and a title stops its own session', async () => {
      const refusal = await here.fails('stop', '--session', 'shop');
      assert.match(refusal, /fits several sessions/);
      assert.doesNotMatch(refusal, /api/);
      assert.equal(await here.ok('stop', '--session', 'fix tax'), 'Stopped shop · Fix tax.');
      await counts(deck, 1, 0, 0);
      await stepTo(deck, 'shop');
      assert.match(await here.ok('usage', '--session', 'api'), /^api: /);
    });

    await day.test('/rename reaches the deck with no prompt', async () => {
      await tuis.api.submit('/rename New schema');
      await until(async () => /api · New schema/.test(await here.ok('sessions')));
      await tuis.api.submit('hello again');
      await counts(deck, 1, 0, 1);
      await stepTo(deck, 'api · New schema');
      assert.equal(await shown(deck), 'api · New schema');
    });

    await day.test('a !command is no finish, and /compact is a turn with a start', async (t) => {
      const stream = await workspace.connect();
      t.after(() => stream.close());
      await tuis.api.submit('!echo $((6 * 7))');
      await tuis.api.waitFor(/\b42\b/);
      await here.session('api', ({ busy }) => !busy);
      await tuis.api.submit('/compact');
      await tuis.api.waitFor(/Compacted/);
      await until(() => stream.of('ended').length > 0);
      const ends = stream.of('ended').map(({ session }) => [session.phase, session.startedAt !== null]);
      assert.deepEqual(ends, [['done', true]]);
    });

    await day.test('the console and the keypad stop a turn on the other workstation too', async (t) => {
      const shop = await here.session('shop', ({ busy }) => busy);
      await here.ok('stop', '--session', shop.id);
      const own = { ...here.sandbox, bin: program('slopdeck'), home: scratch('tmux') };
      const terminal = await startTui(own, { args: ['console'], ready: /p pause/ });
      const keypad = await startHost({ env: here.sandbox.env, keys: { status: {}, stop: {} } });
      t.after(() => Promise.all([terminal.close(), keypad.close()]));
      const byConsole = async () => {
        await terminal.waitFor(/i interrupt docs/);
        await terminal.pressUntil('i', () => /Asked docs to stop/.test(terminal.screen()));
      };
      const byKeypad = async () => {
        await keypad.shows('stop', /docs/);
        keypad.press('stop');
      };
      for (const stop of [byConsole, byKeypad]) {
        await tuis.docs.submit('play:slow');
        await there.session('docs', ({ busy }) => busy);
        await stop();
        await there.session('docs', ({ busy }) => !busy);
        await Promise.all([counts(deck, 0, 0, 1), keypad.shows('stop', /^(?!.*docs)/)]);
      }
    });
  });
});
