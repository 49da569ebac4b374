// Draws pixel art: the mascot's frames, and the small icons.

import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import {
  ANIMATIONS,
  type Expression,
  type Hat,
  MASCOT,
  type Mood,
  PALETTE,
  POSES,
  type Pose,
  smallCrab,
  wearing,
} from '../../brand/index.ts';
import { type Sprite, sprite, trace } from '../pixels.ts';

const ICONS = {
  pause: sprite`##..## ##..## ##..## ##..## ##..## ##..##`,
  play: sprite`.#..... .##.... .###... .####.. .###... .##.... .#.....`,
  check: sprite`......# .....## #...### ##.###. #####.. .###... ..#....`,
  cross: sprite`##...## ###.### .#####. ..###.. .#####. ###.### ##...##`,
  stop: sprite`###### ###### ###### ###### ###### ######`,
  down: sprite`..###.. ..###.. ..###.. ####### .#####. ..###.. ...#...`,
  warning: sprite`...#... ..###.. ..#.#.. .##.##. .#####. ###.### #######`,
  hourglass: sprite`####### .#...#. ..#.#.. ...#... ..###.. .#####. #######`,
  question: sprite`.#####. ##...## ....##. ...##.. ...##.. ....... ...##..`,
  lock: sprite`..###.. .#...#. .#...#. ####### ###.### ###.### #######`,
  sliders: sprite`.##.... ####### .##.... ....... ....##. ####### ....##.`,
  terminal: sprite`##...... .##..... ..##.... .##..... ##...... ........ ....####`,
  next: sprite`.##.... ..##... ...##.. ....##. ...##.. ..##... .##....`,
};

export type IconName = keyof typeof ICONS;

const box = (rows: Sprite): string => `0 0 ${rows[0]?.length} ${rows.length}`;

const traced = new WeakMap<Sprite, ReturnType<typeof trace>>();

function paths(rows: Sprite): ReturnType<typeof trace> {
  const known = traced.get(rows) ?? trace(rows);
  traced.set(rows, known);
  return known;
}

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox={box(ICONS[name])} aria-hidden="true">
      <path d={paths(ICONS[name])[0]?.[1]} />
    </svg>
  );
}

const coloured = (rows: Sprite): JSX.Element[] =>
  paths(rows).map(([letter, path]) => <path key={letter} d={path} fill={PALETTE[letter] ?? 'currentColor'} />);

export function SmallCrab({ mood, hat }: { mood: Mood; hat: Hat }): JSX.Element {
  const rows = useMemo(() => smallCrab(mood, hat), [mood, hat]);
  return (
    <svg class="crab" viewBox={box(rows)} aria-hidden="true" data-mood={mood} data-hat={hat}>
      {coloured(rows)}
    </svg>
  );
}

const calm = matchMedia('(prefers-reduced-motion: reduce)');

/** A `pose` is drawn in place of the `expression`. */
export type Bearing = { expression: Expression; pose?: Pose };

/** Frames are swapped by a timer: a CSS animation would keep the compositor busy between them. */
export function Mascot({ expression, pose, hat, moving }: Bearing & { hat?: Hat; moving: boolean }): JSX.Element {
  const { frames: bare, pace } = pose ? POSES[pose] : ANIMATIONS[expression];
  const frames = useMemo(() => (hat ? bare.map((rows) => wearing(rows, hat)) : bare), [bare, hat]);
  const [frame, setFrame] = useState(0);
  useEffect(() => {
    setFrame(0);
    if (!moving) return;
    const timer = setInterval(() => setFrame((at) => (calm.matches || document.hidden ? 0 : at + 1)), pace);
    return () => clearInterval(timer);
  }, [frames, pace, moving]);
  return (
    <svg
      class="mascot"
      viewBox={box(frames[0] ?? [])}
      role="img"
      aria-label={`${MASCOT}, ${pose ?? expression}${hat ? `, with the ${hat}` : ''}`}
      data-expression={expression}
      data-pose={pose}
      data-hat={hat}
    >
      {coloured(frames[frame % frames.length] ?? [])}
    </svg>
  );
}
