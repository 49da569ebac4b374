// Ignores input that was meant for whatever was on screen before. After a change, input counts once the person has paused.

import { useLayoutEffect, useState } from 'preact/hooks';
import { GUARD_MS } from '../policy/tables.ts';

const INPUTS = ['pointerdown', 'pointerup', 'keydown'] as const;

let pressedAt = 0;
addEventListener('pointerdown', (event) => (pressedAt = event.timeStamp), true);

export type Guard = {
  /** Whether there has been a pause in the input since the subject came on screen. */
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
    let timer: number | undefined;
    const open = (): void => {
      clearTimeout(timer);
      timer = undefined;
      setOpened({ subject, at: performance.now() });
    };
    const begin = (): void => {
      clearTimeout(timer);
      setOpened(null);
      timer = window.setTimeout(open, GUARD_MS);
    };
    const prolong = (): void => {
      if (timer !== undefined) begin();
    };
    // A field has the focus only because the person put it there, so text that reaches one is meant for this screen.
    const typed = (): void => {
      if (timer !== undefined) open();
    };
    begin();
    document.addEventListener('visibilitychange', begin);
    // The field must have taken the text before anything is redrawn.
    addEventListener('input', typed);
    for (const input of INPUTS) addEventListener(input, prolong, true);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', begin);
      removeEventListener('input', typed);
      for (const input of INPUTS) removeEventListener(input, prolong, true);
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
