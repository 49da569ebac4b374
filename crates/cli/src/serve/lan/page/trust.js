// Shows this device's steps, notices when it trusts the gateway, and goes on to the deck.

const RETRY_MS = 1000;
/** A phone that cannot find a `.local` name may take longer than this to say so. */
const PROBE_MS = 3000;
const OLD_PAIRING = 'slopdeck.v1.pairing';
const MOVED = 'slopdeck.v1.moved';

const page = document.documentElement;

function device() {
  if (/Android/.test(navigator.userAgent)) return 'android';
  // An iPad calls itself a Mac, but a Mac has no touch screen.
  const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent);
  return isApple && navigator.maxTouchPoints > 0 ? 'ios' : 'other';
}

/** Whether a deck was paired at this address when it served plain http. Its key is removed, as any page here could read it. */
function forgetOldDeck() {
  const hadLink = location.hash.includes('deck-token');
  history.replaceState(null, '', '/');
  try {
    if (hadLink || localStorage.getItem(OLD_PAIRING)) localStorage.setItem(MOVED, 'true');
    localStorage.removeItem(OLD_PAIRING);
    return localStorage.getItem(MOVED) !== null;
  } catch {
    return hadLink;
  }
}

/** Whether this device reaches the gateway at `origin` and trusts it. @param {string} origin */
async function works(origin, method = 'GET') {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), PROBE_MS);
  try {
    return (await fetch(`${origin}/trusted`, { method, cache: 'no-store', signal: abort.signal })).ok;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
  }
}

/** The name is best, because it survives a change of the computer's address. */
async function check() {
  const [byName, byAddress] = [page.dataset.name, location.hostname].map(
    (host) => `https://${host}:${location.port || 80}`,
  );
  if (!(await works(byAddress))) return void setTimeout(check, RETRY_MS);
  page.dataset.trusted = '';
  for (const status of document.querySelectorAll('[role=status]')) status.textContent = 'Trusted. Opening the deck…';
  // A POST tells the computer which address to put in the pairing link.
  if (await works(byName, 'POST')) return location.replace(byName);
  await works(byAddress, 'POST');
  location.replace(byAddress);
}

page.dataset.device = device();
if (forgetOldDeck()) document.getElementById('moved')?.removeAttribute('hidden');
check();
