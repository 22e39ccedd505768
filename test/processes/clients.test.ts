import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { KEYS } from '../support/harness.js'
import { MIB, rawPost, SECRET, startServer } from './support.js'

const bearer = { authorization: `Bearer ${KEYS.apiKey}` }
const signed = (body) => sign({ provider: 'github', secret: SECRET, body })

async function startWithGitHub(flags) {
  const server = await startServer(flags)
  await server.addSource('github')
  return server
}

test('slow, half-closed and broken clients each get their answer, and hold up nobody', async () => {
  const server = await startWithGitHub()
  const stalled = await Promise.all(
    Array.from({ length: 100 }, () => rawPost(server, '/in/github', {}, { endHead: false })),
  )
  const slow = await rawPost(server, '/in/github', { ...signed('slow'), 'content-length': 4 })
  await slow.write('sl')
  expect((await server.post('github', 'meanwhile')).status).toBe(202)
  await slow.write('ow')
  expect(await slow.answer).toBe(202)

  const event = '{"tenant":"acme","type":"t","data":1}'
  for (const [path, headers] of [
    ['/in/github', signed(event)],
    ['/v1/events', bearer],
  ]) {
    const cut = await rawPost(server, path, { ...headers, 'content-length': event.length + 1 })
    cut.socket.end(event)
    expect(await cut.answer).toBe(400)
    const halfClosed = await rawPost(server, path, { ...headers, 'content-length': event.length })
    halfClosed.socket.end(event)
    expect(await halfClosed.answer).toBe(202)
  }
  expect(await (await rawPost(server, '/in/github', { 'x-padding': 'x'.repeat(17_000) })).answer).toBe(431)
  expect((await server.api('GET', '/v1/events')).body.data).toHaveLength(4)
  expect(new Set(await Promise.all(stalled.map((client) => client.answer)))).toEqual(new Set([408]))
})

test('a huge or compressed body is refused from its headers alone', async () => {
  const server = await startWithGitHub()
  const huge = { 'content-length': 10_000 * MIB }
  expect(await (await rawPost(server, '/in/github', huge)).answer).toBe(413)
  expect(await (await rawPost(server, '/v1/events', { ...huge, ...bearer })).answer).toBe(413)
  expect(await (await rawPost(server, '/v1/events', huge)).answer).toBe(401)

  const packed = gzipSync(Buffer.alloc(20 * MIB))
  const headers = { 'content-encoding': 'gzip' }
  const refusal = { status: 415, code: 'unsupported_encoding' }
  expect((await server.post('github', packed, headers)).body).toMatchObject(refusal)
  expect((await server.api('POST', '/v1/events', packed, { headers })).body).toMatchObject(refusal)
})

test('huge and deeply nested JSON is stored or refused, and never exhausts the heap', async () => {
  const { api, post, addSource } = await startServer()
  const deep = (levels) => '['.repeat(levels) + ']'.repeat(levels)
  const wide = (items, item = '{}') => `[${`${item},`.repeat(items - 1)}${item}]`
  const publish = async (path, body) => (await api('POST', path, body)).body
  expect(await publish('/v1/events', `{"data":${deep(500_000)}}`)).toMatchObject({
    status: 400,
    field: 'body',
  })
  expect(await publish('/v1/events/batch', `{"events":${wide(10_000_000)}}`)).toMatchObject({ status: 413 })
  expect(await publish('/v1/events/batch', `{"events":${wide(500_000)}}`)).toMatchObject({
    status: 400,
    field: 'events',
  })
  expect(await publish('/v1/endpoints', `{"types":${wide(1_000_000, '1')}}`)).toMatchObject({
    status: 400,
    field: 'types',
  })
  const commas = JSON.stringify({ tenant: 'acme', type: 't', data: '\\",'.repeat(50_000) })
  expect((await publish('/v1/events/batch', `{"events":${wide(25, commas)}}`)).data).toHaveLength(25)

  for (const provider of ['timestamped', 'hubspot']) await addSource(provider)
  await addSource('stripe', { maxBytes: 32 * MIB })
  const nested = `{"id":"deep","type":"t","data":${deep(500_000)}}`
  for (const provider of ['timestamped', 'hubspot'])
    expect((await post(provider, `[${nested}]`)).status).toBeLessThan(300)
  for (const body of [nested, wide(8_000_000), deep(12_000_000)])
    expect((await post('stripe', body)).status).toBe(202)

  expect((await post('hubspot', wide(500_000, '1'))).body).toMatchObject({
    status: 400,
    code: 'invalid_event',
  })
  const items = (count) => JSON.stringify(Array.from({ length: count }, (_, id) => ({ id, type: 't' })))
  expect((await post('timestamped', items(10_001))).body.detail).toContain('10000 items')
  expect((await post('timestamped', items(10_000))).body.data).toHaveLength(10_000)
})

test('many large unsigned bodies at once are turned away, and real webhooks still get in', async () => {
  const server = await startWithGitHub({ 'memory-budget': '192MiB' })
  const filler = Buffer.alloc(20 * MIB)
  const flood = await Promise.all(
    Array.from({ length: 30 }, () => rawPost(server, '/in/github', { 'content-length': filler.length + 1 })),
  )
  await Promise.all(flood.map((client) => client.write(filler)))
  expect(await Promise.race(flood.map((client) => client.answer))).toBe(503)
  for (const size of [100, 500_000]) expect((await server.post('github', 'x'.repeat(size))).status).toBe(202)

  for (const client of flood) client.socket.end('!')
  const answers = await Promise.all(flood.map((client) => client.answer))
  expect(answers.filter((status) => status === 503).length).toBeGreaterThanOrEqual(26)
  expect((await server.post('github', Buffer.alloc(25 * MIB))).status).toBe(202)
})

test('a body in millions of one-byte chunks costs only its length', async () => {
  const server = await startWithGitHub()
  const length = 2_000_000
  const client = await rawPost(server, '/in/github', {
    ...signed('x'.repeat(length)),
    'transfer-encoding': 'chunked',
  })
  await client.write(`${'1\r\nx\r\n'.repeat(length)}0\r\n\r\n`)
  expect(await client.answer).toBe(202)
})

test('a flood of bad signatures is counted in full, and logged in a few lines', async () => {
  const server = await startWithGitHub()
  const forge = async () => {
    for (let n = 0; n < 50; n++)
      expect((await server.post('github', 'forged', signed(`other ${n}`))).status).toBe(401)
  }
  await Promise.all(Array.from({ length: 20 }, forge))
  expect((await server.post('github', 'real')).status).toBe(202)
  expect((await server.api('GET', '/v1/stats')).body.totals.inbound.rejected).toEqual({
    signature_mismatch: 1000,
  })
  expect(await server.stop('SIGTERM')).toBe(0)
  const lines = server.stderr.filter((line) => line.includes('signature_mismatch'))
  expect(JSON.parse(lines[0])).toMatchObject({ level: 'warn', source: 'github' })
  expect(lines.length).toBeLessThan(10)
})

test('a log that can no longer be written does not end the server', async () => {
  const server = await startWithGitHub()
  server.child.stderr.destroy()
  expect((await server.post('github', 'forged', signed('other'))).status).toBe(401)
  expect((await server.post('github', 'real')).status).toBe(202)
  expect(await server.stop('SIGTERM')).toBe(0)
})
