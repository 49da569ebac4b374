// How long a workstation takes to grade the longest command that a card can hold.
//
// Each command repeats one costly piece up to 64 KiB. The time is that of a whole `slopdeck risk` process, from its
// start to its exit, with 50 of a person's own rules. The worst command is the one with the highest median of 5 runs.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program, scratch } from '../tests/support/paths.mjs';

const CARD_BYTES = 64 * 1024;
const TARGET_MS = 50;
const RUNS = 5;

/** What each command starts with, repeats, and ends with. */
const SHAPES = [
  ...[
    'a;',
    ':;',
    'echo a;',
    '$(a)',
    'x=$x$x;',
    'x=1;',
    '{a,b}',
    '>b;',
    'cd a;',
    'mv a b;',
    'A-B a;',
    'rm -rf dist;',
    'cat ~/a/b/../c;',
    'git -C a push;',
    'npm run a;',
    'tool aa bb cc;',
    'bash -c "a;b";',
    'cat <<E\nE\n',
  ].map((piece) => ['', piece, '']),
  ['cat ', 'abcd ', ''],
  ['cat ', '* ', ''],
  ['rm -rf ', 'dist ', ''],
  ['echo ', '$A', ''],
  ['git ', '-a a ', ''],
  ['gcloud ', 'a ', ''],
  ['curl ', '-a ', ''],
  ['make ', 'aa-bb ', ''],
  ['find . ', '-exec a {} + ', ''],
  ['for a in ', 'abcd ', '; do b; done'],
  ['parallel a ::: ', 'a ', ''],
  ['python -c "', "system('a b');", '"'],
  ['python -c "', "\\'", '"'],
  ["psql -c '", 'a;', "'"],
];

/** @returns {Promise<{ measure: string, value: string, target?: string, met?: boolean }[]>} */
export default async function measure() {
  const folder = scratch('risk');
  const rules = Array.from({ length: 50 }, (_, index) => `${index % 2 ? 'gate' : 'allow'} tool${index} run *\n`);
  writeFileSync(join(folder, 'rules.txt'), rules.join(''));
  const time = (/** @type {string} */ input) => {
    const times = Array.from({ length: RUNS }, () => {
      const start = performance.now();
      const options = { input, env: { HOME: folder, SLOPDECK_DIR: folder } };
      const { status, stdout, stderr } = spawnSync(program('slopdeck'), ['risk', '-'], options);
      if (status !== 0 || stdout.includes('too long')) throw new Error(`not graded: ${stdout}${stderr}`);
      return performance.now() - start;
    });
    return times.toSorted((a, b) => a - b)[RUNS >> 1];
  };
  const filled = (/** @type {string[]} */ [start, piece, end]) =>
    start + piece.repeat(Math.floor((CARD_BYTES - start.length - end.length) / piece.length)) + end;
  const worst = Math.max(...SHAPES.map(filled).map(time));
  const notes = time(filled(["cat > notes.md <<'EOF'\n", 'A line of notes about the build.\n', 'EOF']));
  return [
    { measure: 'Grading a here-document of 64 KiB', value: `${notes.toFixed(1)} ms` },
    {
      measure: `Grading the worst of ${SHAPES.length} commands of 64 KiB`,
      value: `${worst.toFixed(1)} ms`,
      target: `under ${TARGET_MS} ms`,
      met: worst < TARGET_MS,
    },
  ];
}
