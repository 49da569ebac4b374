// What must hold for every screen at every size, in any browser.

/** Runs in the page, and lists what is wrong with it. */
export function audit({ left = 0, right = 0, bottom = 0 }) {
  const DRIFT = 4;
  const faults = [];
  const fault = (element, what) =>
    faults.push(`${element.className || element.tagName} "${element.textContent.slice(0, 24)}" ${what}`);
  const shown = [...document.querySelectorAll('main *')].filter(
    (element) => element.getClientRects().length > 0 && !element.closest('.unseen, .square span, .go i, path'),
  );
  for (const element of shown) {
    const box = element.getBoundingClientRect();
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasText && Number.parseFloat(getComputedStyle(element).fontSize) < 14) fault(element, 'is under 14 px');
    // Eight crabs share one row, and a tap on the wrong one only shows another session.
    const narrowest = element.matches('.seat') ? 32 : 48;
    if (element.matches('button, a, input, select') && (box.width < narrowest - 0.01 || box.height < 47.99))
      fault(element, 'is too small to touch');
    if (hasText && getComputedStyle(element).fontVariantLigatures !== 'none') fault(element, 'has ligatures');
    if (!element.parentElement.closest('.clip, .wide')) {
      const across = box.left >= left - DRIFT && box.right <= innerWidth - right + DRIFT;
      const down = element.closest('.contents') || (box.top >= -DRIFT && box.bottom <= innerHeight - bottom + DRIFT);
      if (!across || !down) fault(element, 'is off the screen');
    }
    if (element.matches('.key, .readout, .who') && element.scrollWidth > element.clientWidth + 1)
      fault(element, 'overflows');
  }
  const blocks = shown.filter((element) =>
    element.matches(
      '.mascot, .readout > *, .title, .bubble, .tally, footer .key, .gauge, .last, .limits, .who > *, .queue, .facts, .well, .news p',
    ),
  );
  for (const [at, one] of blocks.entries()) {
    for (const other of blocks.slice(at + 1)) {
      const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
      const overlap = Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
      if (overlap > 3) fault(one, `overlaps ${other.getAttribute('class')}`);
    }
  }

  // A tap does what it looks like: at every scroll position, nothing is drawn over a control but its own parts.
  const scroller = document.querySelector('.scroller');
  const visiblePart = (element) => {
    const [own, frame] = [element, element.closest('.contents') ? scroller : element].map((one) =>
      one.getBoundingClientRect(),
    );
    return {
      left: own.left,
      right: own.right,
      top: Math.max(own.top, frame.top),
      bottom: Math.min(own.bottom, frame.bottom),
    };
  };
  const controls = shown.filter((element) => element.matches('button, a, input'));
  const painted = [...shown, ...document.querySelectorAll('.notice')].filter(
    (element) =>
      element.matches('button, input, svg') || getComputedStyle(element).backgroundColor !== 'rgba(0, 0, 0, 0)',
  );
  const start = scroller?.scrollTop;
  for (let top = 0; top === 0 || top < scroller?.scrollHeight; top += 40) {
    scroller?.scrollTo(0, top);
    for (const control of controls) {
      const a = visiblePart(control);
      for (const other of painted.filter((other) => !control.contains(other) && !other.contains(control))) {
        const b = visiblePart(other);
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1 && down > 1) fault(control, `is under or over ${other.getAttribute('class')}`);
      }
    }
  }
  scroller?.scrollTo(0, start);
  if (scroller && scroller.clientHeight < 48) faults.push('the payload has under 48 px');

  const mascot = document.querySelector('.ambient .mascot');
  if (mascot && mascot.getBoundingClientRect().height < innerHeight / 3)
    faults.push('Clawd is under a third of the height');
  if (getComputedStyle(document.documentElement).backgroundColor !== 'rgb(0, 0, 0)') faults.push('it is not on black');
  return [...new Set(faults)];
}
