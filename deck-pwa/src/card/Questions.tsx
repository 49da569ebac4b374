// Claude's questions, one at a time.

import type { ComponentChildren, JSX } from 'preact';
import { type Entry, entryAt } from '../drafts.ts';
import { Key } from '../ui/Key.tsx';
import { Icon } from '../ui/Pixels.tsx';
import { Prose, Text } from '../ui/Text.tsx';
import type { Question } from '../wire.ts';
import { type Compose, Controls, type Desk, excess, TextField } from './controls.tsx';
import { Scroller, Wide } from './Scroller.tsx';

/** What an entry answers. Where only one answer is taken, that is the text while its field is open, and else the tick. */
function picks({ options, multiSelect }: Question, { ticks, text, writing }: Entry): string[] {
  const labels = options.filter((_, at) => ticks.includes(at)).map(({ label }) => label);
  const typed = text.trim() ? [text.trim()] : [];
  if (multiSelect) return [...new Set([...labels, ...typed])];
  return writing ? typed : labels;
}

type ChoicesProps = {
  question: Question;
  ticks: number[];
  off: boolean;
  onChoose(option: number): void;
  children?: ComponentChildren;
};

function Choices({ question: { options, multiSelect }, ticks, off, onChoose, children }: ChoicesProps): JSX.Element {
  return (
    <div class={options.some(({ preview }) => preview) ? 'choices previewed' : 'choices'}>
      {options.map(({ label, description, preview }, at) => (
        <>
          <button
            type="button"
            class={`key choice ${ticks.includes(at) ? 'chosen' : ''}`}
            aria-disabled={off}
            aria-pressed={multiSelect ? ticks.includes(at) : undefined}
            onClick={() => off || onChoose(at)}
          >
            {multiSelect && <i class="tick">{ticks.includes(at) && <Icon name="check" />}</i>}
            <span dir="auto">
              <b>
                <Text of={label} prose />
              </b>{' '}
              <Prose of={description} />
            </span>
          </button>
          {preview && (
            <Wide>
              <pre class="preview">
                <Text of={preview} prose />
              </pre>
            </Wide>
          )}
        </>
      ))}
      {children}
    </div>
  );
}

/** The text under Other…, as one more choice that is ticked. A tap opens it again. */
function Typed({ text, off, onPress }: { text: string; off: boolean; onPress(): void }): JSX.Element {
  return (
    <button type="button" class="key choice chosen typed" aria-disabled={off} onClick={() => off || onPress()}>
      <i class="tick">
        <Icon name="check" />
      </i>
      <span class="clip">
        <b>Your answer</b> <Prose of={excess(text) ?? text} />
      </span>
    </button>
  );
}

export function Questions({ questions, desk }: { questions: Question[]; desk: Desk }): JSX.Element {
  const { off, draft } = desk;
  const { step } = draft;
  const question = questions[step] as Question;
  const { header, multiSelect } = question;
  const entry = entryAt(draft, step);
  const { ticks, text, writing, scroll } = entry;
  const write = (): void => desk.enter({ writing: true });
  const place = questions.length > 1 ? `${step + 1}/${questions.length}` : '';

  const compose: Compose = (latest) => {
    const answers = questions.map((asked, at) => picks(asked, entryAt(latest, at)));
    return answers.every((answer) => answer.length > 0) ? { action: 'choose', answers } : null;
  };
  const goOn = (): void => (step + 1 < questions.length ? desk.change({ step: step + 1 }) : desk.send(compose));
  const onChoose = (option: number): void => {
    const toggled = ticks.includes(option) ? ticks.filter((other) => other !== option) : [...ticks, option];
    desk.enter({ ticks: multiSelect ? toggled : [option] });
    if (!multiSelect) goOn();
  };
  return (
    <>
      <Scroller key={step} label="Question" kind="question" off={off} top={scroll} onMeasured={desk.scrolled}>
        <h2 dir="auto">
          {(header || place) && (
            <b class="tag" dir="ltr">
              {place} <Prose of={header} />
            </b>
          )}{' '}
          <Text of={question.question} prose />
        </h2>
        {writing ? (
          <TextField label="Your answer" action="Send" kind="lit" {...{ text, desk }} onSubmit={goOn} />
        ) : (
          <Choices {...{ question, ticks, off, onChoose }}>
            {multiSelect && text.trim() && <Typed text={text} off={off} onPress={write} />}
          </Choices>
        )}
      </Scroller>
      <Controls desk={desk}>
        {(writing || step > 0) && (
          <Key off={off} onPress={() => (writing ? desk.enter({ writing: false }) : desk.change({ step: step - 1 }))}>
            Back
          </Key>
        )}
        {!writing && (
          <Key off={off} onPress={write}>
            Other…
          </Key>
        )}
        {multiSelect && !writing && (
          <Key kind="lit" off={off || picks(question, entry).length === 0 || !!excess(text)} onPress={goOn}>
            Confirm
          </Key>
        )}
      </Controls>
    </>
  );
}
