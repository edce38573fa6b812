// One persistent shell under the published harness: the real tool, PTY backend and sandbox.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Context } from '@deepseek-ai/cordis'
import Agents from '@deepseek-ai/dsh-agent'
import { CallId } from '@deepseek-ai/dsh-llm'
import Sandbox from '@deepseek-ai/dsh-sandbox-local'
import Policy from '@deepseek-ai/dsh-sandbox-policy'
import { Session, SessionId } from '@deepseek-ai/dsh-session'
import Subprocess from '@deepseek-ai/dsh-subprocess-local'
import SystemPrompt from '@deepseek-ai/dsh-system-prompt'
import Terminals from '@deepseek-ai/dsh-terminal'
import * as Backend from '@deepseek-ai/dsh-terminal-bash'
import * as PersistentBash from '@deepseek-ai/dsh-tool-bash-persistent'
import Tools from '@deepseek-ai/dsh-tools'

// The backend needs this Node 22 function.
Promise.withResolvers ??= () => {
  const parts = {}
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }))
  return parts
}

export const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'dshell-harness-')))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
process.setMaxListeners(0)

// The shell's argv for dshell with `flags`, or for plain bash where `dshell` is undefined.
export function argv({ dshell, bash, flags = [] }) {
  return dshell ? [dshell, '--shell', bash, ...flags] : [bash, '--noprofile', '--norc', '-i']
}

export async function open({ argv: [shellPath, ...shellArgs], sandbox, env = {}, backend = {}, timeoutMs }) {
  const workspace = mkdtempSync(join(scratch, 'ws-'))
  const home = join(workspace, '.home')
  mkdirSync(home)
  // The backend takes no environment setting, so env(1) supplies it.
  const variables = Object.entries({ HOME: home, XDG_STATE_HOME: join(home, 'state'), LC_ALL: 'C.UTF-8', ...env }).map(pair => pair.join('='))

  const ctx = new Context()
  for (const plugin of [Agents, SystemPrompt, Tools, Terminals, Subprocess]) await ctx.plugin(plugin)
  await ctx.plugin(Policy, { mode: sandbox ? 'workspace-write' : 'danger-full-access', workspaceRoot: workspace })
  if (sandbox) {
    await ctx.plugin(Sandbox)
    ctx.get('sandbox').internals.chain = [sandbox]
  }
  await ctx.plugin(Backend, {
    shellPath: '/usr/bin/env',
    shellArgs: [...variables, shellPath, ...shellArgs],
    timeoutMs: 300_000,
    disposeGraceMs: 300,
    ...backend,
  })
  await ctx.plugin(PersistentBash, { timeoutMs })

  const id = SessionId('test')
  const session = Session.create(id, [], { version: 0, id, createdAt: 0, cwd: workspace })
  const agent = { id, options: {}, session, status: 'idle', ctx: ctx.plugin(() => {}).ctx }
  ctx.agents.register(agent)

  let calls = 0
  return {
    workspace,
    // Runs one tool call and returns the text that the model would read.
    async call(command, signal = new AbortController().signal) {
      const result = await ctx.tools.execute({ signal, callId: CallId(`call-${calls++}`), name: 'bash', arguments: { command }, agent })
      return result.content.map(block => block.text).join('')
    },
    close: () => ctx.fiber.dispose(),
  }
}
