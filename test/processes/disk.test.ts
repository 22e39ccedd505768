import { execFileSync, spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { runSql } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { startServer } from './support.js'

const hasPrlimit = spawnSync('prlimit', ['--version']).status === 0
const event = { tenant: 'acme', type: 't', data: 1 }
const soon = { timeout: 30_000 }

function expectUnavailable({ body, headers }) {
  expect(body).toMatchObject({ status: 503, code: 'unavailable' })
  expect(headers.get('retry-after')).toBe('30')
}

test.skipIf(!hasPrlimit)(
  'on a full disk it answers 503, keeps what it acknowledged, and recovers',
  async () => {
    const server = await startServer()
    const { api, post, db } = server
    const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:`])
    const receiver = await startReceiver()
    await server.addSource('github')
    await api('POST', '/v1/endpoints', { source: 'github', url: receiver.url })

    limitFiles(statSync(`${db}-wal`).size + 1_000_000)
    const acknowledged = []
    const postNext = () =>
      post('github', String(acknowledged.length).padEnd(50_000), {
        'x-github-delivery': `d${acknowledged.length}`,
      })
    let reply = await postNext()
    for (; reply.status === 202; reply = await postNext()) acknowledged.push(reply.body.id)
    expect(acknowledged).not.toEqual([])
    expectUnavailable(reply)
    expectUnavailable(await api('POST', '/v1/events', { ...event, data: 'x'.repeat(200_000) }))
    expect((await api('GET', '/v1/events')).body.data).toHaveLength(acknowledged.length)

    const readiness = async () => (await api('GET', '/readyz')).status
    expectUnavailable(await postNext())
    expect(await readiness()).toBe(503)

    limitFiles('unlimited')
    const retried = await postNext()
    expect(retried.status).toBe(202)
    await expect.poll(readiness, soon).toBe(200)

    limitFiles(4096)
    await expect.poll(readiness, soon).toBe(503)
    limitFiles('unlimited')
    await expect.poll(readiness, soon).toBe(200)
    acknowledged.push(retried.body.id)
    await expect.poll(() => new Set(receiver.ids()), soon).toEqual(new Set(acknowledged))
    await server.stop()
    expect(server.stderr.join()).toContain('could not store an inbound request')
    expect(await runSql(db, 'pragma integrity_check')).toEqual([{ integrity_check: 'ok' }])
    expect(await runSql(db, 'select id from hookwell.events order by id')).toEqual(
      acknowledged.map((id) => ({ id })),
    )
  },
)

test('while another program locks the file it answers 503, stays alive, and recovers', async () => {
  const { api, post, addSource, db } = await startServer()
  await addSource('github')
  const other = new Sqlite(db)
  onTestFinished(() => other.close())
  other.exec('begin immediate')
  const refused = Promise.all([post('github', 'a'), api('POST', '/v1/events', event)])
  expect((await api('GET', '/healthz')).status).toBe(200)
  for (const reply of await refused) expectUnavailable(reply)
  other.exec('rollback')
  expect((await post('github', 'a')).status).toBe(202)
  expect((await api('GET', '/v1/events')).body.data).toHaveLength(1)
})
