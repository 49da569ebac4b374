// The brand: its name, mascot and icon. The deck and its build use only what this file exports.

import { compose, type Layer, mirror, type Sprite } from '../src/pixels.ts';
import { hats, smallCrabs } from './marks.ts';
import * as part from './parts.ts';

export const TITLE = 'SLOPDECK';
export const MASCOT = 'Clawd';

export const PALETTE: Record<string, string> = {
  O: '#ee7d4c',
  L: '#ffab7a',
  D: '#b9502c',
  E: '#6b2812',
  K: '#1c0c08',
  P: '#ff9f9a',
  R: '#f2495c',
  W: '#fff6e8',
  G: '#a6a6b4',
  g: '#474756',
  B: '#5470d8',
  b: '#34449a',
  C: '#7fd8ff',
  Y: '#ffd93b',
  N: '#4be37a',
  V: '#b78cff',
  v: '#6b44b8',
};

export type Expression = 'sleeping' | 'typing' | 'waving' | 'alarmed' | 'paused' | 'offline';

/** Frames in order, and the milliseconds that each lasts. The first one also serves as the still. */
export type Animation = { frames: Sprite[]; pace: number };

const { arm, claw, face, legs, sparkle } = part;
const WIDTH = 38;
const frame = (...layers: Layer[]): Sprite => compose(WIDTH, 28, layers);
const right = ([rows, x, y, edge]: Layer): Layer => [mirror(rows), WIDTH - x - (rows[0]?.length ?? 0), y, edge];
const pair = (layer: Layer): Layer[] => [layer, right(layer)];

function crab(top: number, look: Sprite, lookTop: number, feet: Sprite = []): Layer[] {
  return [
    [feet, 8, top + 15],
    [part.body, 8, top],
    [look, (WIDTH - (look[0]?.length ?? 0)) / 2, top + lookTop],
  ];
}

const sleeping = (breath: number, ...dreams: Layer[]): Sprite =>
  frame(
    [part.body, 8, 13],
    ...crab(13 - breath, breath ? face.snoring : face.asleep, 6),
    [part.nightcap, 2, 6 - breath],
    ...pair([claw.resting, 2, 22, 'E']),
    ...dreams,
  );

function typing(step: number): Sprite {
  const leftDown = step % 2 === 0;
  const nod = step % 4 < 2 ? 0 : 1;
  const hand = (down: boolean): Layer => [claw.down, down ? 4 : 3, down ? 17 : 14, 'E'];
  const clack: Layer = [part.clack, 0, 18];
  return frame(
    ...crab(7 + nod, step === 9 ? face.blinking : face.intent, 5, legs.standing),
    [part.headphones, 5, 3 + nod],
    [part.keyboard, 2, 23],
    hand(leftDown),
    right(hand(!leftDown)),
    leftDown ? clack : right(clack),
  );
}

const waving = (hop: number, ...glitter: Layer[]): Sprite =>
  frame(
    right([arm.raised, 4, 12 - hop]),
    ...crab(10 - hop, face.happy, 4, hop ? legs.jumping : legs.standing),
    right(hop ? [claw.shut, 3, 3, 'E'] : [claw.open, 0, 4]),
    [claw.down, 1, 18 - hop, 'E'],
    ...glitter,
  );

const alarmed = (hop: number): Sprite =>
  frame(
    ...pair([arm.bent, 3, 16 - hop * 2]),
    ...crab(10 - hop, face.startled, 2, hop ? legs.jumping : legs.standing),
    ...pair([hop ? claw.shut : claw.open, 0, 8 - hop * 2, 'E']),
    [part.bang, 17, 1 - hop],
    [hop ? [] : part.rays, 12, 2],
    [part.sweat, 28, hop],
  );

const paused = (steam: Sprite): Sprite =>
  frame(
    ...crab(10, face.cool, 3, legs.standing),
    [claw.down, 1, 18, 'E'],
    right([claw.resting, 0, 19, 'E']),
    [part.mug, 29, 10, 'E'],
    [steam, 30, 3],
  );

const offline = (rain: Sprite): Sprite =>
  frame(
    ...crab(13, face.out, 4),
    [claw.resting, 2, 22, 'E'],
    [part.plug, 31, 12],
    right([claw.shut, 0, 20, 'E']),
    [['gg', 'gg', 'gg', 'gg'], 33, 19],
    [part.cloud, 11, 2],
    [rain, 13, 9],
  );

