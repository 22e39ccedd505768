import { notFound } from '../../errors.js'
import { deleteSome } from '../../events/sql/deletion.js'
import { type Actor, type Done, done } from '../../store/command.js'
import {
  column,
  currentTime,
  execute,
  firstRow,
  insertEvents,
  lockName,
  type Operation,
  rows,
} from '../../store/operation.js'
import { metadataOf, type NewEvent } from '../../store/records.js'
import { allOf, among, insertRows, sql } from '../../store/sql.js'
import { DAY } from '../../values/duration.js'
import { idFloor } from '../../values/ids.js'
import { nameOf, type Owner } from '../../values/owner.js'
import { withAccount } from '../../values/routing.js'
import { type Removal, readKeyedSource, unknownEvents } from '../sql/removed-keys.js'

export const MAX_KEPT = 1000
export const MAX_KEPT_BYTES = 64 * 1024 * 1024
export const KEPT_MS = 7 * DAY

export interface RejectionRow {
  owner: Owner
  /** Its time is the request's arrival. */
  id: string
  /** Of the body and the headers, in bytes. */
  size: number
  /** Whether it looked like the provider's. */
  plausible: number
  account: string | null
  code: string
  hint: string
  encrypted: string
}

export type RejectionSummary = Omit<RejectionRow, 'owner' | 'encrypted'>

const COLUMNS = {
  owner: 'text',
  id: 'text',
  size: 'bigint',
  plausible: 'bigint',
  account: 'text',
  code: 'text',
  hint: 'text',
  encrypted: 'text',
} as const

const lock = (owner: Owner) => lockName(`rejections ${owner}`)

function* oldestKeptId(): Operation<string> {
  return idFloor('rej', (yield* currentTime()) - KEPT_MS)
}

/** Undefined if there is no such source. */
function* keyScopeOf(owner: Owner): Operation<string | undefined> {
  return (yield* column<string>(sql`select key_scope from hookwell.sources where owner = ${owner}`))[0]
}

/** The largest request that a source has room for, among those unlike its provider's and those like them. */
export type Room = [noise: number, plausible: number]

/**
 * Stores those that fit. A full source keeps what it has, so that a flood soon writes nothing and pushes nothing
 * out. Only a request that looks like the provider's takes another's place, and only that of one that does not.
 */
export function* keepRejections(owner: Owner, arrived: RejectionRow[]): Operation<Room> {
  yield* lock(owner)
  if ((yield* keyScopeOf(owner)) === undefined) return [0, 0]
  type Held = Pick<RejectionRow, 'id' | 'size' | 'plausible'>
  const oldest = yield* oldestKeptId()
  const stored = yield* rows<Held>(
    sql`select id, size, plausible from hookwell.rejections where owner = ${owner} order by id`,
  )
  const noise = stored.filter((row) => row.id >= oldest && !row.plausible)
  const plausible = stored.filter((row) => row.id >= oldest && row.plausible)
  const roomBeside = (held: Held[]) =>
    held.length < MAX_KEPT ? MAX_KEPT_BYTES - held.reduce((sum, { size }) => sum + size, 0) : 0
  const room = (): Room => [roomBeside([...noise, ...plausible]), roomBeside(plausible)]

  for (const row of arrived) {
    if (row.size > Number(room()[row.plausible])) continue
    while (row.size > room()[0]) noise.shift()
    ;(row.plausible ? plausible : noise).push(row)
  }
  const kept = new Set([...noise, ...plausible].map(({ id }) => id))
  const dropped = stored.flatMap(({ id }) => (kept.has(id) ? [] : id))
  const added = arrived.filter(({ id }) => kept.has(id))
  if (dropped.length > 0)
    yield* execute(sql`delete from hookwell.rejections where owner = ${owner} and id ${among(dropped)}`)
  if (added.length > 0)
    yield* execute(sql`${insertRows('rejections', COLUMNS, added)} on conflict (owner, id) do nothing`)
  return room()
}

/** Newest first. */
export function* listRejections(
  owner: Owner,
  cursor: string | undefined,
  limit: number,
): Operation<RejectionSummary[]> {
  const conditions = allOf(
    sql`owner = ${owner} and id >= ${yield* oldestKeptId()}`,
    cursor !== undefined && sql`id < ${cursor}`,
  )
  return yield* rows<RejectionSummary>(sql`
    select id, size, plausible, account, code, hint from hookwell.rejections where ${conditions}
    order by id desc limit ${limit}`)
}

export function readRejections(owner: Owner, ids: string[]): Operation<RejectionRow[]> {
  return rows<RejectionRow>(
    sql`select * from hookwell.rejections where owner = ${owner} and id ${among(ids)} order by id`,
  )
}

/** With those that have expired and are not yet deleted. */
export function allRejections(owner: Owner): Operation<Pick<RejectionRow, 'id' | 'size'>[]> {
  return rows(sql`select id, size from hookwell.rejections where owner = ${owner} order by id`)
}

export interface KeyHolder {
  id: string
  key: string
  subject: string | null
  account: string | null
}

