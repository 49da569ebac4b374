// What every kind of card shares: the row of keys, and the line of text that some answers need.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Key } from '../ui/Key.tsx';
import type { Answer } from '../wire.ts';

/** Keeps four such answers, sealed, inside the gateway's limit on a body. */
const TEXT_LIMIT = 2000;

export type Desk = {
  /** True while touches are ignored or an answer is on its way. */
  off: boolean;
  send(answer: Answer): void;
  pause(): void;
  /** Says that the card now shows something else, so that touches are ignored for a moment again. */
  turnPage(): void;
};

export function Controls({ desk, children }: { desk: Desk; children?: ComponentChildren }): JSX.Element {
  return (
    <footer>
      <div class="keys">
        <Key kind="square" icon="pause" off={desk.off} onPress={desk.pause}>
          Pause
        </Key>
        <Key kind="ask" off={desk.off} onPress={() => desk.send({ action: 'ask' })}>
          Ask in terminal
        </Key>
      </div>
      {children && <div class="keys verdicts">{children}</div>}
    </footer>
  );
}

type Props = { label: string; action: string; off: boolean; initial?: string; onText(text: string): void };

export function Entry({ label, action, off, initial = '', onText }: Props): JSX.Element {
  const [text, setText] = useState(initial);
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const blocked = off || !text.trim();
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!blocked) onText(text.trim());
  };
  return (
    <form class="entry" onSubmit={submit}>
      <input
        ref={input}
        aria-label={label}
        placeholder={label}
        maxLength={TEXT_LIMIT}
        enterkeyhint="send"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <Key kind="lit" off={blocked}>
        {action}
      </Key>
    </form>
  );
}
