// Keeps the shell for when the gateway is away. The build puts ASSETS, its hashed files, above this.

const CACHE = `shell ${ASSETS}`;
const PATIENCE_MS = 4000;

self.addEventListener('install', (event) => {
  self.skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(['/', ...ASSETS])));
});

self.addEventListener('activate', (event) => {
  const dropOld = (names) => Promise.all(names.filter((name) => name !== CACHE).map((name) => caches.delete(name)));
  event.waitUntil(Promise.all([self.clients.claim(), caches.keys().then(dropOld)]));
});

/**
 * The page comes from the network if it can, so that one reload is a whole update.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function page(request) {
  const fetched = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetched.catch(() => null), late]);
  if (response && response.status < 500) return response;
  return (await caches.match('/', { ignoreVary: true })) ?? fetched;
}

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.mode === 'navigate' && pathname === '/') event.respondWith(page(request));
  else if (ASSETS.includes(pathname)) {
    event.respondWith(caches.match(pathname, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});
