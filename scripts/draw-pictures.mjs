// Makes the deck's pictures in docs/img: stills from a real gateway, and the demo in motion.
// With `--all FOLDER` it instead writes a sheet of every screen at each size, to look over. Names after it
// choose among the screens.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { decode, encode } from 'fast-png';
import gifenc from 'gifenc';
import { openDeck } from '../tests/deck/page.mjs';
import { Reporter } from '../tests/deck/reporter.mjs';
import { resize, SCENES, SIZES } from '../tests/deck/scenes.mjs';
import { launchChromium } from '../tests/support/browser.mjs';
import { startGateway } from '../tests/support/gateway.mjs';
import { root } from '../tests/support/paths.mjs';

/** @typedef {{ width: number, height: number, pixels: Int32Array }} Picture Each pixel is 0xRRGGBB, or CLEAR. */

const CLEAR = -1;
const FRAME_MS = 100;
const STILLS = {
  'deck-states': ['idle', 'many', 'company', 'done', 'five', 'limited', 'paused', 'offline'],
  'deck-cards': ['risky', 'diff', 'five-question', 'plan'],
};

/** @type {(width: number, height: number, colour: (x: number, y: number) => number) => Picture} */
function paint(width, height, colour) {
  const pixels = new Int32Array(width * height).map((_, at) => colour(at % width, Math.floor(at / width)));
  return { width, height, pixels };
}

/** @type {(screenshot: Buffer) => Picture} A screenshot in the body of a blocky phone. */
function inPhone(screenshot) {
  const { width, height, data, channels } = decode(screenshot);
  const [side, top, block] = [32, 16, 4];
  return paint(width + 2 * side, height + 2 * top, (x, y) => {
    const [across, down] = [x - side, y - top];
    if (across >= 0 && across < width && down >= 0 && down < height) {
      const at = (down * width + across) * channels;
      return (data[at] << 16) | (data[at + 1] << 8) | data[at + 2];
    }
    const column = Math.floor(Math.min(x, width + 2 * side - 1 - x) / block);
    const row = Math.floor(Math.min(y, height + 2 * top - 1 - y) / block);
    const inside = Math.min(column, row, column + row - 3);
    if (inside <= 0) return inside < 0 ? CLEAR : 0x5d5b68;
    const speaker = x < side && column === 4 && Math.abs(down - height / 2) < 36;
    return speaker ? 0x5d5b68 : 0x222128;
  });
}

/** @type {(pictures: Picture[], columns: number) => Picture} */
function sheet(pictures, columns) {
  const gap = 16;
  const [{ width, height }] = pictures;
  const rows = Math.ceil(pictures.length / columns);
  return paint(columns * (width + gap) - gap, rows * (height + gap) - gap, (x, y) => {
    const picture = pictures[Math.floor(y / (height + gap)) * columns + Math.floor(x / (width + gap))];
    const [across, down] = [x % (width + gap), y % (height + gap)];
    return picture && across < width && down < height ? picture.pixels[down * width + across] : CLEAR;
  });
}

/**
 * The commonest colours, kept exact so that flat areas stay flat. Index 0 is clear.
 * @type {(pictures: Picture[]) => { palette: number[][], index: (colour: number) => number }}
 */
function choosePalette(pictures) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { pixels } of pictures) {
    for (const colour of pixels) if (colour > 0) counts.set(colour, (counts.get(colour) ?? 0) + 1);
  }
  /** @type {(colour: number) => number[]} */
  const rgb = (colour) => [colour >> 16, (colour >> 8) & 255, colour & 255];
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 254);
  const opaque = [0, ...commonest.map(([colour]) => colour)].map(rgb);
  const indexes = new Map(
    [...counts.keys(), 0].map((colour) => [colour, 1 + gifenc.nearestColorIndex(opaque, rgb(colour))]),
  );
  return { palette: [[0, 0, 0], ...opaque], index: (colour) => indexes.get(colour) ?? 0 };
}

/** @type {(picture: Picture) => Uint8Array} */
function png(picture) {
  const { palette, index } = choosePalette([picture]);
  const { width, height, pixels } = picture;
  const image = { width, height, channels: 1, data: Uint8Array.from(pixels, index) };
  return encode({ ...image, palette: palette.map((colour, at) => [...colour, at ? 255 : 0]) }, { zlib: { level: 9 } });
}

