// A card that is allowed or denied: a call, or a plan.

import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { type Draft, entryAt } from '../drafts.ts';
import { rulesFor } from '../policy/rules.ts';
import { HOLD_MS, LESSONS, MODES } from '../policy/tables.ts';
import { GoKey, Key } from '../ui/Key.tsx';
import { Text } from '../ui/Text.tsx';
import type { Answer, CardContent } from '../wire.ts';
import { type Compose, Controls, type Desk, excess, TextField } from './controls.tsx';
import { Hold } from './Hold.tsx';
import { Payload } from './Payload.tsx';
import { pageDown, Scroller } from './Scroller.tsx';

type Props = { content: CardContent; desk: Desk };
type Holding = { ms: number; off: boolean; hint: string };

/** Every key that denies sends the message, if one has been typed. */
const messageOf = (draft: Draft): string | undefined => entryAt(draft, 0).text.trim() || undefined;
const deny: Compose = (draft) => ({ action: 'deny', message: messageOf(draft) });
const stop: Compose = (draft) => ({ action: 'stop', message: messageOf(draft) });

/** What a key that denies says of the message. */
function messageHint(text: string): string | undefined {
  if (excess(text)) return 'too long';
  return text.trim() ? 'with message' : undefined;
}

/** What a grant changes, and the name of its key. */
function describe({ suggestions, lessons }: CardContent, grant: Answer): [words: string, key: string] | null {
  if (grant.action === 'always') return [suggestions[grant.suggestion] ?? '', 'Always allow'];
  if (grant.action === 'learn') {
    const lines = lessons?.find(({ scope }) => scope === grant.scope)?.lines ?? [];
    return [lines.join('\n'), LESSONS[grant.scope]];
  }
  const [name, meaning] = (grant.action === 'approve' && MODES[grant.mode]) || [];
  return name && meaning ? [meaning, name] : null;
}

function Grants({ content, desk, holding }: Props & { holding: Holding }): JSX.Element {
  const row = (grant: Answer, at: number): JSX.Element | null => {
    const [words, key] = describe(content, grant) ?? [];
    if (words === undefined) return null;
    return (
      // The key sits at the rule's end, so that it cannot be reached without passing all of the rule.
      <div class={`rule ${grant.action}`}>
        <p class="code panel" id={`rule-${at}`}>
          <Text of={words} />
        </p>
        <Hold {...holding} about={`rule-${at}`} onHeld={() => desk.send(() => grant)}>
          {key}
        </Hold>
      </div>
    );
  };
  return <div class={content.modes ? 'grants modes' : 'grants'}>{rulesFor(content).grants.map(row)}</div>;
}

function More({ content, desk, holding }: Props & { holding: Holding }): JSX.Element {
  const { off, send } = desk;
  const { text, writing } = entryAt(desk.draft, 0);
  const label = content.body.type === 'plan' ? 'Tell Claude what to change' : `Tell ${content.agent ?? 'Claude'} why`;
  return (
    <Scroller key={writing} label="More answers" kind="options" off={off}>
      {writing ? (
        <TextField {...{ label, text, desk }} action="Deny" kind="deny" onSubmit={() => send(deny)} />
      ) : (
        <>
          <div class="keys">
            <Key kind="deny" off={off} onPress={() => desk.enter({ writing: true })}>
              Deny with a message
            </Key>
            <Key kind="deny" off={off || !!excess(text)} hint={messageHint(text)} onPress={() => send(stop)}>
              Deny and stop
            </Key>
            {desk.go && <GoKey off={off} onPress={desk.go} />}
          </div>
          <Grants {...{ content, desk, holding }} />
        </>
      )}
    </Scroller>
  );
}

export function Permission({ content, desk }: Props): JSX.Element {
  const { off, send, draft } = desk;
  const { more } = draft;
  const { text, writing, scroll } = entryAt(draft, 0);
  const [end, setEnd] = useState<'unknown' | 'ahead' | 'seen'>(draft.read ? 'seen' : 'unknown');
  const box = useRef<HTMLElement>(null);
  // The countdown redraws the card every second, and a payload may have thousands of lines.
  const payload = useMemo(() => <Payload content={content} />, [content]);
  const { bar, holdMs, mustRead } = rulesFor(content);
  const unread = mustRead && end !== 'seen';
  const hold = holdMs > HOLD_MS ? `hold ${holdMs / 1000} s` : 'hold';
  const hint = unread && more ? 'read it first' : unread && end === 'ahead' ? 'scroll to end' : hold;
  const holding = { ms: holdMs, off: off || unread, hint };

  const onMeasured = (top: number, atEnd: boolean): void => {
    desk.scrolled(top, atEnd);
    setEnd((before) => (atEnd || before === 'seen' ? 'seen' : 'ahead'));
  };
  return (
    <>
      {more ? (
        <More {...{ content, desk, holding }} />
      ) : (
        // Only while it is on screen can the payload be scrolled, and its end count as seen.
        <Scroller label="Payload" kind="payload" top={scroll} {...{ off, box, onMeasured }}>
          {payload}
        </Scroller>
      )}
      <Controls desk={desk}>
        <Key off={off} onPress={() => (writing ? desk.enter({ writing: false }) : desk.change({ more: !more }))}>
          {more ? 'Back' : 'More'}
        </Key>
        <Key kind="deny" off={off || !!excess(text)} hint={messageHint(text)} onPress={() => send(deny)}>
          Deny
        </Key>
        {bar ? (
          // Deny stays where it always is.
          <span class="no-allow" />
        ) : (
          <Hold
            {...holding}
            off={holding.off || more}
            onHeld={() => send(() => ({ action: 'allow' }))}
            onTap={unread ? () => pageDown(box.current) : undefined}
          >
            Allow
          </Hold>
        )}
      </Controls>
    </>
  );
}
