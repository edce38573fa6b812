// Lets the Go tests drive the published harness. Each line in is a request; each line out is its answer.
import { createInterface } from 'node:readline'
import { open } from './harness.mjs'

const shells = new Map()
const verbs = {
  async open({ id, argv, sandbox, env, timeoutMs, silenceMs, noProbe }) {
    // With the silence tier out of reach, a call that misses prompt readiness times out.
    const backend = { idleSilenceMs: silenceMs || 120_000, disposeGraceMs: 1000, ...noProbe && { exactProbeAfterMs: 120_000 } }
    shells.set(id, await open({ argv, sandbox: sandbox || undefined, env: env ?? {}, backend, timeoutMs }))
  },
  call: ({ shell, command }) => shells.get(shell).call(command),
  async close({ shell }) {
    await shells.get(shell).close()
    shells.delete(shell)
  },
}

createInterface({ input: process.stdin })
  .on('line', async line => {
    const request = JSON.parse(line)
    const answer = await verbs[request.verb](request).then(text => ({ text }), error => ({ error: error.stack }))
    console.log(JSON.stringify({ id: request.id, ...answer }))
  })
  .on('close', () => process.exit())