/** @type {(shots: { shot: Buffer, ms: number }[]) => Uint8Array} Each frame holds only what changed. */
function gif(shots) {
  const frames = shots.map(({ shot }) => inPhone(shot));
  const { palette, index } = choosePalette(frames);
  const encoder = gifenc.GIFEncoder();
  for (const [at, { width, height, pixels }] of frames.entries()) {
    const before = frames[at - 1]?.pixels;
    const changes = Uint8Array.from(pixels, (colour, pixel) => (colour === before?.[pixel] ? 0 : index(colour)));
    encoder.writeFrame(changes, width, height, {
      palette: at ? undefined : palette,
      delay: shots[at].ms,
      transparent: true,
      dispose: 1,
    });
  }
  encoder.finish();
  return encoder.bytes();
}

const { values, positionals } = parseArgs({ options: { all: { type: 'string' } }, allowPositionals: true });
const { all } = values;
const folder = all ?? join(root, 'docs/img');
const gateway = await startGateway();
const browser = await launchChromium({ args: ['--disable-lcd-text'] });

/** @type {(name: string, sizes: object[]) => Promise<Picture[]>} One screen, at each size. */
async function photograph(name, sizes) {
  const workspace = await gateway.workspace();
  const station = new Reporter(workspace, gateway);
  const deck = await openDeck(browser, station.link, { reducedMotion: 'reduce' });
  await SCENES[name]({ workspace, station, deck });
  await deck.page.locator('[data-flash]').waitFor({ state: 'detached' });
  const cdp = await deck.page.context().newCDPSession(deck.page);
  const pictures = [];
  for (const size of sizes) {
    await resize(deck.page, cdp, size);
    pictures.push(inPhone(await deck.page.screenshot()));
  }
  await deck.close();
  return pictures;
}

/** @type {() => Promise<{ shot: Buffer, ms: number }[]>} The demo's first turn, on a clock that is stepped. */
async function film() {
  /** @type {(page: import('playwright-core').Page) => Promise<void>} */
  const before = (page) => page.clock.pauseAt(new Date('2026-06-09T09:00:00Z'));
  const deck = await openDeck(browser, `${gateway.url}/?demo`, { before });
  const { page } = deck;
  const shots = [];
  /** @type {(ms: number) => Promise<void>} */
  const roll = async (ms) => {
    for (let passed = 0; passed < ms; passed += FRAME_MS) {
      await page.evaluate((step) => {
        // CSS animations keep real time unless they are stepped too.
        for (const animation of document.getAnimations()) {
          animation.currentTime = animation.playState === 'paused' ? animation.currentTime + step : 0;
          animation.pause();
        }
      }, FRAME_MS);
      const shot = await page.screenshot();
      if (shots.at(-1)?.shot.equals(shot)) shots.at(-1).ms += FRAME_MS;
      else shots.push({ shot, ms: FRAME_MS });
      await page.clock.runFor(FRAME_MS);
    }
  };
  const allow = async () => {
    await roll(2200);
    await deck.press('Allow');
    await roll(600);
    await deck.release();
  };
  await page.clock.runFor(6500);
  await roll(6500);
  await allow();
  await roll(3000);
  await allow();
  await roll(3500);
  await page.clock.runFor(2500);
  await roll(2800);
  return shots;
}

try {
  mkdirSync(folder, { recursive: true });
  for (const [name, scenes] of Object.entries(
    all ? { all: positionals.length > 0 ? positionals : Object.keys(SCENES) } : STILLS,
  )) {
    const sizes = all ? SIZES : { phone: SIZES.phone };
    const screens = [];
    for (const scene of scenes) screens.push(await photograph(scene, Object.values(sizes)));
    for (const [at, size] of Object.keys(sizes).entries()) {
      const pictures = screens.map((screen) => screen[at]);
      const columns = all ? (SIZES[size].width < SIZES[size].height ? 8 : 4) : 2;
      writeFileSync(join(folder, `${all ? size : name}.png`), png(sheet(pictures, columns)));
    }
  }
  if (!all) writeFileSync(join(folder, 'deck.gif'), gif(await film()));
} finally {
  await browser.close();
  await gateway.stop();
}
