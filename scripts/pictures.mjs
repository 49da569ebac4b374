// `npm run pictures [-- --all FOLDER]`: draws the deck's pictures.
import { main } from './lib/run.mjs';
import { runWithGateway } from './lib/with-gateway.mjs';

await main(() => runWithGateway(['scripts/draw-pictures.mjs', ...process.argv.slice(2)]));