export const ANIMATIONS: Record<Expression, Animation> = {
  sleeping: {
    pace: 3200,
    frames: [sleeping(0, [part.smallZ, 29, 7], [part.bigZ, 33, 0]), sleeping(1, [part.smallZ, 32, 12])],
  },
  typing: { pace: 300, frames: Array.from({ length: 12 }, (_, step) => typing(step)) },
  waving: {
    pace: 280,
    frames: [
      waving(0, [sparkle.big, 2, 5], [sparkle.small, 12, 2], [sparkle.big, 21, 1], [sparkle.small, 34, 20]),
      waving(1, [sparkle.small, 3, 10], [sparkle.big, 9, 0], [sparkle.small, 20, 3], [sparkle.big, 33, 19]),
    ],
  },
  alarmed: { pace: 420, frames: [alarmed(0), alarmed(1)] },
  paused: { pace: 1800, frames: [paused(part.steam), paused(mirror(part.steam))] },
  offline: { pace: 2400, frames: [offline(part.rain), offline(mirror(part.rain))] },
};

/** What only the phone shows: the other ways to go about a running turn, the calm ways to wait, and a rest. */
export type Pose = 'thinking' | 'commanding' | 'tidying' | 'company' | 'attentive' | 'curious' | 'resting';

const thinking = (dots: number): Sprite =>
  frame(
    ...crab(10, part.pondering, 3, legs.standing),
    [claw.down, 1, 18, 'E'],
    right([claw.shut, 6, 18, 'E']),
    [part.thought, 25, 0],
    [['WW', 'WW'], 31, 7],
    [['gg.'.repeat(dots), 'gg.'.repeat(dots)], 27, 2],
  );

const commanding = (step: number): Sprite =>
  frame(
    ...crab(4, face.intent, 4),
    [part.terminal, 10, 18, 'E'],
    [[step % 2 ? '' : 'WWW'], 15, 22],
    [['N'.repeat(step * 3 + 3)], 13, 24],
    ...pair([claw.down, 3, 16, 'E']),
  );

const tidying = (sweep: number): Sprite =>
  frame(
    ...crab(10, face.blinking, 5, legs.standing),
    [claw.down, 1, 18, 'E'],
    [part.broom, 29 + sweep * 2, 7],
    right([claw.shut, 3 - sweep * 2, 13, 'E']),
    [sweep ? [] : part.dust, 34, 19],
  );

const company = (hop: number): Sprite =>
  frame(
    ...crab(3, face.intent, 5, legs.standing),
    ...pair([claw.down, 1, 9, 'E']),
    [part.helper, 0, 21 - hop],
    [part.helper, 27, 20 + hop],
  );

const attentive = (snap: number): Sprite =>
  frame(
    right([arm.raised, 4, 12]),
    ...crab(10, face.attentive, 3, legs.standing),
    right([snap ? claw.shut : claw.open, 1, 4, 'E']),
    [claw.down, 1, 18, 'E'],
  );

const curious = (bob: number): Sprite =>
  frame(...crab(10, face.curious, 2, legs.standing), [claw.down, 1, 18, 'E'], right([claw.shut, 4, 17, 'E']), [
    part.query,
    31,
    3 - bob,
  ]);

const resting = frame(...crab(13, face.blinking, 5), ...pair([claw.resting, 2, 22, 'E']));

export const POSES: Record<Pose, Animation> = {
  thinking: { pace: 700, frames: [3, 0, 1, 2].map(thinking) },
  commanding: { pace: 600, frames: [2, 3, 0, 1].map(commanding) },
  tidying: { pace: 500, frames: [0, 1].map(tidying) },
  company: { pace: 500, frames: [0, 1].map(company) },
  attentive: { pace: 700, frames: [0, 1].map(attentive) },
  curious: { pace: 700, frames: [0, 1].map(curious) },
  resting: { pace: 60_000, frames: [resting] },
};

export type Hat = keyof typeof hats;
export const HATS = Object.keys(hats) as Hat[];

/** The rows that a hat needs above the tallest frame. */
const HEADROOM = 4;

/** A frame with a hat on. The hat takes the place of whatever was drawn right above the head. */
export function wearing(rows: Sprite, hat: Hat): Sprite {
  const head = rows.findIndex((row) => row.includes('L'.repeat(10)));
  const cleared = rows.map((row, y) => (y < head ? `${row.slice(0, 12)}${'.'.repeat(14)}${row.slice(26)}` : row));
  const large = hats[hat].flatMap((row) => Array<string>(2).fill(row.replace(/./g, '$&$&')));
  return compose(WIDTH, rows.length + HEADROOM, [
    [cleared, 0, HEADROOM],
    [large, 11, head + HEADROOM + 1 - large.length],
  ]);
}

export type Mood = keyof typeof smallCrabs;

export function smallCrab(mood: Mood, hat: Hat): Sprite {
  const { rows, head } = smallCrabs[mood];
  return compose(16, 14, [
    [rows, 0, 0],
    [hats[hat], 4, head - hats[hat].length],
  ]);
}

/** The app's icon. Its margin keeps the mascot inside the circle that Android may cut. */
export const icon = (): Sprite =>
  compose(48, 48, [
    [
      frame(...pair([arm.bent, 3, 16]), ...crab(10, face.intent, 4, legs.standing), ...pair([claw.open, 0, 8, 'E'])),
      5,
      7,
    ],
  ]);
