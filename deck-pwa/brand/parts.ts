// Clawd's parts and props. The letters are the colours of the palette in index.ts.

import { sprite } from '../src/pixels.ts';

export const body = sprite`
  .LLLLLLLLLLLLLLLLLLLL.
  LLLOOOOOOOOOOOOOOOOOOO
  LOOOOOOOOOOOOOOOOOOOOD
  LOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOOOD
  OOOOOOOOOOOOOOOOOOOODD
  DOOOOOOOOOOOOOOOOOODDD
  .DDDDDDDDDDDDDDDDDDDD.`;

export const legs = {
  standing: sprite`
    ..DD..DD......DD..DD..
    ..OO..OO......OO..OO..
    ..OO..OO......OO..OO..`,
  jumping: sprite`
    ..DD..DD......DD..DD..
    .OO...OO......OO...OO.
    OO...OO........OO...OO`,
};

export const face = {
  asleep: sprite`
    K...K......K...K
    .KKK........KKK.
    ................
    PP.....KK.....PP`,
  snoring: sprite`
    K...K......K...K
    .KKK........KKK.
    .......KK.......
    PP.....KK.....PP`,
  intent: sprite`
    .WKK........WKK.
    .KKK........KKK.
    .KKK........KKK.
    .KKK........KKK.
    ......K..K......
    .......KK.......`,
  blinking: sprite`
    ................
    ................
    KKKK........KKKK
    ................
    ......K..K......
    .......KK.......`,
  happy: sprite`
    .KKK........KKK.
    KK.KK......KK.KK
    K...K......K...K
    ................
    PP...KKKKKK...PP
    .....KKKKKK.....
    .....KKRRKK.....
    ......KRRK......`,
  startled: sprite`
    .WWW........WWW.
    WWWWW......WWWWW
    WWKKW......WKKWW
    WWKKW......WKKWW
    WWKKW......WKKWW
    .WWW........WWW.
    .......KK.......
    ......KKKK......
    ......KRRK......
    .......KK.......`,
  attentive: sprite`
    .KKK........KKK.
    ................
    .WKK........WKK.
    .KKK........KKK.
    .KKK........KKK.
    .KKK........KKK.
    ................
    ......KKKK......`,
  curious: sprite`
    ...........KKKK.
    ................
    KKKK........WKK.
    .WKK........KKK.
    .KKK........KKK.
    .KKK........KKK.
    ................
    ........KK......
    ........KK......`,
  cool: sprite`
    vvvvvvvvvvvvvvvvvvvvvv
    ..vKWKWKKvvvvKWKWKKv..
    ..vKKWKWKv..vKKWKWKv..
    ...vKKKKv....vKKKKv...
    ....vvvv......vvvv....
    ......................
    .............K........
    .........KKKK.........`,
  out: sprite`
    K..K........K..K
    .KK..........KK.
    .KK..........KK.
    K..K........K..K
    ................
    ......KKKK......
    .....K....K.....`,
};

/** The left claw. The right one is its mirror. */
export const claw = {
  open: sprite`
    .LL...L.
    LOO...OL
    LOO...OO
    LOOO.OOO
    OOOOOOOO
    OOOOOOOD
    .OOOOOD.
    ..DDDD..`,
  shut: sprite`
    ..LL.L..
    .LOO.OL.
    LOOO.OOO
    LOOO.OOO
    OOOOOOOO
    OOOOOOOD
    .OOOOOD.
    ..DDDD..`,
  down: sprite`
    ..LLLL..
    .LOOOOO.
    LOOOOOOO
    LOOOOOOO
    OOOOEOOO
    OOOO.OOD
    .OOD.OD.
    ..DD.D..`,
  resting: sprite`
    ..LLLLL..
    .LOOOOOO.
    LOOOOOOOO
    OOOOEEEEE
    OOOOOOOD.
    .DDDDDD..`,
};

export const arm = {
  bent: sprite`
    DO...
    DOO..
    .DOOO
    ..DDD`,
  raised: sprite`
    DO..
    DO..
    DO..
    DOO.
    .DOO
    ..DD`,
};

export const nightcap = sprite`
  ...........BBBBBBB..........
  ........BBBBBBBBBBBB........
  ......BBBBBBYBBBBBBBBB......
  ....BBBBBBBBBBBBBBBYBBBB....
  ...BBBbbbBBBBBBBBBBBBBBBB...
  ..BBbb..bBBBBBBYBBBBBBBBBB..
  ..Bb...bBBYBBBBBBBBBBBBYBBb.
  .WW...bbbbbbbbbbbbbbbbbbbbb.
  WWWW.WWWWWWWWWWWWWWWWWWWWWWW
  WWWG.GWWGWWGWWGWWGWWGWWGWWGG
  .GG.........................`;

