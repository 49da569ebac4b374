// No blind approvals. These run on a frozen clock with real input.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bashRequest } from '../support/payloads.mjs';
import { onDesk } from './desk.mjs';
import { command, question } from './reporter.mjs';

const HIGH = { risk: { tier: 'high', reason: 'deletes files' } };
const LONG = Array.from({ length: 60 }, (_, line) => `echo ${line}`).join('\n');

onDesk('guards', (desk) => {
  /** `sent()` counts the answers that the page has tried to send. */
  async function dock(t, options) {
    const docked = await desk.dockFrozen(t, options);
    const { page } = docked.deck;
    await page.evaluate(() => {
      const send = fetch;
      window.answers = 0;
      window.fetch = (path, init) => {
        if (path.endsWith('/answer')) window.answers++;
        return send(path, init);
      };
    });
    const show = async (body, rest) => {
      const held = await docked.station.hold(body, rest);
      await docked.deck.card();
      await docked.pass(500);
      return held;
    };
    return { ...docked, page, show, sent: () => page.evaluate(() => window.answers) };
  }

  for (const [ms, rest] of [
    [500, {}],
    [1500, HIGH],
  ]) {
    test(`Allow takes ${ms} ms of holding, and letting go or sliding off starts it over`, async (t) => {
      const { deck, page, pass, show, sent } = await dock(t);
      const held = await show(command('ls'), rest);
      await deck.tap('Allow');
      for (const leave of [() => deck.release(), () => page.mouse.move(5, 5)]) {
        await deck.press('Allow');
        await pass(ms - 20);
        await leave();
        await pass(200);
        await deck.release();
      }
      assert.equal(await sent(), 0);
      await deck.press('Allow');
      await pass(ms + 50);
      assert.deepEqual(await held.answer, { action: 'allow' });
    });
  }

  test('a finger that slides off Allow cancels it, and one that stays allows', async (t) => {
    const { deck, page, pass, show, sent } = await dock(t, { hasTouch: true });
    const held = await show(command('ls'));
    const { x, y } = await (await deck.armed('Allow')).boundingBox();
    const cdp = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => cdp.send('Input.dispatchTouchEvent', { type, touchPoints });
    await touch('touchStart', { x: x + 20, y: y + 20 });
    await page.locator('.hold.down').waitFor();
    await touch('touchMove', { x: x + 20, y: y - 80 });
    await page.locator('.hold.down').waitFor({ state: 'detached' });
    await pass(1000);
    await touch('touchEnd');
    assert.equal(await sent(), 0);
    await touch('touchStart', { x: x + 20, y: y + 20 });
    await page.locator('.hold.down').waitFor();
    await pass(550);
    assert.deepEqual(await held.answer, { action: 'allow' });
  });

  test('touches are ignored until half a second has passed with none, also one that lifts later', async (t) => {
    const { station, deck, pass, sent } = await dock(t);
    const held = await station.hold(command('ls'));
    await deck.card();
    await pass(450);
    for (const name of ['Deny', 'Ask in terminal']) await deck.button(name).click({ force: true });
    await deck.press('Deny');
    await pass(600);
    await deck.release();
    assert.equal(await sent(), 0);
    await deck.tap('Deny');
    assert.deepEqual(await held.answer, { action: 'deny' });
  });

  test('a hold never carries over to the next card, by pointer or by key', async (t) => {
    const { workspace, station, deck, page, pass, show, sent } = await dock(t);
    const first = await show(command('first'));
    const second = await station.hold(command('second'), { project: 'api' });
    await station.hold(command('third'), { project: 'docs' });
    await deck.armed('Allow');
    await deck.press('Allow');
    await pass(400);
    await workspace.answer(first.id, { action: 'ask' });
    await deck.card('second');
    await pass(1500);
    await deck.release();

    await (await deck.armed('Allow')).focus();
    await page.keyboard.down('Enter');
    await pass(400);
    await workspace.answer(second.id, { action: 'ask' });
    await deck.card('third');
    await pass(500);
    for (const name of ['Allow', 'Deny']) {
      await deck.button(name).focus();
      await page.keyboard.down('Enter');
      await pass(700);
    }
    assert.equal(await sent(), 0);
  });

  test('a second tap on Deny does not land on Pause', async (t) => {
    const { deck, pass, show } = await dock(t, { viewport: { width: 360, height: 740 } });
    await show(command('ls'));
    await deck.deny();
    assert.equal(await deck.button('Pause').isEnabled(), false);
    await pass(500);
    await deck.armed('Pause');
  });

  test('a double tap does not answer the next question', async (t) => {
    const { deck, show, sent } = await dock(t);
    await show({ type: 'questions', questions: ['One?', 'Two?'].map((text) => question(text, { Yes: '', No: '' })) });
    await (await deck.armed('Yes')).dblclick();
    await deck.waitForText('Two?');
    assert.equal(await sent(), 0);
  });

  test('Allow and Always allow arm only once the end of a long command has been on screen', async (t) => {
    const { deck, page, pass, show, sent } = await dock(t);
    const held = await show(command(LONG), { suggestions: ['Bash(echo *)'] });
    await deck.waitForText('scroll to end');
    await deck.press('Allow');
    await pass(1000);
    await page.mouse.move(5, 5);
    await deck.release();
    await deck.tap('More');
    // Neither the dark Allow nor a larger screen may bring the end of a payload that is not being shown.
    for (let tap = 0; tap < 12; tap++) await deck.button('Allow').click({ force: true });
    await page.setViewportSize({ width: 740, height: 2000 });
    await pass(600);
    await page.setViewportSize({ width: 740, height: 360 });
    assert.equal(await deck.button('Always allow').isEnabled(), false);
    await pass(1500);
    await deck.tap('Back');
    await pass(500);
    assert.equal(await sent(), 0);

    const keys = await deck.button('Deny').boundingBox();
    await page.getByRole('region', { name: 'Payload' }).hover();
    await page.mouse.wheel(0, 5000);
    await deck.armed('Allow');
    assert.equal((await deck.button('Deny').boundingBox()).y, keys.y);
    await deck.press('Allow');
    await pass(550);
    assert.deepEqual(await held.answer, { action: 'allow' });
  });

  test('the scroll key only scrolls, however often it is tapped', async (t) => {
    const { deck, page, show, sent } = await dock(t, { viewport: { width: 568, height: 320 } });
    const options = Object.fromEntries(Array.from({ length: 9 }, (_, at) => [`Option ${at}`, 'What it means']));
    await show({ type: 'questions', questions: [question('Which?', options)] });
    const { x, y, width, height } = await (await deck.armed('Scroll down')).boundingBox();
    for (let tap = 0; tap < 8; tap++) await page.mouse.click(x + width / 2, y + height - 8);
    const [last, frame] = await Promise.all(
      [deck.button('Option 8'), page.getByRole('region')].map((one) => one.boundingBox()),
    );
    assert.ok(last.y + last.height <= frame.y + frame.height);
    assert.equal(await sent(), 0);
  });

  test('a command padded with spaces cannot hide its end', async (t) => {
    const { deck, show } = await dock(t);
    await show(command(`ls${' '.repeat(3000)}; rm -rf ~`));
    await deck.waitForText('scroll to end');
    assert.equal(await deck.button('Allow').isEnabled(), false);
  });

  test("a long description or field cannot keep the command's end off the screen", async (t) => {
    const { deck, page, show } = await dock(t, { viewport: { width: 568, height: 320 } });
    const chatter = 'This is harmless. '.repeat(200);
    await show(command(LONG, chatter), { fields: [{ name: 'note', value: chatter }] });
    await page.keyboard.press('End');
    await deck.armed('Allow');
    const panel = await page.getByRole('region', { name: 'Payload' }).boundingBox();
    assert.ok((await page.getByText('echo 59').boundingBox()).y >= panel.y);
  });

  test('a cut card offers no Allow', async (t) => {
    const { workspace, deck, page, pass } = await dock(t);
    await workspace.hold(bashRequest(`echo ${'x'.repeat(70_000)}`));
    await deck.card('Cut short');
    await pass(500);
    await deck.tap('More');
    assert.equal(await page.getByRole('button', { name: /allow/i }).count(), 0);
  });

  test('a card is read and allowed with the keyboard alone', async (t) => {
    const { deck, page, pass, show } = await dock(t);
    const held = await show(command(LONG));
    await page.keyboard.press('End');
    await deck.armed('Allow');
    const stops = [];
    while (stops.length < 5) {
      await page.keyboard.press('Tab');
      stops.push(await page.evaluate(() => document.activeElement.textContent));
    }
    assert.deepEqual(stops, ['Pause', 'Ask in terminal', 'More', 'Deny', 'Allow hold']);
    await page.keyboard.down('Space');
    await pass(550);
    assert.deepEqual(await held.answer, { action: 'allow' });
  });
});
