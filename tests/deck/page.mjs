// Drives the phone deck in a Playwright browser, as a person would.
import { PATIENCE_MS } from '../support/until.mjs';

export class DeckPage {
  /** What the page threw or its content security policy blocked. */
  errors = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (line) => /Content Security Policy/i.test(line.text()) && this.errors.push(line.text()));
  }

  /** The value of `data-state`. */
  state() {
    return this.page.locator('html').getAttribute('data-state');
  }

  waitForState(...states) {
    return this.page.waitForFunction((wanted) => wanted.includes(document.documentElement.dataset.state), states, {
      polling: 50,
    });
  }

  connected() {
    return this.waitForState('idle', 'running', 'done', 'attention', 'paused');
  }

  /** All the text on the screen as it was written, whatever case it is drawn in. */
  text() {
    return this.page.locator('body').textContent();
  }

  /** Moves on the deck's idea of the gateway's time, leaving its timers and so its connection alone. */
  skip(ms) {
    return this.page.evaluate((ms) => {
      const now = performance.now.bind(performance);
      performance.now = () => now() + ms;
    }, ms);
  }

  /** Waits for a string or a regular expression. */
  waitForText(text) {
    return this.page.locator('#deck', { hasText: text }).waitFor({ state: 'attached' });
  }

  /** The button whose name begins with `name`. */
  button(name) {
    const start = typeof name === 'string' ? new RegExp(`^${name.replace(/[^\w\s]/g, '\\$&')}`, 'i') : name;
    return this.page.getByRole('button', { name: start }).first();
  }

  /** Waits until the button takes touches, and returns it. */
  async armed(name) {
    const button = this.button(name);
    await button.and(this.page.locator(':not([aria-disabled="true"])')).waitFor();
    return button;
  }

  async tap(name) {
    await (await this.armed(name)).click();
  }

  /** Waits for a card, which must show `text` if that is given, and returns its id. */
  card(text) {
    return this.page.locator('[data-card]', { hasText: text }).getAttribute('data-card');
  }

  /** Waits until the card `id` has left, or with no id until there is no card. */
  cardGone(id) {
    return this.page.locator(id ? `[data-card="${id}"]` : '[data-card]').waitFor({ state: 'detached' });
  }

  /** Puts the pointer down on a button, armed or not. */
  async press(name) {
    await this.button(name).hover();
    await this.page.mouse.down();
  }

  release() {
    return this.page.mouse.up();
  }

  scrollToEnd() {
    return this.page.getByRole('region', { name: 'Payload' }).evaluate((box) => box.scrollTo(0, box.scrollHeight));
  }

  /** Holds a button until its card has left. */
  async hold(name) {
    const id = await this.card();
    await this.armed(name);
    await this.press(name);
    await this.cardGone(id);
    await this.release();
  }

  /** Reads the card to its end and holds Allow. */
  async allow() {
    await this.scrollToEnd();
    await this.hold('Allow');
  }

  /** Holds the first Always allow. */
  async always() {
    await this.scrollToEnd();
    await this.tap('More');
    await this.hold('Always allow');
  }

  async deny(message) {
    const id = await this.card();
    if (message) {
      await this.tap('More');
      await this.tap('Deny with a message');
      await this.type(message);
    } else await this.tap('Deny');
    await this.cardGone(id);
  }

  async denyAndStop() {
    const id = await this.card();
    await this.tap('More');
    await this.tap('Deny and stop');
    await this.cardGone(id);
  }

  async ask() {
    const id = await this.card();
    await this.tap('Ask in terminal');
    await this.cardGone(id);
  }

  /** Answers the question on screen with these choices. */
  async choose(...labels) {
    const several = (await this.button(labels[0]).getAttribute('aria-pressed')) !== null;
    for (const label of labels) await this.tap(label);
    if (several) await this.tap('Confirm');
  }

  /** Answers the question on screen with free text. */
  async answer(text) {
    await this.tap('Other');
    await this.type(text);
  }

  async type(text) {
    await this.page.getByRole('textbox').fill(text);
    await this.page.keyboard.press('Enter');
  }

  close() {
    return this.page.context().close();
  }
}

/**
 * Opens `link` on a new phone of 740x360 and waits until it is connected, unless `wait` is false.
 * `before(page)` runs ahead of loading. Other options go to Playwright's context.
 */
export async function openDeck(browser, link, { wait = true, before, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 740, height: 360 },
    locale: 'en-GB',
    timezoneId: 'UTC',
    serviceWorkers: 'block',
    ...options,
  });
  const deck = new DeckPage(await context.newPage());
  await before?.(deck.page);
  await deck.page.goto(link);
  if (wait) await deck.connected();
  return deck;
}