export const smallZ = sprite`
  GGGG
  ..G.
  .G..
  GGGG`;

export const bigZ = sprite`
  WWWWW
  ...W.
  ..W..
  .W...
  WWWWW`;

export const headphones = sprite`
  ........GGGGGGGGGGGG........
  .....GGGggggggggggggGGG.....
  ...GGggg............gggGG...
  ..Ggg..................ggG..
  ..G......................G..
  ..G......................G..
  .GGg....................gGG.
  GWGg....................gGWG
  GWGg....................gGWG
  GGGg....................gGGG
  GGGg....................gGGG
  .ggg....................ggg.`;

export const keyboard = sprite`
  ..gggggggggggggggggggggggggggggg..
  .ggRRgWWgWWgWWgWWgWWgWWgWWgWWgWgg.
  .gggggggggggggggggggggggggggggggg.
  ggGGGgGGgWWWWWWWWWWWWWWWWgGGgNNNgg
  gggggggggggggggggggggggggggggggggg`;

export const clack = sprite`
  Y..
  .Y.
  ...
  YY.`;

export const sparkle = {
  big: sprite`
    ..N..
    ..N..
    NNWNN
    ..N..
    ..N..`,
  small: sprite`
    .Y.
    YWY
    .Y.`,
};

export const bang = sprite`
  YYYY
  YYYY
  YYYY
  .YY.
  .YY.
  ....
  .YY.
  .YY.`;

export const query = sprite`
  .CCCC.
  CC..CC
  ....CC
  ...CC.
  ..CC..
  ......
  ..CC..`;

export const rays = sprite`
  Y............Y
  .Y..........Y.
  ..............
  YY..........YY`;

export const sweat = sprite`
  ..C.
  .CC.
  CWCC
  CCCC
  .CC.`;

export const mug = sprite`
  WWWWWWWWW
  VEEEEEEEV
  VVVVVVVVv
  VVKKVKKVv
  VVKKVKKVv
  VVKKVKKVv
  VVKKVKKVv
  VVVVVVVVv
  .vvvvvvv.`;

export const steam = sprite`
  ..G....
  .G...G.
  .G..G..
  ..G.G..
  ..G..G.
  .G...G.`;

export const plug = sprite`
  .W..W.
  .W..W.
  GGGGGG
  GGGGGg
  .GGGg.
  ..gg..
  ..gg..`;

export const cloud = sprite`
  ......GGGG......
  ..GG.GGGGGG.....
  .GGGGGGGGGGGGG..
  GGGGGGGGGGGGGGG.
  GGGGGGGGGGGGGGGg
  .gggggggggggggg.`;

export const rain = sprite`
  G.......G...
  ....G......G`;

export const pondering = sprite`
  ..KKW........KKW
  ..KKK........KKK
  ..KKK........KKK
  ................
  ................
  ................
  .......KKK......`;

export const thought = sprite`
  ..WWWWWWWWW..
  .WWWWWWWWWWW.
  WWWWWWWWWWWWW
  WWWWWWWWWWWWW
  .WWWWWWWWWWW.
  ..WWWWWWWWW..`;

export const terminal = sprite`
  GGGGGGGGGGGGGGGGGG
  GKKKKKKKKKKKKKKKKG
  GKNKKKKKKKKKKKKKKG
  GKKNKKKKKKKKKKKKKG
  GKNKKKKKKKKKKKKKKG
  GKKKKKKKKKKKKKKKKG
  GKKKKKKKKKKKKKKKKG
  GKKKKKKKKKKKKKKKKG
  GGGGGGGGGGGGGGGGGG
  .....gggggggg.....`;

export const broom = sprite`
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ...D...
  ..RRR..
  .YYYYY.
  .YYYYY.
  YYYYYYY
  YYYYYYY
  Y.YY.YY`;

export const dust = sprite`
  .G..
  ...G
  G...
  .GG.`;

export const helper = sprite`
  L.........L
  O.LLLLLLL.O
  OOOOOOOOOOO
  ..OKOOOKO..
  ..OKOOOKO..
  ..DDDDDDD..
  ..O.O.O.O..`;
