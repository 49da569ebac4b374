// slopdeck-desktop, through the real accessibility library, against Chromium showing app.html.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { after, afterEach, beforeEach, test } from 'node:test';
import { program } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { startDesktop, startScreen } from './screen.mjs';

const screen = await startScreen();
const { page, done } = screen;
after(() => screen.close());

let desktop;
const status = async () => (await desktop.ask({ do: 'status' })).status;
const draft = () => page.textContent('#composer');
const keys = () => page.evaluate('app.keys');
/** The page's tree reaches the accessibility bus a little after the page changes. */
const shown = (check) => until(async () => check((await status()) ?? {}));
const relabel = (id, text) => page.locator(`#${id}`).evaluate((node, text) => node.replaceChildren(text), text);
const probe = () => spawnSync(program('slopdeck'), ['desktop', 'probe'], { env: screen.env, encoding: 'utf8' });

let loads = 0;
beforeEach(async () => {
  screen.rename({});
  await page.reload();
  const plan = ++loads;
  await relabel('usage', `Usage: context 42%, plan ${plan}%`);
  desktop = startDesktop(screen.env);
  await shown((now) => now.plan === plan);
});
afterEach(async () => {
  assert.equal(await desktop.close(), 0);
  assert.ok(!(await done()).includes('twin'), 'an offscreen twin was worked');
});

test('status reads the controls on show, not their offscreen twins or a session with the same name', async () => {
  const expected = { model: 'Sonnet 4.5', effort: 'Medium', mode: 'Manual', context: 42, plan: loads };
  assert.deepEqual(await status(), { ...expected, microphone: false, busy: false });
});

test('a knob moves a highlight and only its press picks', async () => {
  assert.equal((await desktop.ask({ do: 'turn', control: 'model', ticks: -1 })).value, 'Opus 4.5');
  assert.equal((await desktop.ask({ do: 'turn', control: 'model', ticks: 9 })).value, 'Haiku 4.5');
  assert.deepEqual(await done(), []);
  assert.equal((await desktop.ask({ do: 'pick', control: 'model' })).value, 'Haiku 4.5');
  // A second press only opens the menu, and another knob then closes it.
  await desktop.ask({ do: 'pick', control: 'model' });
  assert.equal((await desktop.ask({ do: 'pick', control: 'effort', value: 'high' })).value, 'High');
  assert.deepEqual(await done(), ['Haiku 4.5', 'High']);
});

test('a spun knob is answered tick by tick but moves in a few steps', async () => {
  const ticks = Array.from({ length: 41 }, (_, tick) => ({ do: 'turn', control: 'effort', ticks: tick % 2 ? -1 : 1 }));
  const before = desktop.lines.length;
  assert.equal((await desktop.ask(...ticks)).value, 'High');
  assert.equal(desktop.lines.length - before, 41);
  assert.ok((await keys()).length < 10, `${await keys()}`);
});

test('neither the Mode key nor its knob lands on Bypass permissions', async () => {
  for (let press = 0; press < 4; press++) await desktop.ask({ do: 'cycle' });
  assert.equal((await desktop.ask({ do: 'pick', control: 'mode', value: 'Bypass' })).error, 'refused');
  await desktop.ask({ do: 'turn', control: 'mode', ticks: 99 }, { do: 'pick', control: 'mode' });
  assert.deepEqual(await done(), ['Accept edits', 'Plan', 'Auto', 'Manual', 'Auto']);
});

test('a renamed Bypass is skipped too, and one press leaves it', async () => {
  await page.evaluate("app.menus.mode = ['No limits', 'Manual', 'Plan']");
  await relabel('mode', 'No limits');
  await shown((now) => now.mode === 'No limits');
  for (let press = 0; press < 3; press++) await desktop.ask({ do: 'cycle' });
  assert.deepEqual(await done(), ['Manual', 'Plan', 'Manual']);
});

test('a hammered Fork key forks once', async () => {
  await desktop.ask({ do: 'fork' }, { do: 'fork' }, { do: 'status' }, { do: 'fork' });
  assert.deepEqual(await done(), ['Fork']);
});

test('archive needs a long press', async () => {
  assert.equal((await desktop.ask({ do: 'archive', heldMs: 1499 })).brief, 'HOLD');
  assert.deepEqual(await done(), []);
  assert.equal((await desktop.ask({ do: 'archive', heldMs: 1500 })).ok, true);
  assert.deepEqual(await done(), ['Archive']);
});

test('a notch scrolls the transcript by about 15% of its height, and the ends stop it', async () => {
  const moved = () => page.locator('#transcript').evaluate((log) => log.scrollTop / log.clientHeight);
  await desktop.ask({ do: 'scroll', ticks: 2 });
  await until(async () => Math.abs((await moved()) - 0.3) < 0.04);
  await until(async () => (await desktop.ask({ do: 'scroll', ticks: -99 })).ok && (await moved()) === 0);
  assert.deepEqual(await keys(), []);
});

