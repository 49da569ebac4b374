// The deck's pure parts, with seeded random input.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { root } from '../support/paths.mjs';

const { outputFiles } = await build({
  stdin: {
    contents: [
      'stage',
      'front',
      'policy/stage-numbers',
      'pairing-link',
      'format',
      'seal',
      'policy/rules',
      'policy/marking',
      'policy/extension',
    ]
      .map((name) => `export * from './${name}.ts';`)
      .join(''),
    resolveDir: join(root, 'deck-pwa/src'),
  },
  bundle: true,
  format: 'esm',
  write: false,
});
const deck = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

test('whatever sessions do, a running one keeps the screen for its dwell and an ended one never shows as running', () => {
  for (let seed = 1; seed <= 200; seed++) {
    const random = seeded(seed);
    const stage = new deck.Stage();
    let sessions = [];
    let shown = null;
    let since = 0;
    for (let now = 0; now < 200_000; now += 100 + random(900)) {
      const id = `s${random(4)}`;
      const before = sessions.find(({ session }) => session === id);
      const running = before?.phase === 'running';
      const ends = running && random(12) === 0;
      const startedAt = running ? before.startedAt : now;
      const session = {
        session: id,
        phase: ends ? 'done' : 'running',
        startedAt,
        endedAt: ends ? now : null,
        staleAt: null,
      };
      sessions = [session, ...sessions.filter((other) => other !== before)];
      const state = { active: session, sessions };
      if (ends) stage.onEnded(session, now);
      stage.onState(state);

      const picked = stage.pick(state, now);
      const truth = (of) => sessions.find((other) => other.session === of.session);
      assert.equal(picked.phase, truth(picked).phase, `seed ${seed} at ${now}`);
      if (
        picked.session !== shown?.session &&
        picked.phase === 'running' &&
        shown &&
        truth(shown).phase === shown.phase
      ) {
        assert.ok(
          now - since >= (shown.phase === 'done' ? deck.SPOTLIGHT_MS : deck.DWELL_MS),
          `seed ${seed} at ${now}`,
        );
      }
      if (picked.session !== shown?.session || picked.phase !== shown.phase) since = now;
      shown = picked;
    }
  }
});

test('the session on screen is the one that core shows, at each moment of its histories', () => {
  const histories = JSON.parse(readFileSync(join(import.meta.dirname, 'stage-histories.json')));
  assert.ok(histories.flat().length >= 1000);
  for (const [number, history] of histories.entries()) {
    const stage = new deck.Stage();
    let state = { sessions: [], active: null };
    for (const [now, event, shown] of history) {
      if (event === 'step') stage.step(state, now);
      else if (event === 'dismiss') stage.dismiss();
      else if (event?.show) stage.show(event.show, state, now);
      else if (event) {
        const [id, phase, endedAt, staleAt, isListed, flashes, refused] = event;
        const waitingSince = phase === 'waiting' ? now : undefined;
        const active = { session: id, phase, endedAt, staleAt, waitingSince, unattended: id === 'e', refused };
        const others = state.sessions.filter(({ session }) => session !== id);
        state = { active, sessions: isListed ? [active, ...others] : others };
        if (endedAt !== null) stage.onEnded(active, now, flashes);
        stage.onState(state);
      }
      assert.equal(stage.pick(state, now)?.session ?? null, shown, `history ${number} at ${now}`);
    }
  }
});

test('any printable key survives its link, however a terminal wraps it', () => {
  const random = seeded(7);
  for (let round = 0; round < 500; round++) {
    const key = String.fromCharCode(...Array.from({ length: 1 + random(60) }, () => 32 + random(95)));
    const seal = deck.digest(key);
    const link = `https://deck.test:8484/${deck.fragment({ key, seal })}`;
    const at = random(link.length);
    const pasted = `\ufeff ${link.slice(0, at)}\r\n  ${link.slice(at)}\n`;
    assert.deepEqual(deck.readLink(pasted), { key, seal, origin: 'https://deck.test:8484' });
  }
});

test('a link is read from between quotes, brackets and punctuation, with its secret or without', () => {
  const [origin, minted] = ['https://deck.test', `sdd_${deck.digest('key')}`];
  for (const key of [minted, 'standing+key=']) {
    for (const seal of [deck.digest('secret'), undefined]) {
      const link = `${origin}/${deck.fragment({ key, seal })}`;
      for (const around of ['"@"', "'@',", '“@”', '`@`', '<@>', '(@).', '[@]', '[deck](@)', 'Open @.', '@%22']) {
        assert.deepEqual(deck.readLink(around.replace('@', link)), { key, seal, origin }, around);
      }
    }
  }
});

test('a link that is cut anywhere but just before its secret is known to be cut', () => {
  const link = `https://deck.test/${deck.fragment({ key: `sdd_${deck.digest('key')}`, seal: deck.digest('secret') })}`;
  for (let end = link.indexOf('#') + 1; end < link.length; end++) {
    const verdict = () => assert.fail(deck.whyRefused(deck.readLink(link.slice(0, end))));
    assert.throws(verdict, link[end] === '&' ? /expired/ : /cut short/);
  }
});

