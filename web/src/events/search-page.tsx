import { useQuery } from '@tanstack/react-query'
import { Link } from 'wouter'
import { read } from '../api/client.js'
import type { EventSummary, Page as ListPage } from '../api/types.js'
import { useFilters, withParams } from '../app/address.js'
import { Card } from '../ui/card.js'
import { EmptyState } from '../ui/empty-state.js'
import { Loaded } from '../ui/loaded.js'
import { Page } from '../ui/page.js'
import { EventTable } from './event-table.js'

/** The first page of events for each field that matches. */
async function search(text: string) {
  if (text === '') return []
  const matches = ['key', 'subject'].map(async (field) => ({
    field,
    ...(await read<ListPage<EventSummary>>('/v1/events', { [field]: text, limit: '25' })),
  }))
  return (await Promise.all(matches)).filter(({ data }) => data.length > 0)
}

export function SearchPage() {
  const text = useFilters()[0].q ?? ''
  const query = useQuery({ queryKey: ['search', text], queryFn: () => search(text) })
  return (
    <Page title="Search" lead={`Events whose key or subject is “${text}”.`}>
      <Loaded query={query}>
        {(matches) =>
          matches.length === 0 ? (
            <Card>
              <EmptyState icon="search" title="Nothing was found">
                Give a whole id, key or subject. Letter case matters in keys and subjects.
              </EmptyState>
            </Card>
          ) : (
            matches.map(({ field, data, next }) => (
              <Card
                key={field}
                title={`With this ${field}`}
                actions={next && <Link href={withParams('/events', { [field]: text })}>Show all</Link>}
              >
                <EventTable events={data} />
              </Card>
            ))
          )
        }
      </Loaded>
    </Page>
  )
}
