// Claude's questions, one at a time.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Key } from '../ui/Key.tsx';
import { Icon } from '../ui/Pixels.tsx';
import { Text } from '../ui/Text.tsx';
import type { Question } from '../wire.ts';
import { Controls, type Desk, Entry } from './controls.tsx';
import { Scroller, useScroll } from './Scroller.tsx';

type StepProps = {
  question: Question;
  place: string;
  earlier: string[];
  desk: Desk;
  onAnswer(labels: string[]): void;
  onBack?(): void;
};

function Step({ question: asked, place, earlier, desk, onAnswer, onBack }: StepProps): JSX.Element {
  const { question, header, options, multiSelect } = asked;
  const labels = options.map(({ label }) => label);
  const [chosen, setChosen] = useState(earlier.filter((label) => labels.includes(label)));
  const typed = earlier.find((label) => !labels.includes(label));
  const [writing, setWriting] = useState(typed !== undefined);
  const scroll = useScroll();
  const { off } = desk;
  const back = writing ? () => setWriting(false) : onBack;

  const choose = (label: string): void => {
    if (off) return;
    if (multiSelect) setChosen(labels.filter((other) => chosen.includes(other) !== (other === label)));
    else onAnswer([label]);
  };
  return (
    <>
      <Scroller scroll={scroll} label="Question" kind="question">
        <h2>
          {(header || place) && (
            <b class="tag">
              <Text of={`${place} ${header}`.trim()} />
            </b>
          )}{' '}
          <Text of={question} />
        </h2>
        {writing ? (
          <Entry
            label="Your answer"
            action="Send"
            off={off}
            initial={typed}
            onText={(text) => onAnswer([...new Set([...(multiSelect ? chosen : []), text])])}
          />
        ) : (
          <div class="choices">
            {options.map(({ label, description }) => (
              <button
                type="button"
                class={`key choice ${chosen.includes(label) ? 'chosen' : ''}`}
                aria-disabled={off}
                aria-pressed={multiSelect ? chosen.includes(label) : undefined}
                onClick={() => choose(label)}
              >
                {multiSelect && <i class="tick">{chosen.includes(label) && <Icon name="check" />}</i>}
                <span>
                  <b>
                    <Text of={label} />
                  </b>{' '}
                  <Text of={description} />
                </span>
              </button>
            ))}
          </div>
        )}
      </Scroller>
      <Controls desk={desk}>
        {back && (
          <Key off={off} onPress={back}>
            Back
          </Key>
        )}
        {!writing && (
          <Key off={off} onPress={() => setWriting(true)}>
            Other…
          </Key>
        )}
        {multiSelect && !writing && (
          <Key kind="lit" off={off || chosen.length === 0} onPress={() => onAnswer(chosen)}>
            Confirm
          </Key>
        )}
      </Controls>
    </>
  );
}

export function Questions({ questions, desk }: { questions: Question[]; desk: Desk }): JSX.Element {
  const [at, setAt] = useState(0);
  const [answers, setAnswers] = useState<string[][]>(questions.map(() => []));
  const go = (step: number): void => {
    desk.turnPage();
    setAt(step);
  };
  const onAnswer = (labels: string[]): void => {
    const all = answers.map((earlier, step) => (step === at ? labels : earlier));
    setAnswers(all);
    if (at + 1 < questions.length) go(at + 1);
    else desk.send({ action: 'choose', answers: all });
  };
  return (
    <Step
      key={at}
      question={questions[at] as Question}
      place={questions.length > 1 ? `${at + 1}/${questions.length}` : ''}
      earlier={answers[at] ?? []}
      desk={desk}
      onAnswer={onAnswer}
      onBack={at ? () => go(at - 1) : undefined}
    />
  );
}