test('an answer does not open as content, so a gateway cannot reflect one', () => {
  const seal = new deck.Seal(deck.digest('secret'));
  const [one, two] = [1, 2].map(() => seal.close({ challenge: 'c', answer: { action: 'allow' } }));
  assert.notEqual(one.sealed, two.sealed);
  for (const sealed of [one.sealed, 'v1.', 'v1.!', 'v2.AAAA', 7]) assert.equal(seal.open({ sealed }), null);
});

test('durations and models are written the short way', () => {
  assert.deepEqual([-5, 999, 59_999, 60_000, 3_599_999, 3_600_000].map(deck.duration), [
    '0:00',
    '0:00',
    '0:59',
    '1:00',
    '59:59',
    '1:00:00',
  ]);
  assert.deepEqual(
    [
      'claude-opus-5-6',
      'claude-sonnet-4-20250514',
      'us.anthropic.claude-haiku-4-5-20251001-v1:0',
      'claude-opus-5-6[1m]',
      'other',
    ].map(deck.modelName),
    ['Opus 5.6', 'Sonnet 4', 'Haiku 4.5', 'Opus 5.6', 'other'],
  );
});

/** The examples with this key that core generated from its policy. */
function examples(key) {
  const lines = readFileSync(join(root, 'tests/deck/policy-examples.jsonl'), 'utf8').trim().split('\n');
  const found = lines.map((line) => JSON.parse(line)).filter((example) => key in example);
  assert.ok(found.length > 0);
  return found;
}

test('the rules for allowing a card are those of core', () => {
  for (const { card, rules } of examples('card')) assert.deepEqual(deck.rulesFor(card), rules, JSON.stringify(card));
});

test('the characters that are spelled out are those of core', () => {
  for (const example of examples('text')) {
    const text = String.fromCodePoint(...example.text);
    for (const marking of ['strict', 'prose']) {
      const runs = deck.splitHidden(text, marking === 'prose');
      const spelled = runs.flatMap((run, at) => [...run].map(() => at % 2 === 1));
      assert.equal(runs.join(''), text);
      assert.deepEqual(
        spelled.flatMap((is, at) => (is ? [at] : [])),
        example[marking],
        `${marking} ${example.text}`,
      );
    }
  }
});

test("core's table holds every character that Unicode calls a control, a format, a separator or ignorable", () => {
  const hidden = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}]/u;
  for (let point = 0; point <= 0x10ffff; point++) {
    const character = String.fromCodePoint(point);
    if (hidden.test(character) && !' \t\n'.includes(character)) {
      assert.equal(deck.splitHidden(character, false).length, 3, point.toString(16));
    }
  }
});

test('more time is asked for at the moments that core names', () => {
  for (const { timeout, ceiling, touchedFor, requests } of examples('requests')) {
    const extension = new deck.Extension();
    const asked = [];
    let [expiresAt, due] = [timeout, Infinity];
    for (let now = 0; now < ceiling; now += 100) {
      const touched = now < expiresAt && now <= touchedFor && now % 1000 === 0;
      const wait = touched ? extension.touch(now, expiresAt) : null;
      if (wait !== null) due = now + wait;
      if (now < due) continue;
      extension.asked(now, expiresAt);
      asked.push(now);
      [expiresAt, due] = [Math.min(ceiling, now + timeout), Infinity];
    }
    assert.deepEqual(asked, requests);
  }
});

test('a session that is only out of view is not said to have gone silent', () => {
  const stage = new deck.Stage();
  const runs = (session, staleAt) => ({ session, phase: 'running', startedAt: 0, endedAt: null, staleAt });
  const shownAt = (now, sessions) => stage.pick({ sessions, active: sessions[0] }, now)?.session;
  assert.equal(shownAt(0, [runs('a', 1000)]), 'a');
  assert.equal(shownAt(60_000, [runs('b', 90_000), runs('c', 90_000), runs('a', 90_000)]), 'b');
  assert.equal(stage.last, null);
  assert.equal(shownAt(90_000, [runs('b', 90_000)]), undefined);
  assert.equal(stage.last.session, 'b');
});

test('when the cards return one by one after a restart, the one that was in front takes its place back', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((id) => ({ id, expiresAt: 1000 }));
  const front = new deck.Front();
  const picks = (...lists) => lists.map((cards) => front.pick(cards, 0)?.id);
  assert.deepEqual(picks([a, b], [], [b], [b, a]), ['a', undefined, 'b', 'a']);
  front.touch('c', 0);
  assert.deepEqual(picks([a, b, c], [b], [b, a, c]), ['c', 'b', 'c']);
  front.pick([b], 0);
  front.touch('b', 0);
  assert.deepEqual(picks([c, b]), ['b'], 'unless the person has begun on another');
});
