import { expect, test } from 'vitest'
import { eventually, ORDER_PAID } from '../support/callers.js'
import { freshDatabase, runSql } from '../support/databases.js'
import { serveProcess } from '../support/programs.js'
import { startReceiver } from '../support/receiver.js'

const SCHEDULE = Array(100).fill('500ms').join()

/** A server on its own SQLite file, which comes back on the same port after it is killed. */
async function revivable() {
  const db = await freshDatabase('sqlite')
  const flags = { db, lease: '1s', 'retry-schedule': SCHEDULE, 'source-retry-schedule': SCHEDULE }
  let server = await serveProcess(flags)
  const { url, api } = server
  return {
    db,
    url,
    api,
    async kill() {
      await server.stop('SIGKILL')
      server = await serveProcess({ ...flags, port: new URL(url).port })
    },
  }
}

test('Hookwell sending to Hookwell, each killed under load, handles every acknowledged event and stores none twice', async () => {
  const [sender, recipient] = await Promise.all([revivable(), revivable()])
  const service = await startReceiver()
  const { secret } = (
    await sender.api('POST', '/v1/endpoints', { tenant: 'acme', url: `${recipient.url}/in/upstream` })
  ).body
  await recipient.api('PUT', '/v1/sources/upstream', { provider: 'timestamped', secrets: [secret] })
  await recipient.api('POST', '/v1/endpoints', { source: 'upstream', url: service.url })

  const acknowledged = []
  let publishing = true
  const publishers = Array.from({ length: 4 }, async () => {
    while (publishing) {
      const answer = await sender.api('POST', '/v1/events', ORDER_PAID).catch(() => undefined)
      if (answer?.status === 202) acknowledged.push(answer.body.id)
      // Spaced out, so that the backlog stays small and a dead port is not hammered.
      await new Promise((resolve) => setTimeout(resolve, 10))
    }
  })
  try {
    for (const victim of [sender, recipient, sender, recipient, sender, recipient]) {
      await service.received(service.requests.length + 40)
      await victim.kill()
    }
  } finally {
    publishing = false
    await Promise.all(publishers)
  }

  for (const { db } of [sender, recipient]) {
    await eventually(() => runSql(db, 'select event_id from hookwell.queue limit 1')).toEqual([])
    expect(await runSql(db, 'select * from hookwell.finished where failed_reason is not null')).toEqual([])
  }
  const handled = new Set(service.requests.map((request) => request.json().id))
  expect(acknowledged.length).toBeGreaterThan(100)
  expect(acknowledged.filter((id) => !handled.has(id))).toEqual([])
  const stored = await runSql(recipient.db, 'select body from hookwell.events')
  expect(stored.map(({ body }) => JSON.parse(body).id).sort()).toEqual([...handled].sort())
}, 180_000)
