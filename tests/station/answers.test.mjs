// An answer is done when the station has it, and a card leaves with the true reason. The phone is a real browser.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDeck } from '../deck/page.mjs';
import { launchChromium } from '../support/browser.mjs';
import { cableTo } from '../support/cable.mjs';
import { startTui } from '../support/claude.mjs';
import { openConsole } from '../support/console.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, runUntil, startMockModel } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';
import { cardFor, openSession } from './agent.mjs';

const scripts = {
  ask: [bash('touch asked')],
  main: [bash(runUntil('main'))],
  theirs: [bash(`echo 'a "quoted" word' | cat > note; ${runUntil('theirs')}`)],
  delegate: [
    { tool: 'Agent', input: { description: 'help', prompt: 'play:theirs', subagent_type: 'general-purpose' } },
  ],
};
const [gateway, browser, model] = await Promise.all([
  startGateway({ vars: { TRANSPORT: 'socket' } }),
  launchChromium(),
  startMockModel(scripts),
]);
after(() => Promise.all([browser.close(), gateway.stop(), model.close()]));

/** A workstation whose link goes through a cable, and a phone. */
async function desk(t, { on = gateway, ...options } = {}) {
  const workspace = await on.workspace();
  const cable = await cableTo(t, on.port);
  const station = await install(workspace, { url: cable.url, modelUrl: model.url, ...options });
  const link = station.link.replace(cable.url, on.url);
  const phone = await openDeck(browser, link);
  t.after(() => phone.close());
  return { workspace, cable, station, link, phone };
}

/** The same, with a card up for `npm publish`. */
async function asking(t, options) {
  const all = await desk(t, options);
  const session = openSession(t, all.station, 's');
  await session.prompt();
  const decision = session.ask('npm publish');
  await all.phone.card('npm publish');
  return { ...all, session, decision };
}

async function terminal(t, station) {
  const tui = await startTui(station, { args: ['--permission-mode', 'manual'] });
  t.after(() => Promise.try(tui.close).catch(() => {}));
  return tui;
}

describe('an answer', { concurrency: 3 }, () => {
  test('is on its way while the link is down, through a reload and a sleep of the object, and then arrives', async (t) => {
    const { cable, phone, decision } = await asking(t);
    cable.cut();
    await phone.tap('Deny');
    await phone.waitForText('shop: your Deny is on its way');
    cable.unplug();
    await phone.page.reload();
    await phone.waitForText('shop: your Deny has not arrived yet');
    assert.equal(await phone.page.locator('[data-card]').count(), 0);
    await phone.close();
    // With nothing connected, an object sleeps after ten seconds.
    await sleep(12_000);
    cable.mend();
    assert.equal((await decision).decision.behavior, 'deny');
  });

  test('outlasts a restart of the gateway, and its card does not come back blank', async (t) => {
    const own = await startGateway();
    t.after(own.stop);
    const { cable, phone, decision } = await asking(t, { on: own });
    cable.cut();
    await phone.deny();
    await phone.page.evaluate(() => {
      const look = () => (window.cameBack ||= document.querySelector('[data-card]') !== null);
      new MutationObserver(look).observe(document, { subtree: true, childList: true });
    });
    await own.restart();
    cable.mend();
    assert.equal((await decision).decision.behavior, 'deny');
    await until(async () => !/your Deny/i.test(await phone.text()));
    assert.ok(!(await phone.page.evaluate(() => window.cameBack)));
  });

  test("that lost to another deck's Allow is told that the command ran", async (t) => {
    const { workspace, station, phone, decision } = await asking(t);
    const other = await workspace.connect();
    t.after(other.close);
    const card = await cardFor(other, station, 'npm publish');
    await phone.page.route('**/answer', async (route) => {
      await workspace.answer(card.id, station.sealer.answer(card));
      await route.continue();
    });
    await phone.tap('Deny');
    await phone.waitForText('shop: answered on another deck. It was allowed, and ran. Your Deny had no effect.');
    assert.equal((await decision).decision.behavior, 'allow');
  });

  test('that the station stopped waiting for is said to have had no effect', async (t) => {
    const { cable, station, phone } = await desk(t);
    const decision = openSession(t, station, 's', { env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } }).ask('npm publish');
    await phone.card('npm publish');
    await phone.armed('Deny');
    cable.cut();
    await phone.tap('Deny');
    cable.unplug();
    assert.equal(await decision, null);
    cable.mend();
    await phone.waitForText('shop: refused while its workstation was offline. Your Deny had no effect.');
  });

  test('from the console is on its way until the link is back', async (t) => {
    const { workspace, cable, station, decision } = await asking(t);
    const secret = Buffer.from(station.config().secret, 'base64url');
    const deck = await openConsole(t, configure(gateway.url, workspace, secret));
    await deck.waitFor(/npm publish/);
    cable.cut();
    await deck.pressUntil(['d'], /shop: your Deny is on its way/);
    cable.mend();
    assert.equal((await decision).decision.behavior, 'deny');
    await deck.waitFor(/^(?![\s\S]*your Deny)/);
  });
});

describe('with the real Claude Code, a card', { concurrency: 2 }, () => {
  test('tells Esc from a closed terminal', async (t) => {
    const { station, phone } = await desk(t);
    const tui = await terminal(t, station);
    await tui.submit('play:ask');
    await phone.card('touch asked');
    await tui.closeDialog('Escape');
    await phone.waitForText('demo: answered in the terminal.');
    await tui.submit('play:ask');
    await phone.card('touch asked');
    tui.close();
    await phone.waitForText('demo: its session was closed.');
  });

  test('tells a phone that was away for a moment why it left', async (t) => {
    const { station, link, phone: docked } = await desk(t);
    const cable = await cableTo(t, gateway.port);
    const phone = await openDeck(browser, cable.through(link));
    t.after(() => phone.close());
    const tui = await terminal(t, station);
    await tui.submit('play:ask');
    await phone.card('touch asked');
    cable.unplug();
    await phone.waitForState('offline');
    await docked.allow();
    cable.mend();
    await phone.waitForText('demo: answered on another deck. It was allowed, and ran.');
  });

  const allowAfter = (seconds) => {
    const allow = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
    const command = `cat >/dev/null; sleep ${seconds}; echo '${JSON.stringify(allow)}'`;
    return { hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command }] }] } };
  };

  test("is never made for a call that another tool's hook allows at once", async (t) => {
    const { workspace, station } = await desk(t, { settings: allowAfter(0.1) });
    const witness = await workspace.connect();
    t.after(witness.close);
    const tui = await terminal(t, station);
    for (const [script, file] of [
      ['main', 'main'],
      ['delegate', 'theirs'],
    ]) {
      await tui.submit(`play:${script}`);
      await until(() => station.has(`started-${file}`));
      await until(() => !station.hooks().some((command) => command.includes('--hold')));
      station.touch(file);
      await workspace.untilState(({ active }) => active.phase === 'done');
    }
    assert.deepEqual(witness.of('card'), []);
  });

  test("leaves while the command runs if another tool's hook allows a subagent's call later", async (t) => {
    const { station, phone } = await desk(t, { settings: allowAfter(5) });
    const tui = await terminal(t, station);
    await tui.submit('play:delegate');
    await phone.card('quoted');
    await phone.waitForText('demo: settled on the workstation.');
    await phone.cardGone();
    assert.ok(station.has('started-theirs'));
    station.touch('theirs');
  });
});
