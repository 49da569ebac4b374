import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { bareStation, markOf } from '../support/link.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';

const decided = (reply) => reply.hookSpecificOutput.decision;
const gated = (reply) => reply.hookSpecificOutput.permissionDecision;
const ids = async (workspace) => (await workspace.state()).cards.map(({ id }) => id);

describe('on either transport', { concurrency: true }, () => {
  for (const TRANSPORT of ['sse', 'socket']) {
    describe(`cards over ${TRANSPORT}`, { concurrency: true }, async () => {
      const gateway = await startGateway({ vars: { TRANSPORT, QUESTION_TIMEOUT_MS: 1500, BLOCKING_TIMEOUT_MS: 8000 } });
      after(gateway.stop);
      async function docked(t) {
        const workspace = await gateway.workspace();
        const deck = await workspace.connect();
        t.after(deck.close);
        return { workspace, deck };
      }

      test('a card shows the exact command, and Allow decides it once', async (t) => {
        const { workspace, deck } = await docked(t);
        const hook = await workspace.hold(bashRequest('npm install && terraform destroy'));
        const { id, content, alert } = await deck.next('card');
        assert.deepEqual([id, alert], [hook.id, true]);
        assert.deepEqual([content.project, content.session, content.tool], ['shop', 's1', 'Bash']);
        assert.deepEqual([content.body.command, content.risk.tier], ['npm install && terraform destroy', 'high']);
        assert.equal((await workspace.answer(id, { action: 'allow' })).status, 200);
        assert.deepEqual(await hook.decision, {
          hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
        });
        assert.equal((await workspace.answer(id, { action: 'deny' })).status, 404);
      });

      test('cards queue first in, first out, across sessions', async (t) => {
        const { workspace } = await docked(t);
        const hooks = [];
        for (const session_id of ['a', 'b', 'a']) hooks.push(await workspace.hold(bashRequest('ls', { session_id })));
        assert.deepEqual(await ids(workspace), [hooks[0].id, hooks[1].id, hooks[2].id]);
        await workspace.answer(hooks[1].id, { action: 'deny', message: 'not now' });
        assert.deepEqual(decided(await hooks[1].decision), { behavior: 'deny', message: 'not now' });
        assert.deepEqual(await ids(workspace), [hooks[0].id, hooks[2].id]);
      });

      test('an answer that does not fit gets 400 and leaves the hook held', async (t) => {
        const { workspace } = await docked(t);
        const hook = await workspace.hold(bashRequest('ls'));
        const misfits = [
          { action: 'choose', answers: [['x']] },
          { action: 'always', suggestion: 7 },
          { action: 'defer' },
          {},
          '{',
          { sealed: 'v1.x' },
        ];
        for (const misfit of misfits) {
          const { status, json } = await workspace.answer(hook.id, misfit);
          assert.equal(status, 400, JSON.stringify(misfit));
          assert.ok(json.error);
        }
        await workspace.answer(hook.id, { action: 'always', suggestion: 0 });
        assert.deepEqual(decided(await hook.decision).updatedPermissions, bashRequest('ls').permission_suggestions);
      });

      test('of racing answers exactly one wins, and it is the one decided', async (t) => {
        const { workspace } = await docked(t);
        const hook = await workspace.hold(bashRequest('ls'));
        const actions = ['allow', 'deny', 'allow', 'deny', 'allow', 'deny'];
        const replies = await Promise.all(actions.map((action) => workspace.answer(hook.id, { action })));
        const statuses = replies.map(({ status }) => status);
        assert.deepEqual(statuses.toSorted(), [200, 404, 404, 404, 404, 404]);
        assert.equal(decided(await hook.decision).behavior, actions[statuses.indexOf(200)]);
      });

      test('deny and stop ends the turn, since no hook will', async (t) => {
        const { workspace } = await docked(t);
        const hook = await workspace.hold(bashRequest('ls'));
        await workspace.answer(hook.id, { action: 'stop' });
        assert.deepEqual(decided(await hook.decision), { behavior: 'deny', interrupt: true });
        assert.equal((await workspace.state()).active.phase, 'interrupted');
      });

      test('with no deck there is no decision, and the session waits in the terminal', async () => {
        const workspace = await gateway.workspace();
        const hook = await workspace.hold(bashRequest('ls'));
        assert.deepEqual([hook.id, await hook.decision], [null, {}]);
        assert.equal((await workspace.state()).active.phase, 'waiting');
      });

      test('Pause releases what is held and holds nothing more, until Resume', async (t) => {
        const { workspace } = await docked(t);
        const held = [await workspace.hold(bashRequest('ls')), await workspace.hold(bashRequest('pwd'))];
        const gate = await workspace.hold(payload('PreToolUse.Bash'));
        assert.deepEqual((await workspace.asHook('POST', '/api/pause', { paused: true })).json, { paused: true });
        assert.deepEqual(await Promise.all(held.map((hook) => hook.decision)), [{}, {}]);
        assert.equal(gated(await gate.decision), 'ask');
        assert.equal((await workspace.hold(bashRequest('ls'))).id, null);
        assert.equal(gated(await (await workspace.hold(payload('PreToolUse.Write'))).decision), 'ask');
        await workspace.pause(false);
        assert.ok((await workspace.hold(bashRequest('ls'))).id);
      });

      test('a time-out ends in no decision, or in ask for a gated call', async (t) => {
        const { workspace } = await docked(t);
        const question = await workspace.hold(payload('PermissionRequest.AskUserQuestion.single'));
        const subagent = await workspace.hold(payload('PermissionRequest.Bash.subagent'));
        const gate = await workspace.hold(payload('PreToolUse.Bash'));
        assert.deepEqual([await question.decision, await subagent.decision], [{}, {}]);
        assert.equal(gated(await gate.decision), 'ask');
        assert.equal((await workspace.answer(question.id, { action: 'deny' })).status, 404);
      });

      test('cards outlast a blip of the deck, but not its leaving', async (t) => {
        const { workspace, deck } = await docked(t);
        const hook = await workspace.hold(bashRequest('ls'));
        deck.close();
        await workspace.untilState(({ decks }) => decks === 0);
        const back = await workspace.connect();
        assert.deepEqual(
          back.of('card').map(({ id, alert }) => [id, alert]),
          [[hook.id, false]],
        );
        back.close();
        assert.deepEqual(await hook.decision, {});
      });

      test('a card leaves when its hook hangs up', async (t) => {
        const { workspace, deck } = await docked(t);
        const hook = await workspace.hold(bashRequest('ls'));
        await deck.next('state', ({ cards }) => cards.length === 1);
        hook.hangUp();
        await deck.next('state', ({ cards, active }) => cards.length === 0 && active?.phase === 'interrupted');
      });

      test("a Yes in the terminal retires that card, and not a subagent's or another call's", async (t) => {
        const { workspace } = await docked(t);
        const other = await workspace.hold(bashRequest('pwd'));
        const subagent = await workspace.hold(payload('PermissionRequest.Bash.subagent'));
        const answered = await workspace.hold(payload('PermissionRequest.Bash'));
        await workspace.event(payload('PostToolUse.Bash'));
        assert.deepEqual(await ids(workspace), [other.id, subagent.id]);
        await workspace.event(payload('Stop'));
        assert.deepEqual(await ids(workspace), [subagent.id]);
        assert.deepEqual([await answered.decision, await other.decision], [{}, {}]);
      });

      test('the old question hook is answered at once and makes no card', async (t) => {
        const { workspace } = await docked(t);
        for (const path of ['/api/question', '/api/permission']) {
          const hook = await workspace.hold(payload('PreToolUse.AskUserQuestion.single'), path);
          assert.deepEqual([hook.id, await hook.decision], [null, {}]);
        }
      });

      test("a station's card takes a sealed answer or ask, which is done only when the station says so", async (t) => {
        const { workspace, deck } = await docked(t);
        const station = await bareStation(workspace);
        t.after(() => station.socket.close());
        const terms = { question: false, mirrored: true };
        const card = (id) => ({
          id,
          session: 's',
          terms,
          raisedAt: Date.now(),
          news: true,
          content: { sealed: 'v1.' },
        });
        await station.update();
        await station.update({ held: ['a', 'b'], cards: [card('a'), card('b')] });
        assert.deepEqual((await deck.next('card')).content, { sealed: 'v1.' });
        assert.equal((await workspace.answer('a', { action: 'allow' })).status, 400);

        const [sealed, ask] = [{ sealed: 'v1.answer' }, { action: 'ask' }];
        const unconfirmed = await Promise.all([workspace.answer('a', sealed), workspace.answer('b', ask)]);
        assert.deepEqual([unconfirmed.map(({ status }) => status), deck.of('left')], [[202, 202], []]);
        assert.deepEqual(
          (await workspace.state()).cards.map(({ answered }) => answered),
          [true, true],
        );
        const { cards } = await station.update({ held: ['a', 'b'] });
        assert.deepEqual(Object.fromEntries(cards), { a: { answered: sealed }, b: { answered: ask } });

        const left = { id: 'a', session: 's', why: 'answered' };
        await station.update({ held: ['b'], endings: [{ left, answer: markOf(sealed) }] });
        for (const [answer, yours] of [
          [sealed, true],
          [{ sealed: 'v1.other' }, false],
        ]) {
          const { status, json } = await workspace.answer('a', answer);
          assert.deepEqual([status, json.left, json.yours], [404, left, yours]);
        }
      });
    });
  }
});
