// The console, the QR code and the keypad plugin as Windows programs, under Wine.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { windowsProgram } from '../../scripts/lib/windows.mjs';
import { startHost } from '../keypad/host.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { SLOPDECK, startPc } from './pc.mjs';

const pc = await startPc();
await pc.install('--no-steering');

test('a paste into the console decides nothing, and a key does', async (t) => {
  const terminal = await pc.wine.terminal(SLOPDECK, ['console'], { ready: /IDLE/, columns: 80, rows: 24 });
  t.after(terminal.close);
  const decision = pc.hold(bashRequest('dir'));
  // Wine's console garbles what is drawn with escapes, so the screen cannot tell when keys begin to count.
  await terminal.waitFor(/dir/);
  await sleep(2000);
  terminal.press('-l', 'a gallery');
  await terminal.pressUntil('d', async () => (await pc.workspace.state()).cards.length === 0);
  assert.equal((await decision).behavior, 'deny');
});

test('the QR code has no raw escapes, in a console or in a pipe', async (t) => {
  await pc.slopdeck(['qr', '--address', 'https://deck.example']);
  const terminal = await pc.wine.terminal(SLOPDECK, ['qr'], { ready: /deck-token/ });
  t.after(terminal.close);
  for (const text of [terminal.screen(), await pc.slopdeck(['qr'])]) {
    assert.match(text, /[█▀▄]{7}/);
    assert.doesNotMatch(text, /\[[\d;]+m/);
  }
});

test('the keypad plugin shows a sealed card, approves it, and exits with its host', async (t) => {
  const launch = (args) => pc.wine.spawn(windowsProgram('slopdeck-keypad'), args);
  const host = await startHost({ launch, config: pc.data, keys: { status: {}, approve: {}, deny: {} } });
  t.after(host.close);
  await host.shows('deny', /^DENY$/, { describe: () => host.reads('deny') });
  await pc.workspace.untilState(({ decks }) => decks > 0);
  const decision = pc.hold(bashRequest('dir'));
  await host.card(/dir/);
  host.press('approve');
  assert.deepEqual(await decision, { behavior: 'allow' });
  assert.equal(await host.close(), 0);
});
