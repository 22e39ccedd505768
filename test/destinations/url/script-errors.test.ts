import { expect, test } from 'vitest'
import { runSql } from '../../support/databases.js'
import { KEYS } from '../../support/harness.js'
import { openWithEndpoint } from '../../support/sending.js'

const throwing = "function handler() { throw new Error('bad token s3cret') }"
const redirecting = "function handler(webhook) { webhook.url = 'https://10.0.0.1/s3cret'; return webhook }"

async function withScript(transform) {
  const harness = await openWithEndpoint('sqlite', { transform, retry: { schedule: [] } })
  const event = await harness.send()
  const { api } = await harness.serve()
  const { token } = (await api('POST', '/v1/portal-links', { tenant: 'acme' })).body
  const path = `/v1/endpoints/${harness.endpoint.id}`
  return { ...harness, api, token, event, path, delivery: await harness.deliveryOf(event) }
}

test("a script's error is shown only to those who may read the script", async () => {
  const { api, token, event, path, delivery } = await withScript(throwing)
  for (const [key, ...call] of [
    [token, 'GET', `/v1/deliveries/${delivery.id}`, undefined],
    [KEYS.readKey, 'GET', `/v1/deliveries/${delivery.id}`, undefined],
    [token, 'POST', `${path}/test`, { force: true }],
    [token, 'POST', `${path}/preview`, { event }],
  ]) {
    expect((await api(...call)).text, call[1]).toContain('s3cret')
    const { text } = await api(...call, { key })
    expect(text, call[1]).toContain('The transformation failed')
    expect(text, call[1]).not.toContain('s3cret')
  }
})

test("lastError and system events never quote a script's error", async () => {
  const { hooks, db, endpoint } = await withScript(throwing)
  await hooks.endpoints.disable(endpoint.id)
  const { data } = await hooks.events.list({ source: 'system' })
  expect(data.map(({ type }) => type)).toContain('delivery.failed')
  for (const { id } of data) expect((await hooks.events.get(id)).body).not.toContain('s3cret')

  // As release 0.2 stored it.
  await runSql(db, `update hookwell.endpoints set last_error = json_set(last_error, '$.response', 's3cret')`)
  expect((await hooks.endpoints.get(endpoint.id)).lastError).toMatchObject({
    error: 'transform_error',
    response: expect.stringContaining('The transformation failed'),
  })
})

test('a preview does not say why the URL that a script chose was refused', async () => {
  const { api, token, event, path } = await withScript(redirecting)
  const preview = await api('POST', `${path}/preview`, { event }, { key: token })
  expect(preview.body.error).toContain('The transformation failed')
})
