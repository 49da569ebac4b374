import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { payload, payloadNames } from '../support/payloads.mjs';
import { useDesk } from './desk.mjs';
import { command, question } from './reporter.mjs';

describe('what a card draws', { concurrency: 2 }, () => {
  const desk = useDesk();

  /** Docks a deck. `draw` shows a card in place of the last one and resolves to its text. */
  async function dock(t) {
    const { workspace, station, deck } = await desk.dock(t);
    let last;
    const swap = async (holding) => {
      const held = await holding;
      if (last) await workspace.answer(last.id, { action: 'ask' });
      last = held;
      await deck.page.locator(`[data-card="${held.id}"]`).waitFor();
      return (await deck.page.locator('[data-card] > :not([role=status])').allTextContents()).join('');
    };
    return { workspace, station, deck, swap, draw: (body, rest) => swap(station.hold(body, rest)) };
  }

  test('every captured request makes a card that can be answered', async (t) => {
    const { workspace, swap } = await dock(t);
    for (const name of payloadNames.filter((name) => name.startsWith('PermissionRequest'))) {
      const text = await swap(workspace.hold(payload(name, { session_id: name })));
      assert.match(text, name.includes('Question') ? /Other…/ : /Allow hold|Allow scroll/, name);
    }
  });

  test('a diff is coloured and keeps its signs', async (t) => {
    const { deck, draw } = await dock(t);
    await draw(
      { type: 'diff', path: 'a.js', diff: ' same\n-old\n+new' },
      { fields: [{ name: 'replace_all', value: 'true' }] },
    );
    const lines = await deck.page
      .locator('.diff > div')
      .evaluateAll((all) => all.map((line) => [line.dataset.mark + line.textContent, getComputedStyle(line).color]));
    assert.deepEqual(
      lines.map(([text]) => text),
      [' same', '-old', '+new'],
    );
    assert.equal(new Set(lines.map(([, colour]) => colour)).size, 3);
    assert.match(await deck.text(), /a\.js.*replace_all true/);
  });

  test('a diff has its heading, line numbers, folds and changed words', async (t) => {
    const { deck, draw } = await dock(t);
    const change = {
      added: 1,
      removed: 1,
      scope: '1 place',
      caveat: null,
      numbers: [9, 10, 10, 0],
      words: [
        [1, 4, 5],
        [2, 4, 6],
      ],
    };
    const body = { type: 'diff', path: 'a.js', diff: ' same\n-🦀 = 5;\n+🦀 = 50;\n@ 7 unchanged lines' };
    assert.match(await draw(body, { change }), /\+1 −1 1 place/);
    const lines = await deck.page
      .locator('.diff > div')
      .evaluateAll((all) => all.map((line) => line.dataset.mark + line.textContent));
    assert.deepEqual(lines, ['9  same', '10 -🦀 = 5;', '10 +🦀 = 50;', ' 7 unchanged lines']);
    assert.deepEqual(await deck.page.locator('.diff b').allTextContents(), ['5', '50']);
  });

  test('an MCP call has named fields with real line ends, and no Allow if Claude Code would ignore it', async (t) => {
    const { workspace, deck, swap } = await dock(t);
    const request = payload('PermissionRequest.mcp', { tool_input: { title: 'Tax', body: 'one\ntwo' } });
    await swap(workspace.hold(request));
    assert.deepEqual(await deck.page.locator('.fields :is(dt, dd)').allInnerTexts(), [
      'title',
      'Tax',
      'body',
      'one\ntwo',
    ]);
    assert.match(
      await swap(workspace.hold({ ...request, session_id: 's2', permission_suggestions: [] })),
      /own dialog/,
    );
    assert.equal(await deck.button('Allow').count(), 0);
  });

  test('a plan is Markdown with no link, image or HTML, and no word of it is lost', async (t) => {
    const { workspace, deck, swap, draw } = await dock(t);
    const plan = [
      '# Title',
      '1. **bold** and `code` and *slanted* and ~~struck~~, 2 * 3 * 4, build/**/cache and dist/**/tmp',
      '[here](javascript:alert(1)) ![pic](/pic.png) <!-- aside --> <img src=x onerror=alert(1)>',
      '| left | right |\n| --- | --- |\n| a \\| b | two |',
      '````sh and more\n```\n# not a title\n````',
      '```delete\n```',
    ].join('\n\n');
    const parsed = await swap(workspace.hold(payload('PermissionRequest.ExitPlanMode', { tool_input: { plan } })));
    const texts = (selector) => deck.page.locator(`.markdown :is(${selector})`).allTextContents();
    assert.deepEqual(await texts('h2, h3, strong, code, em, del, td'), [
      'Title',
      'bold',
      'code',
      'slanted',
      'struck',
      'a | b',
      'two',
    ]);
    assert.deepEqual(await texts('a, img'), []);
    const fromAnOlderHook = await draw({ type: 'plan', plan });
    for (const word of [...plan.match(/\w+/g), '2 * 3 * 4', 'build/**/cache and dist/**/tmp']) {
      assert.ok(parsed.includes(word) && fromAnOlderHook.includes(word), word);
    }
  });

  test('a table breaks no word or number, however narrow the phone', async (t) => {
    const { workspace, deck, swap } = await dock(t);
    await deck.page.setViewportSize({ width: 360, height: 740 });
    const plan = `${'| Name '.repeat(6)}|\n${'|-'.repeat(6)}|\n${'| 1,250,000.75 | order_lines '.repeat(3)}|`;
    await swap(workspace.hold(payload('PermissionRequest.ExitPlanMode', { tool_input: { plan } })));
    const lines = await deck.page.locator('td').evaluateAll((cells) =>
      cells.map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
      }),
    );
    assert.deepEqual(lines, [1, 1, 1, 1, 1, 1]);
  });

  test('prose is drawn as prose, in its own direction, and a command never is', async (t) => {
    const { workspace, deck, swap, draw } = await dock(t);
    const text = 'שלום עולם ❤\ufe0f 👨\u200d👩\u200d👧 你\u3000好';
    /** Whether the first word is to the right of the second, and how many runs are spelled out. */
    const look = async (selector) => [
      await deck.page.locator(selector).evaluate((element) => {
        const words = [...element.childNodes].find((node) => node.data?.startsWith('שלום'));
        const left = (at) => {
          const range = new Range();
          range.setStart(words, at);
          range.setEnd(words, at + 1);
          return range.getBoundingClientRect().left;
        };
        return left(0) > left(5) && getComputedStyle(element).direction === 'rtl';
      }),
      await deck.page.locator('.escape').count(),
    ];
    await swap(workspace.hold(payload('PermissionRequest.ExitPlanMode', { tool_input: { plan: `- ${text}` } })));
    assert.deepEqual(await look('li > div'), [true, 0]);
    await draw({ type: 'questions', questions: [question(text, { [text]: text }, { header: 'Pick' })] });
    for (const part of ['.question h2', '.choice b', '.choice bdi'])
      assert.deepEqual(await look(part), [true, 0], part);
    await draw(command(text));
    assert.deepEqual(await look('.command > div'), [false, 4]);
  });

  test("an option's preview is drawn as it was written, and is no key", async (t) => {
    const { workspace, deck, swap } = await dock(t);
    const preview = '+---+\n|  a|';
    const tool_input = { questions: [{ question: 'Which?', options: [{ label: 'Box', description: '', preview }] }] };
    await swap(workspace.hold(payload('PermissionRequest.AskUserQuestion.single', { tool_input })));
    assert.equal(await deck.page.locator(':not(button *).preview').innerText(), preview);
  });

  test('hidden characters are spelled out and markup stays text, wherever they are', async (t) => {
    const { station, deck, draw } = await dock(t);
    const odd = '<img src=x>\u001b\u202e\u200b\u2066\u00a0\u2028\ufe0f\u3164\u{e0041}\r!';
    const spelled = '<img src=x>\\u{001B}\\u{202E}\\u{200B}\\u{2066}\\u{00A0}\\u{2028}\\u{FE0F}\\u{3164}\\u{E0041}\\r!';
    const check = async (text, places) => {
      // In prose a no-break space is ordinary.
      assert.equal(text.replaceAll('\u00a0', '\\u{00A0}').split(spelled).length - 1, places, text);
      assert.equal(await deck.page.locator('img').count(), 0);
    };
    await station.report('activity', 's', {
      content: { project: odd, activity: { verb: 'run', text: odd, tier: 'notable' } },
    });
    await deck.waitForText('notable');
    await check(await deck.text(), 2);

    const everywhere = { project: odd, tool: odd, subagent: odd, task: odd, risk: { tier: 'notable', reason: odd } };
    await check(
      await draw(command(odd, odd), { ...everywhere, fields: [{ name: odd, value: odd }], suggestions: [odd] }),
      9,
    );
    await deck.tap('More');
    await check(await deck.page.locator('.rule').textContent(), 1);
    const document = ['title', 'pre', 'aside', 'novel'].map((tag) => [tag, [odd]]);
    await check(await draw({ type: 'plan', plan: '' }, { document }), 4);
    for (const [body, places] of [
      [{ type: 'diff', path: odd, diff: `+${odd}` }, 3],
      [{ type: 'write', path: odd, content: odd }, 2],
      [{ type: 'fetch', url: odd }, 1],
      [{ type: 'mcp', server: odd, tool: odd, arguments: odd }, 3],
      [{ type: 'input', input: odd }, 1],
      [{ type: 'plan', plan: `# ${odd}\n- **${odd}**\n\`\`\`\n${odd}` }, 3],
      [{ type: 'questions', questions: [question(odd, { [odd]: odd }, { header: odd })] }, 4],
    ]) {
      await check(await draw(body), places);
    }
  });

  test('a fetch names the host that would really be reached', async (t) => {
    const { deck, draw } = await dock(t);
    await draw({ type: 'fetch', url: 'https://docs.example@ex\u0430mple.test/page' });
    assert.equal(await deck.page.locator('.subject').textContent(), 'xn--exmple-4nf.test');
  });

  test('a card of an unknown or broken shape can only go to the terminal, and the next one draws', async (t) => {
    const { deck, draw } = await dock(t);
    for (const body of [{ type: 'hologram' }, { type: 'command' }, { type: 'questions', questions: [] }]) {
      await draw(body);
      await deck.card('cannot draw it');
      assert.deepEqual(await deck.page.getByRole('button').allTextContents(), ['Pause', 'Ask in terminal']);
    }
    assert.match(await draw(command('fine')), /fine/);
  });

  test('the page is served under a strict content security policy', async () => {
    const policy = (await fetch(desk.gateway.url)).headers.get('content-security-policy');
    assert.match(policy, /default-src 'none'; script-src 'self'; style-src 'self'.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*|data:|https?:/);
  });
});
