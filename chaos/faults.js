import { setTimeout as sleep } from 'node:timers/promises'
import { LEASE_MS } from './fleet.js'
import { select, until } from './tools.js'

/** What a frozen worker is told. Its lease is gone by the time it reads this, so no log may hold it. */
export const STALE_ANSWER = 'stale'

/** A lease, and the ten seconds for which a frozen worker's open transaction may keep its locks. */
export const TAKEOVER_MS = LEASE_MS + 15_000

let traps = 0

/** Keeps two deliveries in flight, so that the fault certainly strikes a worker that holds leases. */
async function trapWorker({ world, load }) {
  const tenant = `trap-${++traps}`
  const path = `/${tenant}`
  const requests = world.hold(path)
  await load.subscribe({ tenant }, path)
  await load.publish(tenant, 2)
  if (!(await until(() => requests.length >= 2, 60_000))) throw new Error('No worker took up new work.')
  const worker = requests[0].sender
  const trapped = requests.filter(({ sender }) => sender === worker)
  // What remains, and what comes later, is accepted on release.
  for (const request of trapped) requests.splice(requests.indexOf(request), 1)
  return { worker, trapped, requests, release: () => world.release(path) }
}

export const FAULTS = {
  async 'kill a worker'(scene) {
    // The trapped requests are never accepted, so their events arrive only if they are recovered.
    const { worker, release } = await trapWorker(scene)
    await scene.fleet.killAndReplace(worker)
    release()
  },

  async 'freeze a worker past its lease'(scene) {
    const { worker, trapped, requests, release } = await trapWorker(scene)
    scene.fleet.signal(worker, 'SIGSTOP')
    const takenOver = ({ id }) => requests.some((request) => request.id === id)
    await until(() => trapped.every(takenOver), TAKEOVER_MS)
    // One success and one failure, as they are recorded by different code.
    for (const [index, request] of trapped.entries()) {
      if (takenOver(request)) request.answer(index % 2 ? 400 : 200, STALE_ANSWER)
      else request.accept()
    }
    // It wakes with its old results while the newer attempts are still in flight.
    scene.fleet.signal(worker, 'SIGCONT')
    await sleep(LEASE_MS)
    release()
  },

  async 'crash and restart PostgreSQL'({ cluster }) {
    await cluster.stop('immediate')
    await cluster.start()
  },

  async 'cut every connection'({ cluster, world }) {
    world.cutConnections()
    await select(
      cluster.url,
      `select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'hookwell'`,
    )
  },
}
