// `npm run build [-- worker|deck|gateway|cli]`: the gateway into dist/, and the CLI into target/release/.
// wrangler runs this too. An installed package has no sources, so SLOPDECK_PREBUILT=1 skips everything.
if (process.env.SLOPDECK_PREBUILT !== '1') {
  const { buildDeck, buildPrograms, buildWorker } = await import('./lib/builds.mjs');
  const { main, Stop } = await import('./lib/run.mjs');
  const { installPackages, useToolchain } = await import('./lib/toolchain.mjs');
  const buildCli = () => buildPrograms('slopdeck');
  /** @type {Record<string, (() => void)[]>} */
  const parts = {
    worker: [buildWorker],
    deck: [buildDeck],
    gateway: [buildWorker, buildDeck],
    cli: [buildCli],
    all: [buildWorker, buildDeck, buildCli],
  };

  await main(() => {
    const part = process.argv[2] ?? 'all';
    const builds = parts[part];
    if (!builds) throw new Stop(`There is no part "${part}". Choose from: ${Object.keys(parts).join(', ')}.`);
    useToolchain({ rust: part !== 'deck' });
    installPackages();
    for (const build of builds) build();
  });
}
