import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/test-tools.mjs';

/** Starts the machine's Chromium, headless, with a throwaway profile and no traffic of its own. */
export function launchChromium({ args = [], ...options } = {}) {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', ...args],
    ...options,
  });
}
