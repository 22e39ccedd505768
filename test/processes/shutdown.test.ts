import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { Agent, request } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { eventually } from '../support/callers.js'
import { runSql } from '../support/databases.js'
import { SECRET, startServer } from './support.js'

test('on SIGTERM busy clients are told to close, and none is reset', async () => {
  const server = await startServer()
  await server.addSource('github')
  const answers = []
  const post = (agent, body) =>
    new Promise((resolve, reject) => {
      const headers = sign({ provider: 'github', secret: SECRET, body })
      request(`${server.url}/in/github`, { method: 'POST', agent, headers }, (response) =>
        response.resume().on('end', () => resolve(`${response.statusCode} ${response.headers.connection}`)),
      )
        .on('error', reject)
        .end(body)
    })
  const clients = Array.from({ length: 20 }, async (_, client) => {
    const agent = new Agent({ keepAlive: true })
    try {
      for (let n = 0; ; n++) answers.push(await post(agent, `${client} ${n}`))
    } catch (error) {
      return error.code
    }
  })
  await eventually(() => answers.length).toBeGreaterThan(100)
  const exited = server.stop('SIGTERM')
  await eventually(async () => (await server.api('GET', '/readyz')).body.detail).toContain('shutting down')
  expect((await server.api('GET', '/healthz')).status).toBe(200)

  expect(new Set(await Promise.all(clients))).toEqual(new Set(['ECONNREFUSED']))
  expect(new Set(answers)).toEqual(new Set(['202 keep-alive', '202 close']))
  expect(await exited).toBe(0)
  expect(await runSql(server.db, 'select count(*) as n from hookwell.events')).toEqual([
    { n: answers.length },
  ])
})

test('shutdown-delay keeps the port open after SIGTERM, and Ctrl-C skips it', async () => {
  const flags = { 'shutdown-delay': '1h', 'keep-alive-timeout': '20m' }
  const [terminated, interrupted] = await Promise.all([startServer(flags), startServer(flags)])
  terminated.child.kill('SIGTERM')
  expect((await interrupted.api('GET', '/healthz')).headers.get('keep-alive')).toBe('timeout=1200')
  expect(await interrupted.stop('SIGINT')).toBe(0)
  expect((await terminated.api('GET', '/readyz')).status).toBe(503)
})

test('the server stops with the shell that npm runs the start script in', async () => {
  const { start } = JSON.parse(readFileSync('package.json', 'utf8')).scripts
  const shell = spawn('sh', ['-c', `${start} --port=0 --db=:memory:`])
  onTestFinished(() => shell.kill('SIGKILL'))
  let output = ''
  for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (chunk) => (output += chunk))
  await once(shell.stdout, 'data')
  shell.kill('SIGTERM')
  // The server shares the shell's output, which therefore closes only when both have gone.
  await once(shell, 'close')
  expect(output).toContain('shutting down')
})
