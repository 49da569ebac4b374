// What every kind of card shares: the row of keys, and the line of text that some answers need.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Draft, Entry } from '../drafts.ts';
import { Key } from '../ui/Key.tsx';
import type { Answer } from '../wire.ts';

/** Keeps four such answers, sealed, inside the gateway's limit on a body. */
const TEXT_LIMIT = 2000;

/** Why a text cannot be sent, if it cannot. */
export function excess(text: string): string | undefined {
  const over = [...text.trim()].length - TEXT_LIMIT;
  return over > 0 ? `Too long: a text can have ${TEXT_LIMIT} characters, and this has ${over} more.` : undefined;
}

/** Makes an answer from the draft as it is at the moment of sending, or null if the draft is not complete. */
export type Compose = (draft: Draft) => Answer | null;

export type Desk = {
  /** True while touches are ignored or an answer is on its way. */
  off: boolean;
  /** False for an unattended run, where no dialog can appear. */
  hasTerminal: boolean;
  draft: Draft;
  change(changes: Partial<Draft>): void;
  /** Changes the entry of the question that is up. */
  enter(changes: Partial<Entry>): void;
  /** Whether the person has opened the text field since this card came up. */
  hasOpenedField: boolean;
  /** Notes how far down the payload or the question is, which needs no redraw. */
  scrolled(top: number, atEnd: boolean): void;
  /** Brings the session's terminal to the front, if the deck can. */
  go?(): void;
  send(compose: Compose): void;
  pause(): void;
};

export function Controls({ desk, children }: { desk: Desk; children?: ComponentChildren }): JSX.Element {
  return (
    <footer>
      <div class="keys">
        <Key kind="square" icon="pause" off={desk.off} onPress={desk.pause}>
          Pause
        </Key>
        {desk.hasTerminal && (
          <Key kind="ask" off={desk.off} onPress={() => desk.send(() => ({ action: 'ask' }))}>
            Ask in terminal
          </Key>
        )}
      </div>
      {children && <div class="keys verdicts">{children}</div>}
    </footer>
  );
}

type Props = { label: string; action: string; kind: string; text: string; desk: Desk; onSubmit(): void };

export function TextField({ label, action, kind, text, desk, onSubmit }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  // Typing that was meant for the card before must not run on into a field that was left open on this one.
  useLayoutEffect(() => {
    if (desk.hasOpenedField) input.current?.focus();
  }, []);
  const fault = excess(text);
  const blocked = desk.off || !text.trim() || fault !== undefined;
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!blocked) onSubmit();
  };
  return (
    <form class="entry" onSubmit={submit}>
      <input
        ref={input}
        dir="auto"
        aria-label={label}
        placeholder={label}
        aria-invalid={fault !== undefined}
        autocomplete="off"
        enterkeyhint="send"
        value={text}
        onInput={(event) => desk.enter({ text: event.currentTarget.value })}
      />
      <Key kind={kind} off={blocked}>
        {action}
      </Key>
      {fault && <p role="alert">{fault}</p>}
    </form>
  );
}
