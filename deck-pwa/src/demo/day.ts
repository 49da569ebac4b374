// The demo's script: a day's work in about two minutes.

import type { Activity, Body, CardContent, Change, Node, Phase } from '../wire.ts';

/** Each beat changes one thing and then lasts for some seconds. A card lasts until it is answered, at most. */
export type Beat = [
  seconds: number,
  change:
    | { clock: [hour: number, minute: number] }
    | { project: string; phase: Phase; activity?: Activity; age?: number }
    | { card: CardContent },
];

const ran = (text: string, tier: Activity['tier'] = 'routine'): Activity => ({ verb: 'run', text, tier });
const touched = (verb: Activity['verb'], text: string): Activity => ({ verb, text, tier: 'routine' });

const card = (project: string, tool: string, body: Body, rest?: Partial<CardContent>): { card: CardContent } => ({
  card: {
    project,
    session: '7c41e9d2',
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
  [4, { project: 'shop', phase: 'running' }],
  [3, { project: 'shop', phase: 'running', activity: touched('edit', 'checkout.ts') }],
  [2, { project: 'shop', phase: 'running', activity: touched('write', 'checkout.test.ts') }],
  [
    20,
    card(
      'shop',
      'Bash',
      { type: 'command', command: 'npm test -- checkout', description: 'Run the checkout tests' },
      { suggestions: ['Bash(npm test *) in this project'] },
    ),
  ],
  [3, { project: 'shop', phase: 'running', activity: ran('npm test -- checkout') }],
  [12, card('shop', 'Edit', { type: 'diff', path: 'src/cart.ts', diff: DIFF }, { change: CHANGE })],
  [6, { project: 'shop', phase: 'done' }],
  [4, { clock: [13, 37] }],
  [3, { project: 'api', phase: 'running', age: 131, activity: ran('cargo add sqlx', 'notable') }],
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
  [2, { project: 'docs', phase: 'running', age: 48, activity: touched('edit', 'install.md') }],
  [
    12,
    card(
      'api',
      'ExitPlanMode',
      { type: 'plan', plan: '' },
      { document: PLAN, modes: ['auto', 'acceptEdits', 'default'] },
    ),
  ],
  [5, { project: 'docs', phase: 'waiting' }],
  [6, { project: 'docs', phase: 'done' }],
  [
    12,
    card(
      'api',
      'Bash',
      { type: 'command', command: 'git push --force origin main', description: 'Publish the tidied history' },
      { risk: { tier: 'high', reason: 'overwrites remote history' } },
    ),
  ],
  [3, { project: 'api', phase: 'running', activity: ran('cargo test') }],
  [6, { project: 'api', phase: 'done' }],
  [6, { clock: [18, 20] }],
];
