// Draws pixel art: the mascot's frames, and the small icons.

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ANIMATIONS, type Expression, MASCOT, PALETTE, POSES, type Pose } from '../../brand/index.ts';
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
  bolt: sprite`...###. ..###.. .###... ####### ...###. ..###.. .##....`,
};

export type IconName = keyof typeof ICONS;

const box = (rows: Sprite): string => `0 0 ${rows[0]?.length} ${rows.length}`;

const traced = new Map<Sprite, ReturnType<typeof trace>>();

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

const calm = matchMedia('(prefers-reduced-motion: reduce)');

/** Frames are swapped by a timer: a CSS animation would keep the compositor busy between them. */
export function Mascot({
  expression,
  pose,
  moving,
}: {
  expression: Expression;
  pose?: Pose;
  moving: boolean;
}): JSX.Element {
  const { frames, pace } = pose ? POSES[pose] : ANIMATIONS[expression];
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
      aria-label={`${MASCOT}, ${pose ?? expression}`}
      data-expression={expression}
      data-pose={pose}
    >
      {paths(frames[frame % frames.length] ?? []).map(([letter, path]) => (
        <path key={letter} d={path} fill={PALETTE[letter]} />
      ))}
    </svg>
  );
}
