// Pixel art as text: one letter a pixel, a dot for none.

/** Rows of palette letters. */
export type Sprite = readonly string[];

/** A sprite and where its top left corner goes. An `edge` letter outlines it where it covers something. */
export type Layer = readonly [sprite: Sprite, x: number, y: number, edge?: string];

export function sprite(rows: TemplateStringsArray): Sprite {
  return rows.join('').trim().split(/\s+/);
}

export function mirror(rows: Sprite): Sprite {
  return rows.map((row) => [...row].reverse().join(''));
}

/** Paints the layers in order. What falls outside is lost. */
export function compose(width: number, height: number, layers: readonly Layer[]): Sprite {
  const pixel = (x: number, y: number): string =>
    layers.reduce((under, [rows, left, top, edge]) => {
      const at = (dx: number, dy: number): string => rows[y - top + dy]?.[x - left + dx] ?? '.';
      if (at(0, 0) !== '.') return at(0, 0);
      return edge && under !== '.' && at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) !== '....' ? edge : under;
    }, '.');
  return Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => pixel(x, y)).join(''));
}

/** An SVG path for each letter. */
export function trace(rows: Sprite): [letter: string, path: string][] {
  const paths = new Map<string, string>();
  rows.forEach((row, y) => {
    for (const { 0: run, 1: letter = '', index } of row.matchAll(/([^.])\1*/g)) {
      paths.set(letter, `${paths.get(letter) ?? ''}M${index} ${y}h${run.length}v1h-${run.length}z`);
    }
  });
  return [...paths];
}
