// Claude's questions, one at a time.

import type { JSX } from 'preact';
import { type Entry, entryAt } from '../drafts.ts';
import { Key } from '../ui/Key.tsx';
import { Icon } from '../ui/Pixels.tsx';
import { Prose, Text } from '../ui/Text.tsx';
import type { Question } from '../wire.ts';
import { type Compose, Controls, type Desk, TextField } from './controls.tsx';
import { Scroller, Wide } from './Scroller.tsx';

/** What an entry answers: its text if the field is open, with whatever ticks can stand beside that. */
function picks({ options, multiSelect }: Question, { ticks, text, writing }: Entry): string[] {
  const labels = options.filter((_, at) => ticks.includes(at) && (multiSelect || !writing)).map(({ label }) => label);
  return [...new Set([...labels, ...(writing && text.trim() ? [text.trim()] : [])])];
}

type ChoicesProps = { question: Question; ticks: number[]; off: boolean; onChoose(option: number): void };

function Choices({ question: { options, multiSelect }, ticks, off, onChoose }: ChoicesProps): JSX.Element {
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
    </div>
  );
}

export function Questions({ questions, desk }: { questions: Question[]; desk: Desk }): JSX.Element {
  const { off, draft } = desk;
  const { step } = draft;
  const question = questions[step] as Question;
  const { header, multiSelect } = question;
  const { ticks, text, writing } = entryAt(draft, step);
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
      <Scroller key={step} label="Question" kind="question" off={off}>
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
          <Choices {...{ question, ticks, off, onChoose }} />
        )}
      </Scroller>
      <Controls desk={desk}>
        {(writing || step > 0) && (
          <Key off={off} onPress={() => (writing ? desk.enter({ writing: false }) : desk.change({ step: step - 1 }))}>
            Back
          </Key>
        )}
        {!writing && (
          <Key off={off} onPress={() => desk.enter({ writing: true })}>
            Other…
          </Key>
        )}
        {multiSelect && !writing && (
          <Key kind="lit" off={off || ticks.length === 0} onPress={goOn}>
            Confirm
          </Key>
        )}
      </Controls>
    </>
  );
}
