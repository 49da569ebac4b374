// A held card: keeping its draft and getting its answer sent. It is made anew for each card.

import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import type { Deck, Held } from '../deck.ts';
import { type Draft, type Entry, entryAt } from '../drafts.ts';
import type { Name } from '../naming.ts';
import type { Tally } from '../seats.ts';
import { Key } from '../ui/Key.tsx';
import { Icon, Mascot } from '../ui/Pixels.tsx';
import { waitingFor } from '../ui/scene.ts';
import { SmallTally } from '../ui/Tally.tsx';
import { Text } from '../ui/Text.tsx';
import type { CardContent } from '../wire.ts';
import { type Compose, Controls, type Desk } from './controls.tsx';
import { useGuard } from './guard.ts';
import { Facts, Queue, Who } from './Heading.tsx';
import { Permission } from './Permission.tsx';
import { Questions } from './Questions.tsx';

/** A payload with more JSON than this needs the room that the mascot would take at its side. */
const LONG_PAYLOAD = 400;

function Readable({ content, desk }: { content: CardContent; desk: Desk }): JSX.Element {
  const { body } = content;
  const asking = body.type === 'questions' && !content.cut;
  return (
    <>
      <Facts content={content} tagged={!asking} />
      {asking ? <Questions questions={body.questions} desk={desk} /> : <Permission content={content} desk={desk} />}
    </>
  );
}

function Unreadable({ card, desk, pairAgain }: { card: Held; desk: Desk; pairAgain(): void }): JSX.Element {
  const locked = card.sealed && !card.content;
  return (
    <>
      <div class="well panel locked">
        <Icon name={locked ? 'lock' : 'warning'} />
        {locked ? (
          <p>
            This deck lacks the key that opens it. To pair again, run <code>slopdeck qr</code> and scan the code.
          </p>
        ) : (
          <p>This deck cannot draw it, and the gateway may need an update. Answer it in the terminal.</p>
        )}
      </div>
      <Controls desk={desk}>
        {locked && (
          <Key kind="lit" off={desk.off} onPress={pairAgain}>
            Pair again
          </Key>
        )}
      </Controls>
    </>
  );
}

function nameOf(deck: Deck, card: Held, content: CardContent | null): Name {
  if (!content) {
    return { main: card.sealed && !card.content ? 'Sealed card' : 'Unknown card', details: [card.session.slice(0, 8)] };
  }
  const { main, details } = deck.name(content.session, content.project);
  return { main: main || (content.agent ?? 'Claude Code'), details };
}

type Props = {
  deck: Deck;
  card: Held;
  behind: Held[];
  tally: Tally;
  now: number;
  demo: boolean;
  onNext(): void;
  pairAgain(): void;
};

export function CardScreen({ deck, card, behind, tally, now, demo, onNext, pairAgain }: Props): JSX.Element {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [sending, setSending] = useState(false);
  const hasOpenedField = useRef(false);
  const [undrawable] = useErrorBoundary();
  const long = useMemo(() => JSON.stringify(card.content?.body ?? '').length > LONG_PAYLOAD, []);
  const current = (): Draft => deck.drafts.of(card.id);
  const draft = current();
  const content = undrawable ? null : card.content;

  // A notice keeps its row until the card leaves, so that its going moves no key under a finger.
  const notice = deck.notice();
  const noticed = useRef(false);
  noticed.current ||= notice !== undefined;
  // Whatever else moves the choices, such as a tally that needs another row, is a change of screen too.
  const root = useRef<HTMLDivElement>(null);
  const [wellTop, setWellTop] = useState<number>();
  useLayoutEffect(() => setWellTop(root.current?.querySelector<HTMLElement>('.well')?.offsetTop));
  const guard = useGuard([draft.step, draft.more, entryAt(draft, draft.step).writing, wellTop].join());

  const send = (compose: Compose): void => {
    const answer = compose(current());
    if (!answer) return;
    setSending(true);
    deck.answer(card, answer).then(setSending);
  };
  const entriesWith = (changes: Partial<Entry>): Entry[] => {
    const latest = current();
    const entries = [...latest.entries];
    entries[latest.step] = { ...entryAt(latest, latest.step), ...changes };
    return entries;
  };
  const terminal = deck.destination(card.session);
  const change = (changes: Partial<Draft>): void => {
    deck.revise(card.id, changes);
    redraw();
  };
  const desk: Desk = {
    off: !guard.ready || sending,
    hasTerminal: card.content?.terminal !== 'never',
    draft,
    change,
    hasOpenedField: hasOpenedField.current,
    enter(changes) {
      hasOpenedField.current ||= changes.writing === true;
      change({ entries: entriesWith(changes) });
    },
    scrolled(scroll, atEnd) {
      const latest = current();
      if (scroll === (entryAt(latest, latest.step).scroll ?? 0)) return;
      deck.revise(card.id, { entries: entriesWith({ scroll }), read: latest.read || atEnd });
    },
    go: terminal && (() => deck.orders.go(terminal)),
    send,
    pause: () => deck.pause(true),
  };
  const touch = (): void => deck.touch(card.id);

  return (
    <div
      ref={root}
      class={long ? 'card long' : 'card'}
      data-card={card.id}
      data-tier={card.content?.risk?.tier}
      onClickCapture={guard.onClick}
      onKeyDownCapture={guard.onKey}
      onPointerDownCapture={touch}
      onKeyUpCapture={touch}
      onInputCapture={touch}
      onWheelCapture={touch}
    >
      <div class={noticed.current ? 'news' : 'unseen'} role="status">
        {notice && (
          <p>
            <Text of={notice} />
          </p>
        )}
      </div>
      <Mascot
        {...waitingFor(content?.risk?.tier, content?.body.type)}
        hat={deck.seats.hatOf(card.session)}
        moving={deck.moments.wave === true}
      />
      <Queue {...{ card, behind, now, demo, onNext }} off={desk.off} />
      <Who name={nameOf(deck, card, content)} agent={content?.agent} unsealed={!!content && !card.sealed && !demo}>
        <SmallTally tally={tally} shown={card.session} />
      </Who>
      {content ? (
        <Readable content={content} desk={desk} />
      ) : (
        <Unreadable card={card} desk={desk} pairAgain={pairAgain} />
      )}
    </div>
  );
}
