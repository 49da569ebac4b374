import { chromium } from 'playwright-core';
import { findChromium, findHeadlessChromium } from '../../scripts/lib/test-tools.mjs';
import { scratch } from './paths.mjs';

/** Launch options for the machine's Chromium, with a throwaway HOME and no traffic of its own. */
export const quietChromium = ({ args = [], ...options } = {}) => ({
  executablePath: findChromium(),
  env: { PATH: process.env.PATH, HOME: scratch('browser') },
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', ...args],
  ...options,
});

export const launchChromium = (options) =>
  chromium.launch(quietChromium({ executablePath: findHeadlessChromium(), ...options }));
