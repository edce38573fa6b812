// Drives `dshell mcp` with the official TypeScript SDK: node client.mjs DSHELL [ARGUMENTS...]
// It needs an empty working folder, and ends with the first check that fails.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'

const patienceMs = 30_000

const [command, ...args] = process.argv.slice(2)
const transport = new StdioClientTransport({ command, args, env: process.env })
const client = new Client({ name: 'test', version: '1' })
let validate

// Returns the structured content, checked against the schema and the text.
async function bash(command, options) {
  const request = { name: 'bash', arguments: { command } }
  const { content, structuredContent, isError } = await client.callTool(request, undefined, { timeout: patienceMs, ...options })
  assert.ok(!isError)
  assert.equal(validate(structuredContent).errorMessage, undefined)
  assert.deepEqual(content, [{ type: 'text', text: structuredContent.output }])
  return structuredContent
}

async function expect(command, want) {
  const got = await bash(command)
  for (const [name, value] of Object.entries(want)) {
    const holds = value instanceof RegExp ? value.test(got[name]) : value === got[name]
    assert.ok(holds, `call ${command.slice(0, 200)}\nwant ${name}: ${value}\ngot  ${JSON.stringify(got).slice(0, 600)}`)
  }
  return got
}

async function eventually(what, condition) {
  for (const deadline = Date.now() + patienceMs; !condition(); await sleep(5)) {
    assert.ok(Date.now() < deadline, `waited in vain until ${what}`)
  }
}

// A zombie is not alive.
const alive = pid => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout)

const checks = {
  async 'lists one tool'() {
    const { tools } = await client.listTools()
    assert.deepEqual(tools.map(tool => tool.name), ['bash'])
    assert.deepEqual(tools[0].inputSchema.required, ['command'])
    assert.match(tools[0].description, /dshell_input/)
    validate = new AjvJsonSchemaValidator().getValidator(tools[0].outputSchema)
    assert.ok(!validate({ output: '', state: 'no such state' }).valid)
  },

  async 'keeps state'() {
    const folder = `${process.cwd()}/sub`
    await expect('mkdir sub; cd sub; kept=yes; greet() { echo "hi $1"; }', { output: '', state: 'exited', status: 0, folder })
    await expect('greet $kept; cd ..; false', { output: 'hi yes\n[exit code: 1]', status: 1, folder: process.cwd() })
  },

  async 'answers a job, after another command'() {
    await expect(`read -p 'Name? ' name; greet $name; (exit 3)`, { output: /^Name\? *\ndshell: job 1 /, state: 'needs input', job: 1, status: undefined })
    await expect('greet beside', { output: /^hi beside$/m, status: 0, job: undefined })
    await expect('dshell_input Ada', { output: /^hi Ada$/m, state: 'exited', status: 3, job: 1 })
  },

  async 'sends progress'() {
    const steps = []
    const result = bash('until [ -e go ]; do sleep 0.05; done; echo over', { onprogress: ({ progress }) => steps.push(progress) })
    await eventually('progress has come twice', () => steps.length >= 2)
    spawnSync('touch', ['go'])
    assert.equal((await result).output, 'over')
    assert.ok(steps[1] > steps[0])
  },

  async 'cancels a running call and a queued one'() {
    const running = new AbortController()
    const queued = new AbortController()
    const first = assert.rejects(bash('kept=still; touch started; sleep 600; touch ran', { signal: running.signal }))
    const second = assert.rejects(bash('touch ran', { signal: queued.signal }))
    await eventually('the command has started', () => existsSync('started'))
    queued.abort()
    await client.ping() // the server has now read that
    running.abort()
    await Promise.all([first, second])
    await expect('echo $kept', { output: 'still' })
    assert.ok(!existsSync('ran'))
  },

  async 'runs parallel calls in order'() {
    const numbers = Array.from({ length: 50 }, (_, i) => String(i + 1))
    const results = await Promise.all(numbers.map(n => bash(`echo $((++count)) ${n}`)))
    assert.deepEqual(results.map(result => result.output), numbers.map(n => `${n} ${n}`))
  },

  async 'takes a megabyte'() {
    const text = `\tit's "é😀" !! \\ $HOME \x1b\n`.repeat(40_000)
    await expect(`cat >big <<'EOF'\n${text}EOF`, { output: '', status: 0 })
    assert.ok(text.length >= 1e6 && readFileSync('big', 'utf8') === text)
  },

  async 'leaves nothing at close'() {
    const { saved } = await expect('seq 9000', { saved: /^\// })
    assert.ok(existsSync(saved))
    const stubborn = `sh -c 'trap "" HUP TERM; echo $$ >>pids; printf "Go? "; read a; sleep 600'`
    await expect(`echo $$ >pids; (sleep 600 & echo $! >>pids); ${stubborn}`, { state: 'needs input' })
    await expect('echo $$ >>pids', { status: 0 })
    const pids = [String(transport.pid), ...readFileSync('pids', 'utf8').trim().split('\n')]
    assert.equal(pids.filter(alive).length, 5)
    await client.close()
    await eventually('nothing is left', () => !pids.some(alive) && !existsSync(dirname(saved)))
  },
}

await client.connect(transport)
try {
  for (const [name, check] of Object.entries(checks)) {
    console.log(name)
    await check()
  }
} finally {
  await client.close()
}
