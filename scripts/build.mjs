// `npm run build [-- [--ship] PART…]`: the gateway into dist/, and programs into target/release/. wrangler runs this too.
// With `--ship` the programs are tuned as for a release, and go into target/ship/. The Worker is always tuned.
import { buildDeck, buildPrograms, buildWorker, packKeypad, tuneForShipping } from './lib/builds.mjs';
import { main, run, Stop } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

function buildKeypad() {
  run(node, ['scripts/keypad-art.mjs']);
  buildPrograms('slopdeck-keypad');
  packKeypad();
}

/** @type {Record<string, (() => void)[]>} */
const PARTS = {
  worker: [buildWorker],
  deck: [buildDeck],
  gateway: [buildWorker, buildDeck],
  cli: [() => buildPrograms('slopdeck')],
  keypad: [buildKeypad],
  voice: [() => buildPrograms('slopdeck-voice')],
  desktop: [() => buildPrograms('slopdeck-desktop')],
};

await main(() => {
  if (process.argv.includes('--ship')) tuneForShipping();
  const named = process.argv.slice(2).filter((word) => word !== '--ship');
  const wanted = named.length > 0 ? named : ['gateway', 'cli'];
  const unknown = wanted.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Stop(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  useToolchain({ rust: wanted.some((part) => part !== 'deck') });
  installPackages();
  for (const build of wanted.flatMap((part) => PARTS[part] ?? [])) build();
});
