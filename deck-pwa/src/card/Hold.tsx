// A button that acts only once it has been held until full.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

type Props = {
  ms: number;
  off: boolean;
  hint: string;
  about?: string;
  onHeld(): void;
  onTap?(): void;
  children: ComponentChildren;
};

const presses = ({ key }: KeyboardEvent): boolean => key === ' ' || key === 'Enter';

export function Hold({ ms, off, hint, about, onHeld, onTap, children }: Props): JSX.Element {
  const [down, setDown] = useState(false);
  const release = (): void => setDown(false);

  useLayoutEffect(() => {
    if (!down) return;
    if (off) return release();
    let frame = 0;
    const timer = setTimeout(() => {
      // On a slow phone the release may be queued behind this timer. Input is delivered before the next frame.
      frame = requestAnimationFrame(() => {
        release();
        onHeld();
      });
    }, ms);
    addEventListener('blur', release);
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
      removeEventListener('blur', release);
    };
  }, [down, off, ms]);

  return (
    <button
      type="button"
      class={`key hold hinted ${down ? 'down' : ''}`}
      style={{ '--hold': `${ms}ms` }}
      aria-disabled={off}
      aria-describedby={about}
      onPointerDown={(event) => {
        // A touch is captured by what it lands on, and would never report sliding off.
        const target = event.target as Element;
        if (target.hasPointerCapture(event.pointerId)) target.releasePointerCapture(event.pointerId);
        if (!off && event.button === 0) setDown(true);
      }}
      onPointerUp={release}
      onPointerLeave={release}
      onPointerCancel={release}
      onKeyDown={(event) => !off && presses(event) && !event.repeat && setDown(true)}
      onKeyUp={release}
      onBlur={release}
      onClick={onTap}
      onContextMenu={(event) => event.preventDefault()}
    >
      <span>{children}</span> <small>{hint}</small>
    </button>
  );
}
