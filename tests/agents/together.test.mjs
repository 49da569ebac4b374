// Claude Code, Codex and OpenCode at once, on one phone.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { counts, stepTo } from '../glance/phone.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import * as claude from '../support/mock-model.mjs';
import { startRecorder } from '../support/proxy.mjs';
import { install } from '../support/workstation.mjs';
import { FOR_EVER } from './cases.mjs';
import * as codex from './codex.mjs';
import { startMockModel, TITLE } from './mock-model.mjs';
import * as opencode from './opencode.mjs';

test('their cards share one queue and their sessions the counts, and the gateway reads nothing', async (t) => {
  const [gateway, browser, claudes, others] = await Promise.all([
    startGateway(),
    launchChromium(),
    claude.startMockModel({ claude: [claude.bash('touch secret-claude')] }),
    startMockModel({
      codex: [codex.run('touch secret-codex'), FOR_EVER],
      opencode: [opencode.run('touch secret-opencode'), FOR_EVER],
    }),
  ]);
  const recorder = await startRecorder(gateway.port);
  t.after(() => Promise.all([browser.close(), claudes.close(), others.close(), recorder.close(), gateway.stop()]));
  const flags = ['claude', 'codex', 'opencode'].flatMap((name) => ['--agent', name]);
  const station = await install(await gateway.workspace(), { url: recorder.url, modelUrl: claudes.url, flags });
  const forCodex = codex.setUp(station, others.url);
  await codex.trustHooks(forCodex);
  const phone = await openDeck(browser, station.link);
  const starts = {
    claude: () => startTui(station, { args: ['--permission-mode', 'manual'] }),
    codex: () => codex.start(forCodex),
    opencode: () => opencode.start(opencode.setUp(station, others.url)),
  };
  // All start before any asks. On a busy machine a start can take the minute after which a card folds.
  const terminals = [];
  for (const [name, start] of Object.entries(starts)) {
    const tui = await start();
    t.after(tui.close);
    terminals.push({ name, tui });
  }
  for (const [waiting, { name, tui }] of terminals.entries()) {
    await tui.submit(`play:${name}`);
    await phone.card(waiting ? `+${waiting} waiting` : 'secret-claude');
    // A touch gives the card in front another minute.
    await phone.page.getByRole('region', { name: 'Payload' }).click();
  }
  const picture = (name) =>
    process.env.SLOPDECK_TEST_PICTURES &&
    phone.page.screenshot({ path: join(process.env.SLOPDECK_TEST_PICTURES, `${name}.png`) });

  for (const speaker of ['Claude', 'Codex', 'OpenCode']) {
    await phone.card(`secret-${speaker.toLowerCase()}`);
    if (speaker !== 'Claude') assert.match(await phone.text(), RegExp(`demo${TITLE}${speaker}.*${speaker} says`));
    await picture(`card-${speaker}`);
    await phone.allow();
  }
  await counts(phone, 2, 0, 1);
  for (const [left, name] of [
    [1, 'Codex'],
    [0, 'OpenCode'],
  ]) {
    await stepTo(phone, `demo · ${TITLE} · ${name}`);
    await picture(`session-${name}`);
    await phone.armed('Stop');
    await phone.press('Stop');
    await station.workspace().untilState(({ running }) => running === left);
    await phone.release();
  }
  for (const name of Object.keys(starts)) assert.ok(station.has(`secret-${name}`));
  for (const text of ['secret-', TITLE, station.home]) assert.ok(!recorder.up.includes(text), text);
  assert.deepEqual([phone.errors, station.lastError()], [[], null]);
});
