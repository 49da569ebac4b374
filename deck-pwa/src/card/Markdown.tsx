// A plan's Markdown, built as elements and never as HTML. Nothing in it is hidden, loaded or made a link.

import type { ComponentChildren, JSX } from 'preact';
import { Text } from '../ui/Text.tsx';

const INLINE = /(`[^`]+`|\*\*[^*]+\*\*|\B\*\w[^*]*\b\*\B)/;
const FENCE = /^\s*(```|~~~)/;

function inline(text: string): ComponentChildren {
  return text.split(INLINE).map((part, at) => {
    if (at % 2 === 0) return <Text of={part} />;
    if (part.startsWith('**')) return <strong>{inline(part.slice(2, -2))}</strong>;
    const Tag = part.startsWith('`') ? 'code' : 'em';
    return (
      <Tag>
        <Text of={part.replace(/[`*]/, '').slice(0, -1)} />
      </Tag>
    );
  });
}

function table(lines: string[]): JSX.Element {
  const rows = lines.filter((line) => !/^[\s|:-]+$/.test(line));
  const cells = (row: string): string[] =>
    row
      .trim()
      .replace(/^\||\|$/g, '')
      .split('|');
  return (
    <table>
      {rows.map((row, at) => (
        <tr>{cells(row).map((cell) => (at ? <td>{inline(cell.trim())}</td> : <th>{inline(cell.trim())}</th>))}</tr>
      ))}
    </table>
  );
}

function line(text: string): JSX.Element | null {
  const [, hashes, title] = text.match(/^(#{1,6}) (.*)/s) ?? [];
  if (title !== undefined) return hashes === '#' ? <h2>{inline(title)}</h2> : <h3>{inline(title)}</h3>;
  if (/^(-{3,}|\*{3,})$/.test(text)) return <hr />;
  if (text.startsWith('> ')) return <blockquote>{inline(text.slice(2))}</blockquote>;
  const [, indent = '', marker, item] = text.match(/^( *)([-*+]|\d+[.)]) (.*)/s) ?? [];
  if (item === undefined) return /^[ \t]*$/.test(text) ? null : <p>{inline(text)}</p>;
  return (
    <p class="item" style={{ marginLeft: `${Math.min(indent.length, 8)}ch` }}>
      <b>{marker?.length === 1 ? '•' : marker}</b> <span>{inline(item)}</span>
    </p>
  );
}

export function Markdown({ source }: { source: string }): JSX.Element {
  const lines = source.split(/\r?\n/);
  const blocks: ComponentChildren[] = [];
  const runFrom = (start: number, belongs: (text: string) => boolean): string[] => {
    let end = start;
    while (end < lines.length && belongs(lines[end] ?? '')) end++;
    return lines.slice(start, end);
  };
  for (let at = 0; at < lines.length; at++) {
    const text = lines[at] ?? '';
    const fence = text.match(FENCE)?.[1];
    if (fence) {
      const code = runFrom(at + 1, (next) => next.trim() !== fence);
      // What follows a fence is usually a language's name, but Claude reads it whatever it is.
      const info = text.trim().slice(3);
      blocks.push(
        <pre>
          {info && (
            <span class="info">
              <Text of={`${info}\n`} />
            </span>
          )}
          <Text of={code.join('\n')} />
        </pre>,
      );
      at += code.length + 1;
    } else if (text.startsWith('|')) {
      const rows = runFrom(at, (next) => next.startsWith('|'));
      blocks.push(table(rows));
      at += rows.length - 1;
    } else blocks.push(line(text));
  }
  return <div class="markdown">{blocks}</div>;
}
