// Commands, files and diffs. Each line has a mark in the gutter, so that a new line cannot pass for a wrapped one.

import type { ComponentChildren, JSX } from 'preact';
import { Text } from '../ui/Text.tsx';
import type { Change } from '../wire.ts';

const DIFF_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'remark' };

const split = (text: string): string[] => text.replace(/\n$/, '').split('\n');

type Row = { mark: string; kind?: string; children: ComponentChildren };

function Rows({ kind, rows }: { kind: string; rows: Row[] }): JSX.Element {
  const gutter = rows.reduce((widest, { mark }) => Math.max(widest, mark.length), 0) + 1;
  return (
    <div class={`code lines ${kind}`} style={{ '--gutter': `${gutter}ch` }}>
      {rows.map(({ mark, kind, children }) => (
        <div class={kind} data-mark={mark}>
          {children}
        </div>
      ))}
    </div>
  );
}

export function Command({ text }: { text: string }): JSX.Element {
  const lines = split(text);
  const size = lines.length > 3 || text.length > 160 ? '' : text.length > 56 ? 'medium' : 'short';
  const rows = lines.map((line, at) => ({ mark: at ? '>' : '$', children: <Text of={line} /> }));
  return <Rows kind={`command ${size}`} rows={rows} />;
}

export function WholeFile({ text }: { text: string }): JSX.Element {
  const rows = split(text).map((line, at) => ({ mark: `${at + 1}`, children: <Text of={line} /> }));
  return <Rows kind="file" rows={rows} />;
}

/** In a changed line a tab shows as an arrow, since it would otherwise look like the spaces that replace it. */
function Changed({ of }: { of: string }): JSX.Element {
  return <>{of.split(/(\t)/).map((run, at) => (at % 2 ? <span class="tab">{run}</span> : <Text of={run} />))}</>;
}

/** `edges` are where the changed words start and end, in turn. Whatever they are, every character is drawn once. */
function markWords(line: string, edges: number[]): ComponentChildren {
  const characters = [...line];
  let from = 0;
  return [...edges, characters.length].map((edge, at) => {
    const text = <Changed of={characters.slice(from, Math.max(from, edge)).join('')} />;
    from = Math.max(from, edge);
    return at % 2 ? <b>{text}</b> : text;
  });
}

export function Diff({ text, change }: { text: string; change?: Change }): JSX.Element {
  const edges: number[][] = [];
  for (const [line, start, end] of change?.words ?? []) edges[line] = [...(edges[line] ?? []), start, end];
  const rows = split(text).map((line, at): Row => {
    const sign = line.slice(0, 1);
    const number = change?.numbers[at];
    const mark = sign === '@' ? '' : number ? `${number} ${sign}` : sign;
    const isChanged = sign === '+' || sign === '-';
    return {
      mark,
      kind: DIFF_KINDS[sign],
      children: isChanged ? markWords(line.slice(1), edges[at] ?? []) : <Text of={line.slice(1)} />,
    };
  });
  return <Rows kind="diff" rows={rows} />;
}
