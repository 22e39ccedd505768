import { currentTime, type Operation, rows } from '../../../store/operation.js'
import type { Insertion, NewEvent } from '../../../store/records.js'
import { sql } from '../../../store/sql.js'
import type { Owner } from '../../../values/owner.js'
import { knownKeys, readKeyedSource, unknownEvents } from '../../sql/removed-keys.js'
import {
  beginRun,
  type CatchUpState,
  completeRun,
  type Fault,
  nextTurnAt,
  noteFault,
  noteRecovered,
  parseState,
  type Run,
  UNCLAIMED_MS,
} from '../state.js'
import { type CatchUpRow, lockCatchUp, saveState } from './rows.js'

/** What decides which sources a process may take. */
export interface Claimant {
  /** The sources whose function it has. */
  functions: Owner[]
  /** Requests to a provider's API are outbound, so they go with the role that sends. */
  isSender: boolean
  /** How long ago it was started, if it was. */
  uptimeMs: number | undefined
}

/** One process's hold on a source. Every write that follows from it must show the token. */
export interface Hold {
  owner: Owner
  token: number
  leaseMs: number
}

function waitFor(
  owner: Owner,
  state: CatchUpState,
  { functions, isSender, uptimeMs }: Claimant,
  now: number,
): number {
  if (!(state.isFunction ? functions.includes(owner) : isSender)) {
    // It takes the source only to say that nobody else has.
    const dueAt = Math.min(
      state.dueAt,
      ...state.requests.flatMap((each) => (each.status === 'waiting' ? each.at : [])),
    )
    return Math.max(dueAt, state.lease?.until ?? 0) + UNCLAIMED_MS - now
  }
  return nextTurnAt(state, now, uptimeMs === undefined ? undefined : now - uptimeMs) - now
}

/** The sources that are due, the longest overdue first, and how long it is until the next one will be. */
export function* dueCatchUps(claimant: Claimant): Operation<{ due: Owner[]; nextInMs: number }> {
  const now = yield* currentTime()
  const sources = yield* rows<{ owner: Owner; catchUp: string }>(
    sql`select owner, catch_up from hookwell.sources where catch_up is not null`,
  )
  const waits = sources
    .map(({ owner, catchUp }) => ({
      owner,
      ms: waitFor(owner, parseState(catchUp) as CatchUpState, claimant, now),
    }))
    .sort((a, b) => a.ms - b.ms)
  return {
    due: waits.filter(({ ms }) => ms <= 0).map(({ owner }) => owner),
    nextInMs: waits.find(({ ms }) => ms > 0)?.ms ?? Number.POSITIVE_INFINITY,
  }
}

export interface ClaimedRun {
  row: CatchUpRow
  run: Run
  setAt: number
}

/** Takes the source if it is still due. Otherwise it says how long that will take. */
export function* claimCatchUp(
  { owner, token, leaseMs }: Hold,
  claimant: Claimant,
): Operation<ClaimedRun | { waitMs: number }> {
  const now = yield* currentTime()
  const found = yield* lockCatchUp(owner)
  if (!found) return { waitMs: Number.POSITIVE_INFINITY }
  const { row, state } = found
  const waitMs = waitFor(owner, state, claimant, now)
  if (waitMs > 0) return { waitMs }
  const run = beginRun(state, now)
  const lease = { token, until: now + leaseMs }
  yield* saveState(owner, { ...state, lease, dueAt: now, throttledUntil: 0, savedAt: now })
  return { row, run, setAt: state.setAt }
}

/** What a step of a run has come to. With none of these, only the lease is renewed. */
export interface StepResult {
  events?: NewEvent[]
  /** Where the run goes on. */
  run?: Run
  end?: 'complete' | 'stopped' | Fault
}

/**
 * Stores a step's events and its cursor in one commit, so that a run survives a crash and its count is true.
 * Returns undefined if the lease was lost, and then stores nothing.
 */
export function* saveCatchUpStep(
  { owner, token, leaseMs }: Hold,
  { events = [], run, end }: StepResult,
): Operation<{ insertion: Insertion | undefined; recovered: number } | undefined> {
  const now = yield* currentTime()
  const found = yield* lockCatchUp(owner)
  if (found?.state.lease?.token !== token) return undefined
  const { row, state } = found

  const fresh = yield* unknownEvents(row, events)
  const insertion = fresh.length > 0 ? ((yield { kind: 'insert', events: fresh }) as Insertion) : undefined
  const recovered = fresh.length - (insertion?.duplicates.size ?? 0)
  noteRecovered(state, recovered)
  Object.assign(state, { lease: { token, until: now + leaseMs }, savedAt: now }, run && { run, failures: 0 })
  if (end === 'complete') completeRun(state, state.run as Run, now)
  else if (end === 'stopped') state.lease = undefined
  else if (end) noteFault(state, end, now)
  yield* saveState(owner, state)
  return { insertion, recovered }
}

/** For a provider that lists events without their bodies, so that only what is missing is fetched. */
export function* knownCatchUpKeys(owner: Owner, keys: string[]): Operation<string[]> {
  const source = yield* readKeyedSource(owner)
  return source ? yield* knownKeys(source, keys) : []
}
