import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import axe from 'axe-core';
import { audit } from './audit.mjs';
import { useDesk } from './desk.mjs';
import { resize, SCENES, SIZES } from './scenes.mjs';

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
