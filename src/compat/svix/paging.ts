import { z } from 'zod'
import { invalidInput } from '../../errors.js'
import { choice, exactLine, wholeNumber } from '../../values/input.js'
import { type Answer, ok, queryReader, type SvixCall } from './route.js'
import type { PageWindow } from './sql/page-window.js'

/** A page ends early once its payloads add up to this. */
const MAX_PAGE_BYTES = 8 * 1024 * 1024

const readPaging = queryReader({
  limit: wholeNumber(1, 250).default(50),
  iterator: exactLine(2048).or(z.literal('')).optional(),
  order: choice(['ascending', 'descending']).optional(),
})

export interface List<Position, Row extends object> {
  order: 'ascending' | 'descending'
  /** It must not begin with `-`, which marks an iterator that goes backwards. */
  iteratorOf(row: Row): string
  positionOf(iterator: string): Position | undefined
  /** `stoppedAt` is the iterator to go on from, if the search gave up before the end of the list. */
  fetch(window: PageWindow<Position>): Promise<Row[] | { found: Row[]; stoppedAt: string | undefined }>
  bytesOf?(row: Row): number
  describe(rows: Row[]): object[] | Promise<object[]>
}

export async function listPage<Position, Row extends object>(
  call: SvixCall,
  list: List<Position, Row>,
): Promise<Answer> {
  const { limit, iterator = '', order = list.order } = readPaging(call)
  const backwards = iterator.startsWith('-')
  const start = iterator.slice(backwards ? 1 : 0)
  const from = start ? list.positionOf(start) : undefined
  if (iterator && from === undefined)
    throw invalidInput('query.iterator', 'must come from an earlier page of this list')

  const fetched = await list.fetch({
    from,
    descending: (order === 'descending') !== backwards,
    limit: limit + 1,
  })
  const { found, stoppedAt } = Array.isArray(fetched) ? { found: fetched, stoppedAt: undefined } : fetched
  let bytes = 0
  const rows = found.slice(0, limit).filter((row, index) => {
    bytes += list.bytesOf?.(row) ?? 0
    return index === 0 || bytes <= MAX_PAGE_BYTES
  })

  const isCut = rows.length < found.length
  const iterators = rows.map(list.iteratorOf)
  const near = iterators[0] ?? start
  const far = (isCut ? undefined : stoppedAt) ?? iterators.at(-1) ?? start
  const [first, last] = backwards ? [far, near] : [near, far]
  return ok({
    data: await list.describe(backwards ? rows.reverse() : rows),
    iterator: last || null,
    prevIterator: first ? `-${first}` : null,
    done: !isCut && stoppedAt === undefined,
  })
}
