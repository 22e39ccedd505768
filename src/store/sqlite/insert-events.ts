import type { Database } from 'better-sqlite3'
import { isSource, type Owner } from '../../values/owner.js'
import { listTypes, matchesType, type StoredTypes } from '../../values/type-patterns.js'
import type { Insertion, NewEvent } from '../records.js'

export type InsertEvents = (events: NewEvent[], now: number) => Insertion

/** The returned function runs inside a transaction that its caller holds. */
export function prepareInsertEvents(db: Database): InsertEvents {
  // The conflict target is named, since "or ignore" would report any bad row as a duplicate.
  const insertEvent = db.prepare(`
    insert into hookwell_events
      (id, owner, type, key, subject, occurred_at, content_type, headers, data_offset, only_endpoint, body)
    values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (key, owner) where key is not null do nothing`)
  const idByKey = db.prepare('select id from hookwell_events where key = ? and owner = ?').pluck()
  const liveEndpoints = db
    .prepare<[Owner], { seq: number; types: StoredTypes; enabled: number }>(
      'select seq, types, disabled_at is null as enabled from hookwell_endpoints where owner = ? and deleted_at is null',
    )
    .safeIntegers(false)
  const enqueue = db.prepare(
    'insert into hookwell_queue (event_id, endpoint, queued_at, due_at) values (?, ?, ?, ?)',
  )
  const park = db.prepare('insert into hookwell_unrouted (owner, event_id) values (?, ?)')

  return (events, now) => {
    const duplicates: Insertion['duplicates'] = new Map()
    const ready = new Set<number>()
    const subscribers = new Map<Owner, { seq: number; types: string[] | null; enabled: number }[]>()

    for (const event of events) {
      const { id, owner, type, key, onlyEndpoint } = event
      const { changes } = insertEvent.run(
        id,
        owner,
        type,
        key,
        event.subject,
        event.occurredAt,
        event.contentType,
        event.headers,
        event.dataOffset,
        onlyEndpoint,
        event.body,
      )
      if (changes === 0) {
        duplicates.set(id, idByKey.get(key, owner) as string)
        continue
      }

      let endpoints = subscribers.get(owner)
      if (!endpoints) {
        endpoints = liveEndpoints.all(owner).map((row) => ({ ...row, types: listTypes(row.types) }))
        subscribers.set(owner, endpoints)
      }
      if (endpoints.length === 0 && isSource(owner)) park.run(owner, id)
      for (const { seq, types, enabled } of endpoints) {
        if (onlyEndpoint === null ? !matchesType(types, type) : onlyEndpoint !== seq) continue
        enqueue.run(id, seq, now, now)
        if (enabled) ready.add(seq)
      }
    }
    return { duplicates, ready: [...ready] }
  }
}
