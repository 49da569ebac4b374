// The demo's script: a day's work in about two minutes.

import type { Activity, Body, CardContent, Change, Node, Phase, SessionContent } from '../wire.ts';

/** Each beat changes one thing and then lasts for some seconds. A card lasts until it is answered, at most. */
export type Beat = [seconds: number, change: { clock: [hour: number, minute: number] } | Move | { card: CardContent }];

/** A session moves. `runs` is a call in progress, and null a compaction. */
export type Move = { who: keyof typeof CAST; phase: Phase; age?: number; runs?: Activity | null } & Partial<
  Pick<SessionContent, 'activity' | 'subagents' | 'failure'>
>;

export const CAST = {
  shop: { project: 'shop', who: { branch: 'checkout' } },
  api: { project: 'api', who: { title: 'New schema' } },
  docs: { project: 'docs', who: { branch: 'main' } },
  search: { project: 'shop', who: { title: 'Faster search' } },
};

/** Ids that look like real ones. */
export const idOf = (who: Move['who']): string => `${Object.keys(CAST).indexOf(who) + 4}c41e9d2`;

export const ran = (text: string, tier: Activity['tier'] = 'routine'): Activity => ({ verb: 'run', text, tier });
export const touched = (verb: Activity['verb'], text: string): Activity => ({ verb, text, tier: 'routine' });

const card = (who: Move['who'], tool: string, body: Body, rest?: Partial<CardContent>): { card: CardContent } => ({
  card: {
    project: CAST[who].project,
    session: idOf(who),
    subagent: null,
    tool,
    body,
    fields: [],
    risk: null,
    cut: false,
    suggestions: [],
    terminal: 'mirrors',
    challenge: null,
    ...rest,
  },
});

const DIFF = ` export function total(items) {
-  return sum(items) * 1.19;
+  const rate = taxRate(customer.country);
+  return sum(items) * (1 + rate);
 }`;

const CHANGE: Change = {
  added: 2,
  removed: 1,
  scope: null,
  caveat: null,
  numbers: [41, 42, 42, 43, 44],
  words: [
    [1, 22, 26],
    [3, 22, 32],
  ],
};

const STEPS: Node[][] = [
  ['Add ', ['code', ['orders_v2']], ' beside the old table'],
  ['Write to ', ['strong', ['both']], ' for a day'],
  ['Copy the history across in batches'],
  ['Switch reads over, then drop the old table'],
];
const PLAN: Node[] = [
  ['title', ['Move orders to the new schema']],
  ['list', STEPS.map((step, at): Node => ['item', [`${at + 1}.`, ...step]])],
];

export const DAY: Beat[] = [
  [4, { clock: [9, 2] }],
  [4, { who: 'shop', phase: 'running' }],
  [0, { who: 'search', phase: 'running', age: 312, subagents: 2 }],
  [0, { who: 'docs', phase: 'running', age: 40 }],
  [3, { who: 'shop', phase: 'running', activity: touched('edit', 'checkout.ts') }],
  [2, { who: 'shop', phase: 'running', activity: touched('write', 'checkout.test.ts') }],
  [
    20,
    card(
      'shop',
      'Bash',
      { type: 'command', command: 'npm test -- checkout', description: 'Run the checkout tests' },
      { suggestions: ['Bash(npm test *) in this project'] },
    ),
  ],
  [12, card('shop', 'Edit', { type: 'diff', path: 'src/cart.ts', diff: DIFF }, { change: CHANGE })],
  [6, { who: 'shop', phase: 'done' }],
  [7, { who: 'search', phase: 'running', subagents: 3, runs: ran('npm run bench') }],
  [6, { who: 'docs', phase: 'running', runs: null }],
  [5, { who: 'search', phase: 'failed', failure: 'overloaded' }],
  [4, { clock: [13, 37] }],
  [3, { who: 'api', phase: 'running', age: 131, activity: ran('cargo add sqlx', 'notable') }],
  [
    12,
    card('api', 'AskUserQuestion', {
      type: 'questions',
      questions: [
        {
          question: 'Where should orders live?',
          header: 'Storage',
          multiSelect: false,
          options: [
            { label: 'PostgreSQL', description: 'Scales up, and needs a server' },
            { label: 'SQLite', description: 'One file, nothing to run' },
          ],
        },
      ],
    }),
  ],
  [2, { who: 'docs', phase: 'running', age: 48, activity: touched('edit', 'install.md') }],
  [
    12,
    card(
      'api',
      'ExitPlanMode',
      { type: 'plan', plan: '' },
      { document: PLAN, modes: ['auto', 'acceptEdits', 'default'] },
    ),
  ],
  [5, { who: 'docs', phase: 'waiting' }],
  [6, { who: 'docs', phase: 'done' }],
  [
    12,
    card(
      'api',
      'Bash',
      { type: 'command', command: 'git push --force origin main', description: 'Publish the tidied history' },
      {
        risk: { tier: 'high', reason: 'loses commits', effects: ['drops 2 commits by the release bot'] },
        lessons: [{ scope: 'session', lines: ['allow git push --force origin main'] }],
      },
    ),
  ],
  [4, { who: 'api', phase: 'running', runs: ran('cargo test') }],
  [6, { who: 'api', phase: 'done' }],
  [6, { clock: [18, 20] }],
];
