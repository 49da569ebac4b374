// Closes a sheet that has been left open, so that it cannot hide the deck for good.

import { useLayoutEffect } from 'preact/hooks';

const INPUTS = ['pointerdown', 'keydown', 'input'];

/** Calls `close` once a sheet that `isOpen` has had no input for `ms`. */
export function useLapse(isOpen: boolean, ms: number, close: () => void): void {
  useLayoutEffect(() => {
    if (!isOpen) return;
    let timer = 0;
    const wait = (): void => {
      clearTimeout(timer);
      timer = window.setTimeout(close, ms);
    };
    wait();
    for (const input of INPUTS) addEventListener(input, wait, true);
    return () => {
      clearTimeout(timer);
      for (const input of INPUTS) removeEventListener(input, wait, true);
    };
  }, [isOpen]);
}
