// A held card: who asks, what to beware of, and getting the answer sent. It is made anew for each card.

import type { JSX } from 'preact';
import { useErrorBoundary, useState } from 'preact/hooks';
import type { Deck, Held } from '../deck.ts';
import { duration } from '../format.ts';
import { Key } from '../ui/Key.tsx';
import { Icon, Mascot } from '../ui/Pixels.tsx';
import { Text } from '../ui/Text.tsx';
import type { Answer, CardContent, Terminal } from '../wire.ts';
import { Controls, type Desk } from './controls.tsx';
import { useGuard } from './guard.ts';
import { Permission } from './Permission.tsx';
import { Questions } from './Questions.tsx';

const HURRY_MS = 15_000;

const TERMINAL: Record<Terminal, string> = {
  mirrors: '',
  later: 'Not in the terminal',
  never: 'Unattended: no terminal will ask',
};

function Heading({
  project,
  session,
  unsealed,
}: {
  project: string;
  session: string;
  unsealed?: boolean;
}): JSX.Element {
  return (
    <div class="who">
      <h1 class={project.length > 12 ? 'clip long' : 'clip'}>
        <Text of={project} />
      </h1>
      <code>
        <Text of={session.slice(0, 8)} />
      </code>
      {unsealed && <span class="unsealed">Unsealed</span>}
    </div>
  );
}

function Readable({ content, unsealed, desk }: { content: CardContent; unsealed: boolean; desk: Desk }): JSX.Element {
  const { body, tool, subagent, risk, cut, terminal } = content;
  const kind = { plan: 'Plan', questions: 'Question', mcp: 'MCP', input: 'Tool' }[body.type as string] ?? tool;
  const asking = body.type === 'questions' && !cut;
  return (
    <>
      <Heading project={content.project || 'Claude Code'} session={content.session} unsealed={unsealed} />
      <ul class="facts">
        {!asking && (
          <li class="tag">
            <Text of={kind} />
          </li>
        )}
        {risk && (
          <li class="risk" data-tier={risk.tier}>
            {risk.tier !== 'routine' && (
              <b class={`tag ${risk.tier}`}>
                <Icon name="warning" />
                {risk.tier === 'high' ? 'High risk' : risk.tier}
              </b>
            )}{' '}
            <Text of={risk.reason} />
          </li>
        )}
        {cut && <li class="warn">Cut short, so it cannot be allowed here</li>}
        {subagent !== null && (
          <li class="clip">
            Subagent <Text of={subagent} />
          </li>
        )}
        {TERMINAL[terminal] && <li class="warn">{TERMINAL[terminal]}</li>}
      </ul>
      {asking ? <Questions questions={body.questions} desk={desk} /> : <Permission content={content} desk={desk} />}
    </>
  );
}

function Unreadable({ card, desk, pairAgain }: { card: Held; desk: Desk; pairAgain(): void }): JSX.Element {
  const locked = card.sealed && !card.content;
  return (
    <>
      <Heading project={locked ? 'Sealed card' : 'Unknown card'} session={card.session} />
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

type Props = { deck: Deck; card: Held; behind: number; now: number; demo: boolean; pairAgain(): void };

export function CardScreen({ deck, card, behind, now, demo, pairAgain }: Props): JSX.Element {
  const [page, setPage] = useState(0);
  const [sending, setSending] = useState(false);
  const [unsent, setUnsent] = useState<{ answer: Answer; cause: string } | null>(null);
  const [undrawable] = useErrorBoundary();
  const guard = useGuard(page);
  const left = card.expiresAt - now;

  const send = (answer: Answer): void => {
    setSending(true);
    setUnsent(null);
    deck.answer(card, answer).catch((error: Error) => {
      setSending(false);
      setUnsent({ answer, cause: error.message });
    });
  };
  const desk: Desk = {
    off: !guard.ready || sending,
    send,
    pause: () => deck.pause(true),
    turnPage: () => {
      setUnsent(null);
      setPage(page + 1);
    },
  };

  return (
    <div
      class="card"
      data-card={card.id}
      data-tier={card.content?.risk?.tier}
      onClickCapture={guard.onClick}
      onKeyDownCapture={guard.onKey}
    >
      <Mascot expression="alarmed" moving={deck.moments.wave === true} />
      <div class="queue">
        {demo && <b class="tag demo">Demo</b>}
        {behind > 0 && <p class="tag behind">+{behind} waiting</p>}
        <p class={left < HURRY_MS ? 'left hurry' : 'left'} role="timer" aria-label="Time left">
          <Icon name="hourglass" />
          {duration(left + 999)}
        </p>
      </div>
      {card.content && !undrawable ? (
        <Readable content={card.content} unsealed={!card.sealed && !demo} desk={desk} />
      ) : (
        <Unreadable card={card} desk={desk} pairAgain={pairAgain} />
      )}
      {unsent && (
        <div class="unsent">
          <p role="alert">
            <b>Not sent:</b> {unsent.cause}
          </p>
          <Key kind="lit" onPress={() => send(unsent.answer)}>
            Retry {{ ask: 'terminal', choose: 'answer' }[unsent.answer.action as string] ?? unsent.answer.action}
          </Key>
        </div>
      )}
    </div>
  );
}
