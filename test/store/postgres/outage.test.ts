import { expect, onTestFinished, test } from 'vitest'
import { deferred, eventually, ORDER_PAID, SHOP, shopRequest } from '../../support/callers.js'
import { runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { findPostgres, startPostgres } from '../../support/postgres-cluster.js'
import { serveProcess } from '../../support/programs.js'
import { startReceiver } from '../../support/receiver.js'

const LISTENERS = `select from pg_stat_activity where query = 'listen hookwell'`

test.skipIf(!findPostgres())(
  'while the database is away the answers are 503, and then work resumes',
  async () => {
    const cluster = await startPostgres()
    onTestFinished(cluster.destroy)
    const { api, url, child } = await serveProcess({ db: cluster.url })
    const answer = deferred()
    const receiver = await startReceiver(() => answer.promise)
    await api('POST', '/v1/endpoints', { tenant: 'acme', url: receiver.url })
    await api('PUT', '/v1/sources/shop', SHOP)
    const inFlight = (await api('POST', '/v1/events', ORDER_PAID)).body.id
    await receiver.received(1)

    await cluster.stop('immediate')
    answer.resolve(200)
    const refusals = [
      await api('POST', '/v1/events', ORDER_PAID),
      await fetch(`${url}/in/shop`, shopRequest('a')),
    ]
    for (const { status, headers } of refusals)
      expect([status, headers.get('retry-after')]).toEqual([503, '30'])
    expect((await api('GET', '/readyz')).status).toBe(503)
    expect((await api('GET', '/healthz')).status).toBe(200)
    await expect(openHarness('postgres', { db: cluster.url })).rejects.toMatchObject({ code: 'unavailable' })

    await cluster.start()
    await eventually(async () => (await api('GET', '/readyz')).status).toBe(200)
    expect((await fetch(`${url}/in/shop`, shopRequest('a'))).status).toBe(202)
    const later = (await api('POST', '/v1/events', ORDER_PAID)).body.id
    await eventually(
      async () => (await api('GET', '/v1/deliveries?status=succeeded')).body.data,
    ).toHaveLength(2)
    // The result that came during the outage was kept, so nothing was sent twice.
    expect(receiver.ids()).toEqual([inFlight, later])
    await eventually(() => runSql(cluster.url, LISTENERS)).toHaveLength(1)
    expect(child.exitCode).toBeNull()
  },
)
