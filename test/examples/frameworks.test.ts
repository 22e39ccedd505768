import { getRequestListener } from '@hono/node-server'
import { sign } from '@octokit/webhooks-methods'
import express from 'express'
import Fastify from 'fastify'
import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { freshDatabase } from '../support/databases.js'
import { apiClient, KEYS, openHarness } from '../support/harness.js'
import { serveOnLoopback } from '../support/receiver.js'
import { runExample, serveExample } from './support.js'

const secret = 'a github secret'
// Spaced as no serialiser would, so only the raw bytes verify.
const body = '{ "ref" :  "refs/heads/größe" }\n'
const headers = {
  'content-type': 'application/json',
  'x-github-event': 'push',
  'x-github-delivery': 'delivery-1',
  'x-hub-signature-256': await sign(secret, body),
}

async function expectReceiving(app, path) {
  expect((await app.post(path, body, headers)).status).toBe(202)
  expect((await app.post(path, body, headers)).status).toBe(200)
  expect((await app.post(path, body.trim(), headers)).status).toBe(401)
}

test.each(['express.js', 'fastify.js', 'hono.js'])(
  '%s receives, handles, and still parses JSON elsewhere',
  async (file) => {
    const app = await serveExample(file, { GITHUB_WEBHOOK_SECRET: secret })
    await expectReceiving(app, '/in/github')
    expect(await app.printed(/^Pushed/)).toEqual(['Pushed to "refs/heads/größe"'])
    expect(await (await app.post('/echo', '{"a": 1}')).text()).toBe('{"a":1}')
    expect(await app.stop('SIGTERM')).toBe(0)
  },
)

test('the Fetch-style route stores an event, and a worker that starts later handles it', async () => {
  const env = { GITHUB_WEBHOOK_SECRET: secret, HOOKWELL_DB: await freshDatabase('sqlite') }
  await expectReceiving(await serveExample('fetch-route/server.js', env), '/in/github')
  const worker = runExample('fetch-route/worker.js', env)
  expect(await worker.printed(/^Pushed/)).toEqual(['Pushed to "refs/heads/größe"'])
})

test('the mounted server has its API and inbound routes under a path of the app', async () => {
  const app = await serveExample('mounted-server.js', { HOOKWELL_API_KEY: KEYS.apiKey })
  const api = apiClient(`${app.url}/hooks`)
  const source = await api('PUT', '/v1/sources/github', { provider: 'github', secrets: [secret] })
  expect(source.status).toBe(200)
  await expectReceiving(app, '/hooks/in/github')
  expect((await api('GET', '/v1/events?source=github')).body.data).toMatchObject([{ key: 'delivery-1' }])
  expect((await api('GET', '/v1/events', undefined, { key: null })).status).toBe(401)
  expect(await (await app.post('/echo', '{"a": 1}')).text()).toBe('{"a":1}')
})

const served = (fetch) => getRequestListener(fetch, { overrideGlobalObjects: false })
const parsingFirst = {
  Express: (hooks) => express().use(express.json()).use(hooks.listener),
  async Fastify(hooks) {
    const app = Fastify().post('/in/:source', (request, reply) => {
      reply.hijack()
      hooks.listener(request.raw, reply.raw)
    })
    await app.ready()
    return app.routing
  },
  Hono: (hooks) =>
    served(
      new Hono().use((c, next) => c.req.json().then(next)).all('*', (c) => hooks.receive('github', c.req.raw))
        .fetch,
    ),
  'a Fetch-style route': (hooks) =>
    served((request) => request.json().then(() => hooks.receive('github', request))),
}

test.each(Object.keys(parsingFirst))(
  'in %s, a parser that ran first gets an error with the remedy',
  async (name) => {
    const { hooks } = await openHarness('sqlite')
    await hooks.sources.put('github', { provider: 'github', secrets: [secret] })
    const url = await serveOnLoopback(await parsingFirst[name](hooks))
    const response = await fetch(`${url}/in/github`, { method: 'POST', headers, body })
    expect(response.status).toBe(500)
    expect(await response.json()).toMatchObject({
      code: 'body_consumed',
      detail: expect.stringContaining('before any body parser'),
    })
  },
)
