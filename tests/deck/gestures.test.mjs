// A gesture belongs to one card, and what a person has done on a card stays with it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { onDesk } from './desk.mjs';
import { command, question } from './reporter.mjs';

const LONG = Array.from({ length: 200 }, (_, line) => `echo ${line}`).join('\n');
const options = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`Option ${at}`, 'Its meaning']));
const asking = (count, rest) => ({ type: 'questions', questions: [question('Which?', options(count), rest)] });
const scrolled = (deck) => deck.page.locator('.scroller').evaluate((box) => box.scrollTop);

onDesk('gestures', (desk) => {
  test('taps that go on after their card has left answer nothing until they pause', async (t) => {
    const { station, deck, pass } = await desk.dockFrozen(t, { hasTouch: true });
    const plan = await station.hold({ type: 'plan', plan: LONG });
    const next = await station.hold(asking(4), { project: 'api' });
    await deck.card('+1 waiting');
    await pass(500);
    const { x, y, height } = await (await deck.armed('Scroll down')).boundingBox();
    const tap = () => deck.page.touchscreen.tap(x + 10, y + height * 0.6);
    await tap();
    await plan.hangUp();
    await deck.card('Which?');
    for (let taps = 0; taps < 9; taps++) {
      await pass(333);
      await tap();
    }
    assert.equal(await deck.button('Option 0').isEnabled(), false);
    await pass(500);
    await tap();
    assert.equal((await next.answer).action, 'choose', 'the same place answers after a pause');
  });

  test('a press on the top edge of a key counts, although the key sinks under it', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(asking(2));
    const key = await deck.armed('Option 1');
    const { x, y } = await key.boundingBox();
    await deck.page.mouse.move(x + 20, y + 1);
    await deck.page.mouse.down();
    assert.ok((await key.boundingBox()).y > y + 1, 'the key has sunk');
    await deck.release();
    assert.equal((await held.answer)?.action, 'choose');
  });

  test("typing that was meant for one card neither enters nor sends another's half-written denial", async (t) => {
    const { station, deck } = await desk.dock(t);
    const { keyboard } = deck.page;
    const other = await station.hold(command('other'), { project: 'api' });
    const mine = await station.hold(command('mine'));
    for (const [name, text] of [
      ['other', 'Half'],
      ['mine', 'Use '],
    ]) {
      await deck.card(name);
      for (const key of ['More', 'Deny with a message']) await deck.tap(key);
      await keyboard.type(text);
      if (name === 'other') await deck.tap('Next');
    }
    await mine.hangUp();
    await deck.cardGone(mine.id);
    await keyboard.type('pnpm instead', { delay: 80 });
    await keyboard.press('Enter');
    await deck.armed('Deny');
    assert.equal(await deck.page.getByRole('textbox').inputValue(), 'Half');
    await deck.page.getByRole('textbox').click();
    await keyboard.press('End');
    await keyboard.type(' done');
    await keyboard.press('Enter');
    assert.deepEqual(await other.answer, { action: 'deny', message: 'Half done' });
  });

  test('text under Other… stays beside the ticks, and a double tap on Back sends nothing', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(asking(2, { multiSelect: true }));
    for (const key of ['Option 0', 'Other']) await deck.tap(key);
    await deck.page.keyboard.type('And mine');
    await (await deck.armed('Back')).dblclick();
    await deck.armed('Your answer And mine');
    for (const key of ['Option 1', 'Confirm']) await deck.tap(key);
    assert.deepEqual(await held.answer, { action: 'choose', answers: [['Option 0', 'Option 1', 'And mine']] });
  });

  test('Deny and stop sends the message, and one that is too long is kept whole and refused', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(command('ls'));
    for (const key of ['More', 'Deny with a message']) await deck.tap(key);
    await deck.page.keyboard.insertText('x'.repeat(2500));
    await deck.waitForText('this has 500 more');
    assert.equal((await deck.page.getByRole('textbox').inputValue()).length, 2500);
    for (const key of await deck.page.getByRole('button', { name: /^Deny/ }).all()) assert.ok(await key.isDisabled());
    await deck.page.getByRole('textbox').fill('Wait for me');
    for (const key of ['Back', 'Deny and stop']) await deck.tap(key);
    assert.deepEqual(await held.answer, { action: 'stop', message: 'Wait for me' });
  });

  test('an edit opens with its change on screen, and a tab does not look like spaces', async (t) => {
    const { station, deck } = await desk.dock(t, { viewport: { width: 568, height: 320 } });
    const diff = `${` ${'context '.repeat(40)}\n`.repeat(3)}-\tmake all\n+    make all`;
    await station.hold({ type: 'diff', path: '/home/dev/shop/Makefile', diff }, { tool: 'Edit' });
    await deck.armed('Allow');
    const frame = await deck.page.locator('.scroller').boundingBox();
    for (const row of ['.removed', '.added']) {
      const { y, height } = await deck.page.locator(row).boundingBox();
      assert.ok(y >= frame.y && y + height <= frame.y + frame.height + 1, row);
    }
    const arrow = await deck.page.locator('.removed .tab').evaluate((tab) => getComputedStyle(tab, '::before').content);
    assert.deepEqual([arrow, await deck.page.locator('.added .tab').count()], ['"→"', 0]);
    assert.match(await deck.page.locator('.facts').textContent(), /Makefile/);
  });

  test('a high-risk answer that was refused takes the whole hold again', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(command('git push --force'), { risk: { tier: 'high', reason: 'overwrites' } });
    await deck.page.route('**/answer', (route) => route.fulfill({ status: 400, json: { error: 'No.' } }), { times: 1 });
    await deck.armed('Allow');
    await deck.press('Allow');
    await deck.waitForText('your Allow was not sent: No.');
    await deck.release();
    const keys = await deck.page.locator('button').allTextContents();
    assert.deepEqual(keys, ['Pause', 'Ask in terminal', 'More', 'Deny', 'Allow hold 1.5 s']);
    await deck.hold('Allow');
    assert.deepEqual(await held.answer, { action: 'allow' });
  });

  test("Next and back keeps a question's place, and that a command was read", async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.hold(asking(12));
    await station.hold(command(LONG), { project: 'api' });
    await deck.tap('Scroll down');
    const place = await scrolled(deck);
    assert.ok(place > 0);
    await deck.tap('Next');
    await deck.card('echo 199');
    await deck.scrollToEnd();
    await deck.armed('Allow');
    await deck.page.locator('.scroller').evaluate((box) => box.scrollTo(0, 0));
    await deck.tap('Next');
    await deck.armed('Option 0');
    assert.equal(await scrolled(deck), place);
    await deck.tap('Next');
    await deck.armed('Allow');
  });
});
