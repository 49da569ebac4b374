// A held card: keeping its draft and getting its answer sent. It is made anew for each card.

import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import type { Deck, Held } from '../deck.ts';
import { type Draft, entryAt } from '../drafts.ts';
import type { Name } from '../naming.ts';
import { Key } from '../ui/Key.tsx';
import { Icon, Mascot } from '../ui/Pixels.tsx';
import { Text } from '../ui/Text.tsx';
import type { Answer, CardContent } from '../wire.ts';
import { type Compose, Controls, type Desk } from './controls.tsx';
import { useGuard } from './guard.ts';
import { Facts, Queue, Who } from './Heading.tsx';
import { Permission } from './Permission.tsx';
import { Questions } from './Questions.tsx';

/** A payload with more JSON than this needs the room that the mascot would take at its side. */
const LONG_PAYLOAD = 400;

function Readable({
  content,
  name,
  unsealed,
  desk,
}: {
  content: CardContent;
  name: Name;
  unsealed: boolean;
  desk: Desk;
}): JSX.Element {
  const { body } = content;
  const asking = body.type === 'questions' && !content.cut;
  return (
    <>
      <Who name={{ ...name, main: name.main || (content.agent ?? 'Claude Code') }} unsealed={unsealed} />
      <Facts content={content} tagged={!asking} />
      {asking ? <Questions questions={body.questions} desk={desk} /> : <Permission content={content} desk={desk} />}
    </>
  );
}

function Unreadable({ card, desk, pairAgain }: { card: Held; desk: Desk; pairAgain(): void }): JSX.Element {
  const locked = card.sealed && !card.content;
  return (
    <>
      <Who name={{ main: locked ? 'Sealed card' : 'Unknown card', details: [card.session.slice(0, 8)] }} />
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

/** An answer that the gateway refused. Retry composes it again, from the draft as it is by then. */
type Unsent = { compose: Compose; action: Answer['action']; step: number; cause: string };

type Props = {
  deck: Deck;
  card: Held;
  behind: Held[];
  now: number;
  demo: boolean;
  onNext(): void;
  pairAgain(): void;
};

export function CardScreen({ deck, card, behind, now, demo, onNext, pairAgain }: Props): JSX.Element {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [sending, setSending] = useState(false);
  const [failed, setFailed] = useState<Unsent | null>(null);
  const isShown = useRef(true);
  useLayoutEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );
  const [undrawable] = useErrorBoundary();
  const long = useMemo(() => JSON.stringify(card.content?.body ?? '').length > LONG_PAYLOAD, []);
  const current = (): Draft => deck.drafts.of(card.id);
  const draft = current();
  const unsent = failed?.step === draft.step ? failed : null;

  // A notice keeps its row until the card leaves, so that its going moves no key under a finger.
  const notice = deck.notice();
  const noticed = useRef(false);
  noticed.current ||= notice !== undefined;
  const guard = useGuard([draft.step, noticed.current, unsent !== null].join());

  const send = (compose: Compose): void => {
    const answer = compose(current());
    if (!answer) return;
    setSending(true);
    deck.answer(card, answer).catch((error: Error) => {
      if (!isShown.current) deck.notify(`Your answer was not sent: ${error.message}`);
      setSending(false);
      setFailed({ compose, action: answer.action, step: current().step, cause: error.message });
    });
  };
  const change = (changes: Partial<Draft>): void => {
    deck.revise(card.id, changes);
    redraw();
  };
  const desk: Desk = {
    off: !guard.ready || sending,
    hasTerminal: card.content?.terminal !== 'never',
    draft,
    change,
    enter(changes) {
      const entries = [...current().entries];
      entries[draft.step] = { ...entryAt(current(), draft.step), ...changes };
      change({ entries });
    },
    scrolled: (scroll) => scroll === current().scroll || deck.revise(card.id, { scroll }),
    send,
    pause: () => deck.pause(true),
  };
  const touch = (): void => deck.touch(card.id);

  return (
    <div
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
      <Mascot expression="alarmed" moving={deck.moments.wave === true} />
      <Queue {...{ card, behind, now, demo, onNext }} off={desk.off} />
      {card.content && !undrawable ? (
        <Readable
          name={deck.name(card.content.session, card.content.project)}
          content={card.content}
          unsealed={!card.sealed && !demo}
          desk={desk}
        />
      ) : (
        <Unreadable card={card} desk={desk} pairAgain={pairAgain} />
      )}
      {unsent && (
        <div class="unsent">
          <p role="alert">
            <b>Not sent:</b> {unsent.cause}
          </p>
          <Key kind="lit" off={desk.off || !unsent.compose(draft)} onPress={() => send(unsent.compose)}>
            Retry {{ ask: 'terminal', choose: 'answer' }[unsent.action as string] ?? unsent.action}
          </Key>
        </div>
      )}
    </div>
  );
}
