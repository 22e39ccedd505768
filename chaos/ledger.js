/** The streams of events. The audit reports each one's losses on a line of its own. */
export const STREAMS = {
  plain: 'over HTTP',
  tls: 'over TLS',
  received: 'from a source',
  handled: 'by two versions of a handler',
  provided: 'from a provider that never retries',
  ordered: 'in order by subject',
  later: 'for later delivery',
  pulled: 'by pulling',
  slow: 'to a slow tenant',
  recovered: 'through a task',
}

const CHECKS = {
  misrouted: 'sent to the wrong receiver',
  wrongVersion: 'run by a version that did not declare the type',
  outOfOrder: 'ahead of an earlier event of the subject',
  early: 'sent before deliverAt',
  pulledAgain: 'offered again after being acknowledged',
  starved: 'kept waiting by a slow tenant',
  stoppedByClock: 'stopped by a clock step',
  task: 'tasks that did not finish, or miscounted',
  stale: 'results written by a stale worker',
  notBorneOut: 'results that the receiver does not bear out',
  storedTwice: 'stored twice',
  kept: 'rejections that stayed after the secret was mended',
  alerts: 'alerts that were missing or repeated',
  wrongAnswer: 'wrong answers',
  crashed: 'processes that crashed',
}

/**
 * What was promised and what came of it, kept outside the database so that retention cannot change the
 * verdict. Every event carries its entry's number in its body, as `key-<number>`.
 */
export class Ledger {
  entries = []
  acknowledged = 0
  /** Requests that were repeated because no acknowledgement came. */
  repeated = 0
  duplicates = 0
  /** How many entries have reached all of their receivers. */
  completed = 0
  violations = new Map(Object.values(CHECKS).map((name) => [name, new Set()]))

  /**
   * `path` is where the event must arrive, or the start of that if it has several `copies`. `after` is an
   * entry that must arrive first, and `notBefore` a time.
   */
  open(stream, path, { copies = 1, after, notBefore } = {}) {
    const number = this.entries.length
    const reached = copies > 1 ? new Set() : undefined
    const entry = { number, stream, path, missing: copies, reached, after, notBefore, id: undefined }
    this.entries.push(entry)
    return entry
  }

  acknowledge(entry, id) {
    entry.id = id
    this.acknowledged++
  }

  entryIn(body) {
    return this.entries[/"key-(\d+)"/.exec(body)?.[1]]
  }

  /** Order is judged by first arrivals, since a worker that lost its lease may send a late duplicate. */
  arrive(entry, path) {
    if (!entry || !(entry.reached ? path.startsWith(entry.path) : path === entry.path))
      return this.violate('misrouted', `${entry && keyOf(entry)} at ${path}`)
    if (Date.now() < entry.notBefore) this.violate('early', keyOf(entry))
    if (entry.missing === 0 || entry.reached?.has(path)) return void this.duplicates++
    if (entry.after?.missing > 0) this.violate('outOfOrder', `${keyOf(entry)} before ${keyOf(entry.after)}`)
    entry.reached?.add(path)
    if (--entry.missing === 0) this.completed++
  }

  /** A handler may run twice, but always for the same stored event. */
  noteStoredAs(entry, id) {
    if (!entry) return
    entry.storedAs ??= id
    // An id holds the time of its storing, which shows what faults lay between the two.
    if (entry.storedAs !== id) this.violate('storedTwice', `${keyOf(entry)}, as ${entry.storedAs} and ${id}`)
  }

  violate(check, example) {
    this.violations.get(CHECKS[check]).add(example)
  }
}

export const keyOf = (entry) => `key-${entry.number}`
export const allArrived = (entries) => entries.every((entry) => entry.missing === 0)