/** The source's events that have these keys. */
export function* keyHolders(owner: Owner, keys: string[]): Operation<KeyHolder[]> {
  const scope = (yield* keyScopeOf(owner)) ?? ''
  const found = yield* rows<KeyHolder>(sql`
    select id, key, subject, account from hookwell.events
    where key ${among(keys.map((key) => key + scope))} and owner || '' = ${owner}`)
  return found.map((row) => ({ ...row, key: row.key.slice(0, row.key.length - scope.length) }))
}

export function* deleteRejections(owner: Owner, ids: string[]): Operation<void> {
  if (ids.length === 0) return
  yield* lock(owner)
  yield* execute(sql`delete from hookwell.rejections where owner = ${owner} and id ${among(ids)}`)
}

/** Part of an erasing, which has its own entry in the audit log. */
export function* eraseRejections(_actor: Actor, owner: Owner, ids: string[]): Operation<Done<void>> {
  return done(yield* deleteRejections(owner, ids))
}

/** A kept request that has passed, with the events that it makes. A handshake makes none. */
export interface Passed {
  id: string
  arrivedAt: number
  events: NewEvent[]
}

/**
 * Makes events of kept requests, in the commit that deletes them, so that of two rechecks only one does.
 * Returns how many of the requests this one took.
 */
export function* acceptRejections(_actor: Actor, owner: Owner, passed: Passed[]): Operation<Done<number>> {
  yield* lock(owner)
  const source = yield* readKeyedSource(owner)
  if (!source) throw notFound('source', nameOf(owner))
  const taken = new Set(
    yield* column<string>(sql`
      delete from hookwell.rejections where owner = ${owner} and id ${among(passed.map(({ id }) => id))} returning id`),
  )
  const own = passed.filter(({ id, events }) => taken.has(id) && events.length > 0)
  const requestOf = new Map(own.flatMap((request) => request.events.map((event) => [event, request])))
  const unknown = new Set(
    yield* unknownEvents(source, [...requestOf.keys()], (event, removal) =>
      repeatsRemoved(requestOf.get(event) as Passed, event, removal),
    ),
  )
  for (const { events, arrivedAt } of own) {
    const fresh: NewEvent[] = []
    for (const event of events)
      if (unknown.has(event))
        fresh.push(...(yield* unlessRepeatedAtArrival(event, arrivedAt, source.keyScope)))
    yield* insertEvents(fresh)
  }
  if (own.length === 0) return done(0)
  const changes = { accepted: { old: 0, new: own.length } }
  return done(own.length, { action: 'source.rechecked', target: nameOf(owner), owner, changes })
}

/** A deleted event counts only if the request was kept by then. A hash must also have come within its time. */
function repeatsRemoved(
  { id, arrivedAt }: Passed,
  event: NewEvent,
  { storedAt, lastKept }: Removal,
): boolean {
  const windowMs = (event.metadata?.keyExpiresAt ?? Number.POSITIVE_INFINITY) - arrivedAt
  return lastKept !== null && id <= lastKept && Math.abs(storedAt - arrivedAt) < windowMs
}

/**
 * A key that is a hash marks a repeat only for a while, and the store measures that from now. For a kept request it
 * must be measured from its arrival, or a retry would be stored twice, or a distinct event taken for a repeat.
 */
function* unlessRepeatedAtArrival(
  event: NewEvent,
  arrivedAt: number,
  keyScope: string,
): Operation<NewEvent[]> {
  const expiresAt = event.metadata?.keyExpiresAt
  if (expiresAt === undefined || event.key === null) return [event]
  // An event that arrived well after this one keeps the key. The second key is for this one and its own retries.
  for (const key of [event.key, `${event.key}@kept`]) {
    const holder = yield* firstRow<{ metadata: string | null }>(sql`
      select metadata from hookwell.events
      where key = ${withAccount(key, event.account) + keyScope} and owner = ${event.owner}`)
    const heldUntil = holder ? (metadataOf(holder).keyExpiresAt ?? expiresAt) : 0
    if (heldUntil <= arrivedAt) return [{ ...event, key }]
    if (heldUntil - expiresAt < expiresAt - arrivedAt) return []
  }
  return [{ ...event, key: null }]
}

/** All of a source's, which are few enough for one transaction. Returns how many there were. */
export function* clearRejections(owner: Owner): Operation<number> {
  yield* lock(owner)
  return (yield* rows(sql`delete from hookwell.rejections where owner = ${owner} returning 1`)).length
}

export function* discardRejections(_actor: Actor, owner: Owner): Operation<Done<void>> {
  const count = yield* clearRejections(owner)
  if (count === 0) return done(undefined)
  const changes = { kept: { old: count, new: 0 } }
  return done(undefined, { action: 'source.rejections_discarded', target: nameOf(owner), owner, changes })
}

/** One step. Returns whether there may be more. */
export function* deleteOldRejections(): Operation<boolean> {
  return yield* deleteSome('rejections', 'owner, id', sql`id < ${yield* oldestKeptId()}`)
}

export const rejectionOperations = {
  commands: { acceptRejections, discardRejections, eraseRejections },
  write: { keepRejections, deleteOldRejections },
  report: { listRejections, readRejections, keyHolders },
  lookup: { allRejections },
  erasing: ['discardRejections', 'eraseRejections'],
}
