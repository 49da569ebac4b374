// The part of a card that scrolls. What does not fit gets a key of its own beside it, never one on top of it.

import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Key } from '../ui/Key.tsx';

/** Scroll offsets are rounded, and the panel's padding lies past the last line. */
const SLACK_PX = 6;
/** About the height of a line of code. */
const LINE_PX = 22;

type Props = {
  label: string;
  kind: string;
  off: boolean;
  /** How far down to start. With none, a diff starts where its first change can be seen. */
  top?: number;
  box?: RefObject<HTMLElement | null>;
  /** Told how far down it is and whether the end is on screen, whenever either may have changed. */
  onMeasured?(top: number, atEnd: boolean): void;
  children: ComponentChildren;
};

export const pageDown = (box: HTMLElement | null): void => box?.scrollBy(0, box.clientHeight * 0.8);

/** Scrolls to a diff's first change, unless the start of both its old and its new words is on screen already. */
function revealChange(box: HTMLElement): void {
  const starts = ['.removed', '.added'].flatMap((kind) => {
    const row = box.querySelector(`.diff > ${kind}`);
    return (row?.querySelector('b') ?? row)?.getBoundingClientRect().top ?? [];
  });
  const { top, bottom } = box.getBoundingClientRect();
  if (Math.max(...starts) + LINE_PX > bottom) box.scrollBy(0, Math.min(...starts) - top - LINE_PX);
}

export function Scroller({ label, kind, off, top, box: given, onMeasured, children }: Props): JSX.Element {
  const own = useRef<HTMLElement>(null);
  const ref = given ?? own;
  const [overflows, setOverflows] = useState(false);
  const [atEnd, setAtEnd] = useState(true);
  const isPlaced = useRef(false);
  const start = useRef(top);

  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    let fontsIn = false;
    const measure = (): void => {
      const hidden = box.scrollHeight - box.clientHeight;
      const reached = hidden - box.scrollTop <= SLACK_PX;
      setOverflows(hidden > SLACK_PX);
      setAtEnd(reached);
      // Text that fits in the fallback font may not fit in the real one.
      if (fontsIn && box.clientHeight > 0) onMeasured?.(box.scrollTop, reached);
    };
    const observer = new ResizeObserver(measure);
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener('scroll', measure);
    if (!box.contains(document.activeElement)) box.focus();
    measure();
    document.fonts.ready.then(() => {
      fontsIn = true;
      measure();
    });
    return () => observer.disconnect();
  }, []);

  // The key takes room, which moves every line, so the old place is found only once the key is there.
  useLayoutEffect(() => {
    const box = ref.current;
    if (!overflows || !box || isPlaced.current) return;
    isPlaced.current = true;
    if (start.current !== undefined) box.scrollTo(0, start.current);
    else document.fonts.ready.then(() => revealChange(box));
  }, [overflows]);

  return (
    <div class={`well ${kind}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="scroller" ref={ref} tabIndex={0} aria-label={label}>
        <div class="contents">{children}</div>
      </section>
      {overflows && (
        <Key kind="square down-key" icon="down" off={off || atEnd} untabbed onPress={() => pageDown(ref.current)}>
          Scroll down
        </Key>
      )}
    </div>
  );
}

/** Something that must not wrap, such as a table or a mock-up, and so scrolls sideways. */
export function Wide({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="wide" tabIndex={0}>
      {children}
    </div>
  );
}
