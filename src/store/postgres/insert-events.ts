import { HookwellError } from '../../errors.js'
import type { Insertion, NewEvent } from '../records.js'
import type { Query } from './connections.js'

/** The bodies travel as one binary value, since an array of bytea would be sent as hex. */
export function packEvents(events: NewEvent[]): { batch: string; bodies: Buffer } {
  let start = 0
  const described = events.map(({ body, ...fields }) => {
    start += body.length
    return { ...fields, start: start - body.length, length: body.length }
  })
  return { batch: JSON.stringify(described), bodies: Buffer.concat(events.map((event) => event.body)) }
}

export function readInsertion(rows: unknown[]): Insertion {
  const { duplicates, ready } = JSON.parse((rows[0] as { insertion: string }).insertion)
  if (Object.values(duplicates).every(Boolean))
    return { duplicates: new Map(Object.entries(duplicates)), ready }
  throw new HookwellError('unavailable', 'The first event with this key was being deleted. Try again.')
}

export async function insertEvents(
  query: Query,
  events: NewEvent[],
  now: number | null,
  lockWait: string | null,
): Promise<Insertion> {
  const { batch, bodies } = packEvents(events)
  const text = 'select hookwell.insert_events($1, $2, $3, $4)::text as insertion'
  return readInsertion(await query(text, [batch, bodies, now, lockWait]))
}
