// How the deck sits on the phone: in a tab or installed, and fullscreen.

/** Only Safari has this property. A Mac's has it too, but no touch screen. */
const { standalone } = navigator as { standalone?: boolean };

export const IOS = standalone !== undefined && navigator.maxTouchPoints > 0;
export const IN_IOS_TAB = IOS && standalone === false;
export const INSTALLED = IOS && standalone === true;

/**
 * Chrome installs only from a manifest with a start_url, which would cost iOS its pairing. The page's markup names
 * neither, as a browser may keep the first that it sees.
 */
export function offerInstall(): void {
  const href = IOS ? '/manifest.webmanifest' : '/rooted.webmanifest';
  document.head.append(Object.assign(document.createElement('link'), { rel: 'manifest', href }));
}

/** Goes as far as the browser allows. An iPhone allows neither step, and an iPad only the prefixed first. */
export async function fillScreen(): Promise<void> {
  const page: HTMLElement & { webkitRequestFullscreen?(): void } = document.documentElement;
  try {
    await (page.requestFullscreen ?? page.webkitRequestFullscreen)?.call(page);
    await screen.orientation.lock('landscape');
  } catch {
    // The deck works the same in a window, and upright.
  }
}

/** Safari has the unprefixed names only from 16.4. */
export const FULL_SCREEN_EVENT = 'onfullscreenchange' in document ? 'fullscreenchange' : 'webkitfullscreenchange';

export function isFullScreen(): boolean {
  const page: Document & { webkitFullscreenElement?: Element } = document;
  return Boolean(page.fullscreenElement ?? page.webkitFullscreenElement);
}
