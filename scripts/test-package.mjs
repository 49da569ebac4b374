// `npm run test:package`: installs the last commit in each of the ways that it ships. It builds everything several times.
import { main } from './lib/run.mjs';
import { runWithGateway } from './lib/with-gateway.mjs';

await main(() => runWithGateway(['--test', 'tests/package/installs.mjs']));
