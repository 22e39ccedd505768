import { z } from 'zod'
import { invalidInput } from '../errors.js'

export interface Page<Item> {
  data: Item[]
  /** The `cursor` for the following page, or null on the last. */
  next: string | null
}

/** `items` was fetched with one more than `limit`, which tells whether another page follows. */
export function toPage<Item>(items: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const data = items.slice(0, limit)
  const last = data.at(-1)
  return { data, next: last !== undefined && items.length > limit ? cursorOf(last) : null }
}

export function readCursor<Position>(
  cursor: string | undefined,
  read: (cursor: string) => Position | undefined,
): Position | undefined {
  if (cursor === undefined) return undefined
  const position = read(cursor)
  if (position === undefined)
    throw invalidInput('cursor', 'must be the "next" of an earlier page of this list')
  return position
}

export const pageView = (item: z.ZodType) => z.object({ data: z.array(item), next: z.string().nullable() })
