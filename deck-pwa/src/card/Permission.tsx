// A card that is allowed or denied: a call, or a plan.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Key } from '../ui/Key.tsx';
import { Text } from '../ui/Text.tsx';
import type { CardContent } from '../wire.ts';
import { Controls, type Desk, Entry } from './controls.tsx';
import { Hold } from './Hold.tsx';
import { mustBeRead, Payload } from './Payload.tsx';
import { Scroller, useScroll } from './Scroller.tsx';

const HOLD_MS = 500;
const HIGH_RISK_HOLD_MS = 1500;

type Props = { content: CardContent; desk: Desk };
type Holding = { ms: number; off: boolean; hint: string };

function Options({ content, desk, holding }: Props & { holding: Holding }): JSX.Element {
  const [writing, setWriting] = useState(false);
  const scroll = useScroll();
  const { off, send } = desk;
  return (
    <Scroller scroll={scroll} label="More answers" kind="options">
      {writing ? (
        <Entry
          label="Tell Claude why"
          action="Deny"
          off={off}
          onText={(message) => send({ action: 'deny', message })}
        />
      ) : (
        <div class="keys">
          <Key kind="deny" off={off} onPress={() => setWriting(true)}>
            Deny with a message
          </Key>
          <Key kind="deny" off={off} onPress={() => send({ action: 'stop' })}>
            Deny and stop
          </Key>
        </div>
      )}
      {!content.cut &&
        !writing &&
        content.suggestions.map((rule, suggestion) => (
          // The key sits at the rule's end, so that it cannot be reached without passing all of the rule.
          <div class="rule">
            <p class="code panel" id={`rule-${suggestion}`}>
              <Text of={rule} />
            </p>
            <Hold {...holding} about={`rule-${suggestion}`} onHeld={() => send({ action: 'always', suggestion })}>
              Always allow
            </Hold>
          </div>
        ))}
    </Scroller>
  );
}

export function Permission({ content, desk }: Props): JSX.Element {
  const [more, setMore] = useState(false);
  const scroll = useScroll();
  // The countdown redraws the card every second, and a payload may have thousands of lines.
  const payload = useMemo(() => <Payload content={content} />, [content]);
  const { off, send } = desk;
  const high = content.risk?.tier === 'high';
  const unread = mustBeRead(content) && !scroll.endSeen;
  const holding = {
    ms: high ? HIGH_RISK_HOLD_MS : HOLD_MS,
    off: off || unread,
    hint: unread && !scroll.atEnd ? 'scroll to end' : high ? 'hold 1.5 s' : 'hold',
  };
  return (
    <>
      <Scroller scroll={scroll} label="Payload" kind={more ? 'panel covered' : 'panel'}>
        {payload}
      </Scroller>
      {more && <Options content={content} desk={desk} holding={holding} />}
      <Controls desk={desk}>
        <Key off={off} onPress={() => setMore(!more)}>
          {more ? 'Back' : 'More'}
        </Key>
        <Key kind="deny" off={off} onPress={() => send({ action: 'deny' })}>
          Deny
        </Key>
        {content.cut ? (
          // Deny stays where it always is.
          <span class="no-allow" />
        ) : (
          <Hold
            {...holding}
            off={holding.off || more}
            onHeld={() => send({ action: 'allow' })}
            onTap={unread ? scroll.page : undefined}
          >
            Allow
          </Hold>
        )}
      </Controls>
    </>
  );
}
