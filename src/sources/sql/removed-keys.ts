import { createHash } from 'node:crypto'
import { column, currentTime, execute, firstRow, type Operation, rows } from '../../store/operation.js'
import type { NewEvent } from '../../store/records.js'
import { among, insertRows, sql } from '../../store/sql.js'
import { DAY } from '../../values/duration.js'
import { timeOfId } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'
import { withAccount } from '../../values/routing.js'

// Deleting an event frees its key, while the provider still lists the event, or a kept rejection still holds it. So that
// neither catch-up nor a recheck brings it back, a hash of the key is kept among the stored replies, which retention
// clears as they expire.

/** From the time when the event was stored. It is longer than any provider's history. */
export const REMEMBERED_MS = 31 * DAY

interface Home {
  owner: Owner
  /** Tells a source from an earlier one of its name. */
  createdAt: number
}

const markOf = ({ owner, createdAt }: Home, storedKey: string) => {
  const hash = createHash('sha256').update(JSON.stringify([owner, createdAt, storedKey]))
  return `removed ${hash.digest('base64url')}`
}

/** What is remembered of a deleted event. */
export interface Removal {
  storedAt: number
  /** The id of the source's newest kept rejection at the deletion. A later one came when the key was free again. */
  lastKept: string | null
}

/** Call it before these events are deleted. It does nothing unless their source has `catchUp` or kept rejections. */
export function* rememberRemovedKeys(ids: string[]): Operation<void> {
  const lastKept = sql`(select id from hookwell.rejections where owner = event.owner order by id desc limit 1)`
  const events = yield* rows<Home & { id: string; key: string; lastKept: string | null }>(sql`
    select id, key, owner, created_at, ${lastKept} as last_kept from (
      select id, key, owner, (
        select created_at from hookwell.sources as source where source.owner = event.owner
          and (catch_up is not null or exists (select 1 from hookwell.rejections where owner = source.owner))
      ) as created_at
      from hookwell.events as event where id ${among(ids)} and owner || '' like 'source:%') as event
    where created_at is not null and key || '' is not null`)
  const now = yield* currentTime()
  const marks = events
    .map((event) => ({
      id: markOf(event, event.key),
      result: JSON.stringify(event.lastKept),
      expiresAt: timeOfId(event.id) + REMEMBERED_MS,
    }))
    .filter(({ expiresAt }) => expiresAt > now)
  if (marks.length === 0) return
  yield* execute(sql`${insertRows('stored_replies', { id: 'text', result: 'text', expiresAt: 'bigint' }, marks)}
    on conflict (id) do update set result = excluded.result, expires_at = excluded.expires_at`)
}

export type KeyedSource = Home & { keyScope: string; settings: string }

export function readKeyedSource(owner: Owner): Operation<KeyedSource | undefined> {
  return firstRow<KeyedSource>(
    sql`select owner, created_at, key_scope, settings from hookwell.sources where owner = ${owner}`,
  )
}

/** Which of the keys an event of the source has, and which one had until it was deleted. */
function* findKeys(
  source: KeyedSource,
  keys: string[],
): Operation<{ stored: Set<string>; removed: Map<string, Removal> }> {
  if (keys.length === 0) return { stored: new Set(), removed: new Map() }
  const scoped = (key: string) => key + source.keyScope
  // In this order, an event that is being deleted is seen by one query or the other.
  const held = new Set(
    yield* column<string>(sql`
      select key from hookwell.events
      where key ${among(keys.map(scoped))} and key is not null and owner || '' = ${source.owner}`),
  )
  const keyByMark = new Map(keys.map((key) => [markOf(source, scoped(key)), key]))
  const marks = yield* rows<{ id: string; result: string; expiresAt: number }>(
    sql`select id, result, expires_at from hookwell.stored_replies where id ${among([...keyByMark.keys()])}`,
  )
  return {
    stored: new Set(keys.filter((key) => held.has(scoped(key)))),
    removed: new Map(
      marks.map(({ id, result, expiresAt }) => [
        keyByMark.get(id) as string,
        { storedAt: expiresAt - REMEMBERED_MS, lastKept: JSON.parse(result) },
      ]),
    ),
  }
}

/** Those of the keys that an event of the source has or had. */
export function* knownKeys(source: KeyedSource, keys: string[]): Operation<string[]> {
  const { stored, removed } = yield* findKeys(source, keys)
  return keys.filter((key) => stored.has(key) || removed.has(key))
}

/** A hash marks a repeat only for a while, which the insertion measures. */
const hasLastingKey = (event: NewEvent) => !event.metadata?.keyExpiresAt

/** Those of the events that the source neither has nor had. `repeats` says if one repeats a deleted event of its key. */
export function* unknownEvents(
  source: KeyedSource,
  events: NewEvent[],
  repeats: (event: NewEvent, removal: Removal) => boolean = hasLastingKey,
): Operation<NewEvent[]> {
  if (events.length === 0) return []
  const hasAccounts = JSON.parse(source.settings).accounts
  // Only accounts with URLs of their own have keys of their own.
  const keysOf = ({ key, account }: NewEvent) =>
    key === null ? [] : [withAccount(key, account), ...(hasAccounts ? [] : [key])]
  const { stored, removed } = yield* findKeys(source, [...new Set(events.flatMap(keysOf))])
  const isKnown = (event: NewEvent, key: string) => {
    const removal = removed.get(key)
    return (stored.has(key) && hasLastingKey(event)) || (removal !== undefined && repeats(event, removal))
  }
  return events.filter((event) => !keysOf(event).some((key) => isKnown(event, key)))
}
