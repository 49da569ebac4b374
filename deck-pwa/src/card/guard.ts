// Ignores touches that were meant for whatever was on screen before.

import { useLayoutEffect, useState } from 'preact/hooks';
import { GUARD_MS } from '../policy/tables.ts';

let pressedAt = 0;
addEventListener('pointerdown', (event) => (pressedAt = event.timeStamp), true);

export type Guard = {
  /** Whether the subject has been on screen for long enough. */
  ready: boolean;
  /** A capturing click handler. It also stops a touch that came down early and lifted late. */
  onClick(event: MouseEvent): void;
  /** A capturing key handler. A key that is held down presses nothing a second time. */
  onKey(event: KeyboardEvent): void;
};

/** The wait begins again whenever `subject` changes, and when the page comes back into view. */
export function useGuard(subject: unknown): Guard {
  const [opened, setOpened] = useState<{ subject: unknown; at: number } | null>(null);
  useLayoutEffect(() => {
    let timer = 0;
    const begin = (): void => {
      clearTimeout(timer);
      setOpened(null);
      timer = window.setTimeout(() => setOpened({ subject, at: performance.now() }), GUARD_MS);
    };
    begin();
    document.addEventListener('visibilitychange', begin);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', begin);
    };
  }, [subject]);

  const ready = opened !== null && opened.subject === subject;
  return {
    ready,
    onClick(event) {
      // A click that a key made has no detail.
      if (ready && (event.detail === 0 || pressedAt >= opened.at)) return;
      event.stopPropagation();
      event.preventDefault();
    },
    onKey(event) {
      if (event.repeat && event.key === 'Enter') event.preventDefault();
    },
  };
}
