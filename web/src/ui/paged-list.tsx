import { type ReactNode, useState } from 'react'
import { every, LIVE_MS, useApi } from '../api/queries.js'
import type { Page } from '../api/types.js'
import { type Params, useFilters } from '../app/address.js'
import { Button } from './button.js'
import { Loaded } from './loaded.js'

const PAGE_SIZE = '25'

interface PagedListProps<Item> {
  path: string
  params: Params
  /** Whether the first page follows new items. */
  live?: boolean
  empty: ReactNode
  children(items: Item[]): ReactNode
}

/** One page of a list, with its cursor in the address. */
export function PagedList<Item>({ path, params, live, empty, children }: PagedListProps<Item>) {
  const [{ cursor }, setFilters] = useFilters()
  // The API pages one way, so the way back is remembered. A shared address goes back to the newest.
  const [cursorBefore, setCursorBefore] = useState<Params>({})
  const query = useApi<Page<Item>>(
    path,
    { ...params, cursor, limit: PAGE_SIZE },
    { refetchInterval: live && !cursor && every(LIVE_MS), refetchOnWindowFocus: live !== false },
  )
  const next = query.data?.next

  function turnTo(target: Params[string]) {
    if (target && target === next) setCursorBefore({ ...cursorBefore, [target]: cursor })
    setFilters({ cursor: target })
    scrollTo(0, 0)
  }

  return (
    <>
      <Loaded query={query}>{({ data }) => (data.length > 0 ? children(data) : empty)}</Loaded>
      {(cursor || next) && (
        <nav className="pager actions" aria-label="Pages">
          <Button disabled={!cursor} onClick={() => turnTo(cursor && cursorBefore[cursor])}>
            Newer
          </Button>
          <Button disabled={!next} onClick={() => turnTo(next)}>
            Older
          </Button>
        </nav>
      )}
    </>
  )
}
