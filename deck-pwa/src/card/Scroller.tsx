// The part of a card that scrolls under its controls, and whether its end has been seen.

import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../ui/Pixels.tsx';

/** Scroll offsets are rounded, and the panel's padding lies past the last line. */
const SLACK_PX = 6;

export type Scroll = { ref: RefObject<HTMLElement | null>; atEnd: boolean; endSeen: boolean; page(): void };

export function useScroll(): Scroll {
  const ref = useRef<HTMLElement>(null);
  const [atEnd, setAtEnd] = useState(true);
  const [endSeen, setEndSeen] = useState(false);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    let fontsIn = false;
    const measure = (): void => {
      const reached = box.scrollHeight - box.scrollTop - box.clientHeight <= SLACK_PX;
      setAtEnd(reached);
      // Text that fits in the fallback font may not fit in the real one.
      if (reached && fontsIn && box.clientHeight > 0) setEndSeen(true);
    };
    const observer = new ResizeObserver(measure);
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener('scroll', measure);
    box.focus();
    measure();
    document.fonts.ready.then(() => {
      fontsIn = true;
      measure();
    });
    return () => observer.disconnect();
  }, []);
  return { ref, atEnd, endSeen, page: () => ref.current?.scrollBy(0, ref.current.clientHeight * 0.8) };
}

type Props = { scroll: Scroll; label: string; kind?: string; children: ComponentChildren };

export function Scroller({ scroll, label, kind = 'panel', children }: Props): JSX.Element {
  return (
    <div class={`well ${kind}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="scroller" ref={scroll.ref} tabIndex={0} aria-label={label}>
        <div class="contents">{children}</div>
      </section>
      {!scroll.atEnd && (
        <span class="more">
          <Icon name="down" />
        </span>
      )}
    </div>
  );
}
