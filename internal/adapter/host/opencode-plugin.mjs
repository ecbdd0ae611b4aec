// Written by nofudge init. It passes OpenCode's hooks to "nofudge hook opencode", and does nothing
// where nofudge is not installed.
import { execFile } from 'node:child_process';

const program = 'nofudge';

export const Nofudge = async ({ client, directory }) => {
  // Any exception would deny the call, so every fault is taken for no opinion.
  const ask = (event, payload) =>
    new Promise((resolve) => {
      const child = execFile(program, ['hook', 'opencode', event], { timeout: 30000 }, (_error, stdout) => resolve(stdout));
      child.stdin.on('error', () => {});
      child.stdin.end(JSON.stringify({ ...payload, cwd: directory }));
    })
      .then(JSON.parse)
      .catch(() => ({}));
  const show = async (message) => {
    try {
      if (message) await client.tui.showToast({ body: { message, variant: 'warning' } });
    } catch {
      // A headless run has no screen.
    }
  };
  // There is no hook for a stop, only for the end of a text, which a tool call may yet follow.
  const refused = new Set();
  const warnings = new Map();

  return {
    'chat.message': async (input, output) => {
      await ask('chat.message', { input, output: { text: output.parts.map((part) => part.text).join('\n') } });
    },
    'chat.params': async (input) => {
      refused.delete(input.sessionID);
    },
    'tool.execute.before': async (input, output) => {
      const reply = await ask('tool.execute.before', { input, output, narrated: refused.delete(input.sessionID) });
      if (reply.deny) throw new Error(reply.deny);
      if (reply.context) warnings.set(input.callID, reply.context);
    },
    'tool.execute.after': async (input, output) => {
      const reply = input.tool === 'bash' ? await ask('tool.execute.after', { input, output }) : {};
      for (const context of [warnings.get(input.callID), reply.context]) {
        if (context) output.output += `\n\n${context}`;
      }
      warnings.delete(input.callID);
    },
    'experimental.text.complete': async (input, output) => {
      const reply = await ask('experimental.text.complete', { input, output });
      if (reply.notice) output.text += `\n\n${reply.notice}`;
      await show(reply.notice);
      if (!reply.block) return;
      refused.add(input.sessionID);
      await client.session.prompt({ path: { id: input.sessionID }, body: { noReply: true, parts: [{ type: 'text', text: reply.block }] } });
    },
    event: async ({ event }) => {
      if (event.type === 'session.idle') await ask('session.idle', event);
    },
  };
};
