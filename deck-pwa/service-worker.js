// Keeps the shell for when the gateway is away. The build puts ASSETS, its hashed files, above this.

const CACHE = `shell ${ASSETS}`;
const PATIENCE_MS = 4000;
/** Only the deck's own page has this. */
const MARK = '<meta name="application-name" content="slopdeck"';
/** A proxy or a captive portal asks for a sign-in with this status. Any other from 500 says that the gateway is away. */
const SIGN_IN = 511;

self.addEventListener('install', (event) => {
  self.skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(ASSETS).then(() => whole(new Request('/')))));
});

self.addEventListener('activate', (event) => {
  const dropOld = (names) => Promise.all(names.filter((name) => name !== CACHE).map((name) => caches.delete(name)));
  event.waitUntil(Promise.all([self.clients.claim(), caches.keys().then(dropOld)]));
});

/**
 * Fetches the page and every file that it names, and keeps them. A newer page without its script would be a black screen.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function whole(request) {
  const response = await fetch(request);
  const text = await response.clone().text();
  // An error is not the deck, and neither is a proxy's sign-in page, whatever files it names.
  if (!response.ok || !text.includes(MARK)) return response;
  const named = text.match(/\/assets\/[\w.-]+/g) ?? [];
  const cache = await caches.open(CACHE);
  await cache.addAll([...new Set(named)].filter((file) => !ASSETS.includes(file)));
  await cache.put('/', response.clone());
  return response;
}

/**
 * The page comes from the network if all of it can, so that one reload is a whole update.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function page(request) {
  const fetched = whole(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetched.catch(() => null), late]);
  if (response && (response.status < 500 || response.status === SIGN_IN)) return response;
  return (await caches.match('/', { cacheName: CACHE, ignoreVary: true })) ?? fetched;
}

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.mode === 'navigate' && pathname === '/') event.respondWith(page(request));
  else if (pathname.startsWith('/assets/')) {
    event.respondWith(caches.match(pathname, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});
