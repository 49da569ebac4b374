import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import axe from 'axe-core';
import { useDesk } from './desk.mjs';
import { resize, SCENES, SIZES } from './scenes.mjs';

/** Runs in the page, and lists what is wrong with it. */
function audit({ left = 0, right = 0, bottom = 0 }) {
  const DRIFT = 4;
  const faults = [];
  const fault = (element, what) =>
    faults.push(`${element.className || element.tagName} "${element.textContent.slice(0, 24)}" ${what}`);
  const shown = [...document.querySelectorAll('main *')].filter(
    (element) =>
      element.checkVisibility({ visibilityProperty: true }) && !element.closest('.unseen, .square span, path'),
  );
  for (const element of shown) {
    const box = element.getBoundingClientRect();
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasText && Number.parseFloat(getComputedStyle(element).fontSize) < 14) fault(element, 'is under 14 px');
    if (element.matches('button, a, input') && Math.min(box.width, box.height) < 47.99)
      fault(element, 'is under 48 px');
    if (!element.closest('.clip') || element.matches('.clip')) {
      const across = box.left >= left - DRIFT && box.right <= innerWidth - right + DRIFT;
      const down = element.closest('.contents') || (box.top >= -DRIFT && box.bottom <= innerHeight - bottom + DRIFT);
      if (!across || !down) fault(element, 'is off the screen');
    }
    if (element.matches('.key, .readout, .who') && element.scrollWidth > element.clientWidth + 1)
      fault(element, 'overflows');
  }
  const blocks = shown.filter((element) =>
    element.matches(
      '.mascot, .readout > *, .title, .bubble, .count, footer .key, .gauge, .last, .who > *, .queue, .facts, .well',
    ),
  );
  for (const [at, one] of blocks.entries()) {
    for (const other of blocks.slice(at + 1)) {
      const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
      const overlap = Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
      if (overlap > 3) fault(one, `overlaps ${other.getAttribute('class')}`);
    }
  }
  const mascot = document.querySelector('.ambient .mascot');
  if (mascot && mascot.getBoundingClientRect().height < innerHeight / 3)
    faults.push('Clawd is under a third of the height');
  if (getComputedStyle(document.documentElement).backgroundColor !== 'rgb(0, 0, 0)') faults.push('it is not on black');
  return faults;
}

describe('every screen at every size', { concurrency: 2 }, () => {
  const desk = useDesk();
  for (const [name, stage] of Object.entries(SCENES)) {
    test(`${name} fits, has large text and targets, and no serious axe finding`, async (t) => {
      const docked = await desk.dock(t, { locale: 'en-US', reducedMotion: 'reduce' });
      const { page } = docked.deck;
      await stage(docked);
      await page.evaluate(() => document.fonts.ready);
      const cdp = await page.context().newCDPSession(page);
      for (const [size, screen] of Object.entries(SIZES)) {
        await resize(page, cdp, screen);
        assert.deepEqual(await page.evaluate(audit, screen.insets ?? {}), [], size);
      }
      await resize(page, cdp, SIZES.phone);
      await page.locator('[data-flash]').waitFor({ state: 'detached' });
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
        [],
      );
    });
  }
});
