import { STALE_ANSWER, TAKEOVER_MS } from './faults.js'
import { select, until } from './tools.js'

/** Waits for as long as the queue keeps shrinking, and returns what is left in it. */
async function leftInQueue(url) {
  const read = () => select(url, 'select event_id from hookwell.queue')
  let left = await read()
  while (left.length > 0 && (await until(async () => (await read()).length < left.length, TAKEOVER_MS)))
    left = await read()
  return left.map((row) => row.event_id)
}

/** Compares the ledger of acknowledgements with what arrived, and with what the log says. */
export async function audit({ cluster, fleet, world, load }) {
  const stuck = await leftInQueue(cluster.url)
  const finished = await select(
    cluster.url,
    `select event_id as id, failed_reason, response from hookwell.finished as delivery
    left join hookwell.attempts as attempt using (event_id, endpoint) where attempt.number = delivery.attempts`,
  )
  const stale = await select(
    cluster.url,
    `select event_id from hookwell.attempts where response = '${STALE_ANSWER}'`,
  )
  const storedTwice = await select(
    cluster.url,
    'select key from hookwell.events where key is not null group by key having count(*) > 1',
  )

  const arrivalsOf = (id) => world.accepted.get(id) ?? []
  const arrived = ([id, key]) => arrivalsOf(id).some(({ body }) => body.includes(`"${key}"`))
  const borneOut = ({ id, response }) => arrivalsOf(id).some(({ receipt }) => receipt === response)
  return {
    figures: {
      acknowledged: load.acknowledged.size,
      'requests repeated for want of an acknowledgement': load.unanswered,
      'duplicate arrivals': [...world.accepted.values()].reduce((sum, { length }) => sum + length - 1, 0),
    },
    failures: {
      lost: [...load.acknowledged].filter((entry) => !arrived(entry)).map(([id]) => id),
      stuck,
      'results written by a stale worker': stale.map((row) => row.event_id),
      'results that the receiver does not bear out': finished
        .filter((row) => row.failed_reason !== null || !borneOut(row))
        .map((row) => row.id),
      'stored twice': storedTwice.map((row) => row.key),
      'wrong answers': load.errors,
      'servers that crashed': fleet.crashes,
    },
  }
}
