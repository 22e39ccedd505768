import { createHmac } from 'node:crypto'
import { expect, test, vi } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { startOAuthServer } from '../support/oauth-server.js'
import { hang } from '../support/receiver.js'
import { inTurn, openWithEndpoint, refusal } from '../support/sending.js'

const signatures = [{ header: 'X-Sig' }]
const isSignedBy = (secret, { headers, body }) =>
  headers['x-sig'] === createHmac('sha256', secret).update(body).digest('hex')
const knowing =
  (secret, status = 401) =>
  (request) =>
    isSignedBy(secret, request) ? 200 : status
const CUT_SHORT = refusal('overlap', 'conflict')

async function rotateTimes(hooks, id, count) {
  const secrets = []
  while (secrets.length < count) secrets.push((await hooks.endpoints.rotateSecret(id)).secret)
  return secrets
}

test.each([401, 403])(
  'a format with one signature goes again with the old secret after a %i',
  async (status) => {
    const { hooks, clock, endpoint, receiver, send, deliveryOf, fateOf } = await openWithEndpoint('sqlite', {
      signatures: [...signatures, 'standard'],
    })
    const { secret } = await hooks.endpoints.rotateSecret(endpoint.id, { overlap: '24h' })
    receiver.answer = knowing(endpoint.secret, status)
    expect(await deliveryOf(await send())).toMatchObject({ status: 'succeeded', attemptCount: 1 })
    expect(receiver.requests.map((request) => isSignedBy(secret, request))).toEqual([true, false])
    expect(receiver.requests[1].headers['webhook-signature'].split(' ')).toHaveLength(2)

    receiver.answer = knowing(secret, status)
    expect([await fateOf(await send()), receiver.requests.length]).toEqual(['succeeded', 3])
    receiver.answer = 400
    expect([await fateOf(await send()), receiver.requests.length]).toEqual(['rejected', 4])
    clock.advance('24h')
    receiver.answer = knowing(endpoint.secret, status)
    expect([await fateOf(await send()), receiver.requests.length]).toEqual(['rejected', 5])
  },
)

test('schemes that list every signature are not sent again', async () => {
  const { hooks, endpoint, receiver, send } = await openWithEndpoint('sqlite', { answer: 401 })
  await hooks.endpoints.rotateSecret(endpoint.id)
  await send()
  expect(receiver.requests).toHaveLength(1)
})

test('an old secret and a revoked token are both made good in one attempt, of ten requests at most', async () => {
  const oauth = await startOAuthServer()
  const { hooks, endpoint, receiver, send, fateOf } = await openWithEndpoint('sqlite', {
    signatures,
    oauth: oauth.settings,
  })
  const [second] = await rotateTimes(hooks, endpoint.id, 4)
  receiver.answer = (request) =>
    isSignedBy(second, request) ? (oauth.accepts(request.headers.authorization) ? 200 : 401) : 403
  expect([await fateOf(await send()), oauth.tokens.length]).toEqual(['succeeded', 1])
  oauth.revokeAll()
  expect([await fateOf(await send()), oauth.tokens.length]).toEqual(['succeeded', 2])
  receiver.requests.length = 0
  receiver.answer = 401
  expect([await fateOf(await send()), receiver.requests.length]).toEqual(['rejected', 10])
})

test('the requests after a refusal share one timeout', async () => {
  const { hooks, endpoint, receiver, send, deliveryOf } = await openWithEndpoint('sqlite', {
    signatures,
    timeout: '10s',
  })
  await rotateTimes(hooks, endpoint.id, 2)
  const realNow = performance.now.bind(performance)
  const now = vi.spyOn(performance, 'now')
  const refuseSlowly = () => {
    now.mockImplementation(() => realNow() + 10_000)
    return 401
  }
  const nextAnswer = inTurn(() => 401, refuseSlowly, hang)
  receiver.answer = () => nextAnswer()()
  const event = await send().finally(() => now.mockRestore())
  expect((await deliveryOf(event)).attempts).toMatchObject([
    { error: 'timeout', response: expect.stringContaining('after 1 ms') },
  ])
})

onEachDatabase('rotation', (kind) => {
  test('a fifth in a row is refused, and the first secret goes on working', async () => {
    const { hooks, clock, endpoint, receiver, send, fateOf } = await openWithEndpoint(kind, { signatures })
    const rotate = (input) => hooks.endpoints.rotateSecret(endpoint.id, input)
    await rotate({ overlap: '1h' })
    const secrets = await rotateTimes(hooks, endpoint.id, 3)
    await expect(rotate()).rejects.toMatchObject(CUT_SHORT)
    expect(await hooks.endpoints.revealSecret(endpoint.id)).toEqual({ secret: secrets[2] })
    receiver.answer = knowing(endpoint.secret)
    expect(await fateOf(await send())).toBe('succeeded')
    clock.advance('1h')
    await rotate()
    await rotate({ overlap: '0s' })
    receiver.answer = knowing(secrets[2])
    expect(await fateOf(await send())).toBe('rejected')
  })

  test('a shorter overlap is refused, and the default one leaves a longer one alone', async () => {
    const { hooks, clock } = await openWithEndpoint(kind)
    const { id, secret } = await hooks.endpoints.create({ tenant: 'acme', kind: 'pull' })
    const second = await hooks.endpoints.rotateSecret(id, { overlap: '7d' })
    await expect(hooks.endpoints.rotateSecret(id, { overlap: '1h' })).rejects.toMatchObject(CUT_SHORT)
    await rotateTimes(hooks, id, 3)
    await expect(hooks.endpoints.rotateSecret(id)).rejects.toMatchObject(CUT_SHORT)
    clock.advance('6d')
    expect((await hooks.pull(secret)).data).toEqual([])
    await expect(hooks.pull(second.secret)).rejects.toMatchObject({ code: 'unauthorized' })
  })
})

test("Svix's API refuses the same rotations, and then changes nothing", async () => {
  const { hooks, serve, receiver } = await openWithEndpoint('sqlite')
  const { api } = await serve()
  await api('POST', '/api/v1/app', { name: 'Globex', uid: 'globex' })
  const { id } = (await api('POST', '/api/v1/app/globex/endpoint', { url: receiver.url })).body
  const path = `/api/v1/app/globex/endpoint/${id}`
  const rotate = (body = {}) => api('POST', `${path}/secret/rotate`, body)
  await rotate()
  expect((await rotate({ gracePeriodSeconds: 60 })).status).toBe(409)
  await rotateTimes(hooks, id, 3)
  expect(await rotate()).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('gracePeriodSeconds of 0') },
  })
  expect((await api('PATCH', path, { description: 'New', secret: `whsec_${'A'.repeat(32)}` })).status).toBe(
    409,
  )
  expect((await api('GET', path)).body.description).toBe('')
  expect((await rotate({ gracePeriodSeconds: 0 })).status).toBeLessThan(300)
})
