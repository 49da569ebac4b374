// What tells sessions apart: the hats, and the small crabs of the tally. `#` takes the colour of a crab's state.

import { sprite } from '../src/pixels.ts';

/** Each has its own outline, so that none depends on colour. */
export const hats = {
  'top hat': sprite`
    ..GGGG..
    ..GGGG..
    ..RRRR..
    GGGGGGGG`,
  crown: sprite`
    Y..YY..Y
    YY.YY.YY
    YYYYYYYY
    YYRYYRYY`,
  sprout: sprite`
    NN....NN
    NNN..NNN
    .NNNNNN.
    ...NN...`,
  'party hat': sprite`
    ...WW...
    ...VV...
    ..VCCV..
    .VVVVVV.`,
  cap: sprite`
    ........
    .BBBB...
    BBWBBB..
    BBBBBCCC`,
  'rabbit ears': sprite`
    .WW..WW.
    .WP..PW.
    .WP..PW.
    .WW..WW.`,
  bow: sprite`
    RR....RR
    RRR..RRR
    RRRWWRRR
    RR....RR`,
  "chef's hat": sprite`
    .WWWWWW.
    WWWWWWWW
    WWWWWWWW
    ..GGGG..`,
};

/** Each is 16 by 14, with the row on which its head begins. */
export const smallCrabs = {
  running: {
    head: 6,
    rows: sprite`
      ................
      ................
      ................
      ................
      ................
      ................
      ...##########...
      ...##K####K##...
      ...##K####K##...
      .##############.
      ##.##########.##
      ##.##########.##
      ....#.#..#.#....
      ...#..#..#..#...`,
  },
  waiting: {
    head: 5,
    rows: sprite`
      #.#..........#.#
      #.#..........#.#
      ###..........###
      .#............#.
      .#............#.
      .#.##########.#.
      .###KK####KK###.
      ...#KK####KK#...
      ...##########...
      ...####KK####...
      ...####KK####...
      ...##########...
      ....#.#..#.#....
      ....#.#..#.#....`,
  },
  finished: {
    head: 6,
    rows: sprite`
      ...............#
      ............#.#.
      .............#..
      #.#.............
      ###.............
      .#..............
      .#.##########...
      .####K####K##...
      ...##########...
      ...##K####K####.
      ...###KKKK###.##
      ...##########.##
      ....#.#..#.#....
      ....#.#..#.#....`,
  },
  failed: {
    head: 7,
    rows: sprite`
      ................
      ................
      ................
      ................
      ................
      ................
      ................
      ..############..
      ..#K#K####K#K#..
      ..##K######K##..
      ..#K#K####K#K#..
      ..############..
      .######KK######.
      ##.##########.##`,
  },
  resting: {
    head: 9,
    rows: sprite`
      ................
      ................
      ............####
      ..............#.
      .............#..
      ............####
      ................
      ................
      ................
      ...##########...
      ...##########...
      ...#KK####KK#...
      ##.##########.##
      ################`,
  },
};