test('the session knob steps both ways', async () => {
  await desktop.ask({ do: 'session', ticks: 2 });
  await until(async () => (await page.evaluate('app.session')) === 2);
  await desktop.ask({ do: 'session', ticks: -1 });
  await until(async () => (await page.evaluate('app.session')) === 1);
});

test('text is added to the composer unsent, the clipboard is put back, and send sends once', async () => {
  await page.evaluate("navigator.clipboard.writeText('what the user had copied')");
  await desktop.ask({ do: 'draft', text: '请帮我 <b>1</b>' });
  await desktop.ask({ do: 'turn', control: 'model', ticks: 1 }, { do: 'draft', text: 'then stop' });
  assert.equal(await draft(), '请帮我 <b>1</b> then stop');
  await until(async () => (await page.evaluate('navigator.clipboard.readText()')) === 'what the user had copied');
  assert.equal((await desktop.ask({ do: 'send', text: 'a keycap' })).brief, 'HAS DRAFT');
  assert.deepEqual(await done(), []);
  assert.equal((await desktop.ask({ do: 'send' })).ok, true);
  assert.equal((await desktop.ask({ do: 'send' })).brief, 'NO DRAFT');
  assert.deepEqual(await done(), ['sent 请帮我 <b>1</b> then stop']);
});

test('with another window in front, the app is brought forward and that window gets no key', async (t) => {
  await page.focus('#composer');
  const other = spawn('xev', ['-event', 'keyboard', '-event', 'focus'], { env: screen.env });
  t.after(() => other.kill());
  let events = '';
  other.stdout.on('data', (text) => {
    events += text;
  });
  await until(() => events.includes('FocusIn'));
  assert.equal((await desktop.ask({ do: 'draft', text: 'hello' })).ok, true);
  assert.equal(await draft(), 'hello');
  await until(() => events.includes('FocusOut'));
  assert.doesNotMatch(events, /KeyPress/);
});

test('the microphone is followed through its renaming, and Stop is not taken for it', async () => {
  assert.equal((await desktop.ask({ do: 'microphone' })).status.microphone, true);
  assert.equal((await desktop.ask({ do: 'microphone', on: true })).status.microphone, true);
  assert.equal((await desktop.ask({ do: 'stop' })).error, 'not-found');
  await page.evaluate("app.setMicrophone(false); document.getElementById('stop').hidden = false");
  await shown((now) => now.busy && now.microphone === false);
  assert.equal((await desktop.ask({ do: 'stop' })).ok, true);
  await until(async () => (await done()).length === 2);
  assert.deepEqual(await done(), ['microphone', 'stop']);
});

test('a renamed control gets no click or key and is named in the log, until the user overrides it', async () => {
  await page.locator('#composer').evaluate((composer) => composer.setAttribute('aria-label', '提示'));
  await shown((now) => now.busy === null);
  const reply = await desktop.ask({ do: 'send', text: 'a private prompt' });
  assert.deepEqual([reply.error, await keys(), await done()], ['not-found', [], []]);
  await until(() => desktop.log.includes('composer ["Prompt"]'));
  assert.doesNotMatch(desktop.log, /private/);
  assert.match(probe().stdout, /MISSING +composer/);

  screen.rename({ composer: '提示' });
  await desktop.ask({ do: 'send', text: 'hello' });
  assert.deepEqual(await done(), ['sent hello']);
});

test('a menu without the item is closed again with nothing picked', async () => {
  await page.evaluate("app.menus.actions = ['Rename', 'Delete']");
  assert.match((await desktop.ask({ do: 'fork' })).message, /fork \["Fork\*"\]/);
  assert.deepEqual([await done(), await page.locator('[role=menu]').count()], [[], 0]);
});

test('probe prints the tree and what it found, or else which apps are running', () => {
  const { stdout } = probe();
  assert.match(stdout, /button "Usage: context 42%/);
  for (const control of ['composer', 'model', 'effort', 'mode', 'usage', 'actions', 'microphone', 'transcript']) {
    assert.match(stdout, new RegExp(`found +${control}`));
  }
  assert.match(stdout, /found +sessions +3 buttons/);

  screen.rename({ app: 'claude' });
  const closed = probe();
  assert.equal(closed.status, 1);
  assert.match(closed.stderr, /No window of the app \["claude"\].*\nRunning apps: .*chrom/i);
});

test('a request that makes no sense is refused and the next is served', async () => {
  assert.equal((await desktop.ask({ do: 'turn', control: 'volume', ticks: 1 })).error, 'refused');
  assert.equal((await status()).mode, 'Manual');
});
