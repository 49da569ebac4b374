// Keeps the screen on.

/** Before iOS 18.4, an app on the Home Screen has a wake lock that does nothing. An iPad may not tell its version. */
function isLockInert(): boolean {
  const [, major = 0, minor = 0] = /(?:(?:iPhone|CPU) OS |Version\/)(\d+)[_.](\d+)/.exec(navigator.userAgent) ?? [];
  return Reflect.get(navigator, 'standalone') === true && Number(major) * 100 + Number(minor) < 1804;
}

/** Whether there is one that works. There is none over plain http, or before iOS 16.4. */
export const HAS_WAKE_LOCK = 'wakeLock' in navigator && !isLockInert();

function wakeLock(): () => Promise<unknown> {
  let lock: WakeLockSentinel | undefined;
  return async () => {
    if (!lock || lock.released) lock = await navigator.wakeLock.request('screen');
  };
}

/** Phones stay on while a large video plays, so a black one plays behind the deck. It has one frame and no sound. */
function blackVideo(): () => Promise<unknown> {
  const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
  const video = Object.assign(document.createElement('video'), { muted: true, playsInline: true });
  video.setAttribute('aria-hidden', 'true');
  document.body.prepend(video);
  return async () => {
    const paint = canvas.getContext('2d');
    video.srcObject ??= canvas.captureStream();
    paint?.fillRect(0, 0, canvas.width, canvas.height);
    await video.play();
  };
}

export function stayAwake(): void {
  const take = HAS_WAKE_LOCK ? wakeLock() : blackVideo();
  const retake = (): void => {
    // A refusal is tried again at the next tap: WebKit wants one first.
    if (!document.hidden) take().catch(() => {});
  };
  document.addEventListener('visibilitychange', retake);
  document.addEventListener('pointerup', retake);
  retake();
}
