import { statSync } from 'node:fs'
import { makeWorkerUtils } from 'graphile-worker'
import PgBoss from 'pg-boss'
import { interleave, onBoth } from '../lib/measure.js'
import { envelope } from '../lib/payloads.js'
import { querySql } from '../lib/scope.js'
import { addBacklog, addEndpoints, prepare, settle } from '../lib/seed.js'
import { startSink } from '../lib/sink.js'

const EVENTS = 40_000

/** Fills a fresh database, and then times `workers` servers as they empty it. */
export async function drainBacklog(scope, kind, { endpoints = 100, events = EVENTS, workers = 1 } = {}) {
  const sink = await startSink(scope)
  const db = await scope.database(kind)
  await prepare(db, async (hooks) =>
    addBacklog(hooks, await addEndpoints(hooks, 'tenant', endpoints, { url: sink.url }), events),
  )
  const arrivals = sink.rateOf(events)
  const servers = await Promise.all(Array.from({ length: workers }, () => scope.hookwell(db)))
  return { rate: await arrivals, db, servers }
}

const draining = (options) => async (scope, kind) => (await drainBacklog(scope, kind, options)).rate

/** `fill` is given the database and the payloads, in batches. */
async function drainPeer(scope, program, config, fill) {
  const sink = await startSink(scope)
  const db = await scope.database('postgres')
  const batches = Array.from({ length: EVENTS / 1000 }, () =>
    Array.from({ length: 1000 }, (_, index) => ({
      url: `${sink.url}/${index % 100}`,
      event: envelope(`evt_${'0'.repeat(32)}`),
    })),
  )
  await fill(db, batches)
  await querySql(db, 'analyze')
  await settle(db)
  const arrivals = sink.rateOf(EVENTS)
  await scope.program(program, { db, ...config })
  return arrivals
}

async function fillGraphile(db, batches) {
  const utilities = await makeWorkerUtils({ connectionString: db })
  await utilities.migrate()
  for (const batch of batches)
    await utilities.addJobs(batch.map((payload) => ({ identifier: 'deliver', payload })))
  await utilities.release()
}

async function fillBoss(db, batches) {
  const boss = await new PgBoss(db).start()
  await boss.createQueue('deliver')
  for (const batch of batches) await boss.insert(batch.map((data) => ({ name: 'deliver', data })))
  await boss.stop({ graceful: false })
}

export const drain = {
  title: 'Draining signed deliveries to 100 endpoints',
  unit: 'deliveries/s',
  charted: true,
  targets: [
    { ours: 'Hookwell, PostgreSQL', yardstick: 'Graphile Worker', atLeast: 1.2 },
    { ours: 'Hookwell, SQLite', yardstick: 'Graphile Worker', atLeast: 1.5 },
  ],
  run: (rounds) =>
    interleave(rounds, {
      ...onBoth('Hookwell, ', draining()),
      // As many jobs at once as Hookwell's 100 endpoints allow, which also beat 24, 48 and 100.
      'Graphile Worker': (scope) =>
        drainPeer(scope, 'graphile-worker', { concurrentJobs: 400 }, fillGraphile),
      'pg-boss': (scope) => drainPeer(scope, 'pg-boss', {}, fillBoss),
    }),
}

export const single = {
  title: 'One fast endpoint at concurrency 4',
  unit: 'deliveries/s',
  charted: true,
  targets: ['SQLite', 'PostgreSQL'].map((name) => ({
    ours: `Hookwell, ${name}`,
    yardstick: 'undici, nothing stored',
    atLeast: 0.5,
  })),
  run: (rounds) =>
    interleave(rounds, {
      ...onBoth('Hookwell, ', draining({ endpoints: 1 })),
      'undici, nothing stored': async (scope) => {
        const sink = await startSink(scope)
        const arrivals = sink.rateOf(EVENTS)
        await scope.program('plain-sender', { url: sink.url, count: EVENTS, concurrency: 4 })
        return arrivals
      },
    }),
}

export const workers = {
  title: 'Draining to 100 endpoints on PostgreSQL, by worker processes',
  unit: 'deliveries/s',
  run: (rounds) =>
    interleave(
      rounds,
      Object.fromEntries(
        [1, 2, 3].map((count) => [
          `Processes: ${count}`,
          (scope) => draining({ workers: count })(scope, 'postgres'),
        ]),
      ),
    ),
}

export const disk = {
  title: 'Disk for each delivered 1 KiB event, with its log and indexes',
  unit: 'bytes',
  run: () =>
    interleave(
      1,
      onBoth('', async (scope, kind) => {
        const { db, servers } = await drainBacklog(scope, kind)
        await servers[0].stop('SIGTERM')
        if (kind === 'sqlite') return statSync(db).size / EVENTS
        // The queue's space is used again, so it does not grow with the log.
        const { rows } = await querySql(
          db,
          `select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where relname <> 'queue'`,
        )
        return rows[0].bytes / EVENTS
      }),
    ),
}
