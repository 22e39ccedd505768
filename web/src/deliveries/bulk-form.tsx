import { useQuery, useQueryClient } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import { read, send } from '../api/client.js'
import { every, useApi } from '../api/queries.js'
import type { Delivery, Page, Task } from '../api/types.js'
import type { Params } from '../app/address.js'
import { randomId } from '../app/random-id.js'
import { NoticeDialog } from '../ui/dialog.js'
import { Choice } from '../ui/field.js'
import { FormDialog } from '../ui/form-dialog.js'
import { formatCount, plural } from '../ui/format.js'
import { Loaded } from '../ui/loaded.js'

const PROGRESS_MS = 500
const WORDS = {
  redeliver: {
    verb: 'Redeliver',
    done: 'queued',
    effect: 'will be sent again, with a fresh set of retries.',
  },
  dismiss: {
    verb: 'Dismiss',
    done: 'dismissed',
    effect:
      'will leave this list and its count. Each stays among the deliveries, where it can still be redelivered.',
  },
}
type Kind = keyof typeof WORDS

export const countMatching = async (selection: object) =>
  (await send<{ count: number }>('POST', '/v1/deliveries/redeliver', { ...selection, dryRun: true })).count

/** The selection ends just after the newest match, so that no event stored after the count is touched. */
async function plan(filters: Params, ids: string[]) {
  if (ids.length > 0) return { selection: { ids }, count: ids.length }
  const matching = { ...filters, status: 'failed' }
  const { data } = await read<Page<Delivery>>('/v1/deliveries', {
    ...matching,
    dismissed: 'false',
    limit: '1',
  })
  if (!data[0]) return { selection: matching, count: 0 }
  const selection = { ...matching, until: new Date(Date.parse(data[0].createdAt) + 1).toJSON() }
  return { selection, count: await countMatching(selection) }
}

function Progress({ kind, id, count }: { kind: Kind; id: string; count: number }) {
  const client = useQueryClient()
  const query = useApi<Task>(
    `/v1/tasks/${id}`,
    {},
    { refetchInterval: (task) => every(!task.state.data?.finishedAt && PROGRESS_MS)(task) },
  )
  const finished = Boolean(query.data?.finishedAt)
  useEffect(() => {
    if (finished) void client.invalidateQueries()
  }, [finished, client])

  const { verb, done: past } = WORDS[kind]
  return (
    <NoticeDialog title={`${verb} ${plural(count, 'delivery', 'deliveries')}`}>
      <Loaded query={query}>
        {({ status, done, error }) => (
          <>
            <progress aria-label="Progress" max={count} value={status === 'finished' ? count : done} />
            <p role="status">
              {
                {
                  running: `${formatCount(done)} of ${formatCount(count)} ${past}. The server goes on if you close this.`,
                  finished: `Finished: ${formatCount(done)} ${past}.`,
                  failed: `Stopped with ${formatCount(done)} of ${formatCount(count)} ${past}. The rest are unchanged.`,
                }[status]
              }
            </p>
            {error && <p role="alert">{error}</p>}
          </>
        )}
      </Loaded>
    </NoticeDialog>
  )
}

interface BulkFormProps {
  kind: Kind
  filters: Params
  /** If there are none, it acts on everything that matches the filters. */
  ids: string[]
  onStarted(): void
}

export function BulkForm({ kind, filters, ids, onStarted }: BulkFormProps) {
  const [opening] = useState(randomId)
  const query = useQuery({
    queryKey: ['bulk', opening],
    queryFn: () => plan(filters, ids),
    staleTime: 'static',
  })
  const { selection, count = 0 } = query.data ?? {}
  const { verb, effect } = WORDS[kind]
  return (
    <FormDialog
      title={`${verb} ${ids.length > 0 ? 'the selected' : 'all matching'} deliveries`}
      submitLabel={verb}
      blocked={count === 0}
      submit={(form) =>
        send<Task>('POST', `/v1/deliveries/${kind}`, {
          ...selection,
          enable: form.has('enable') || undefined,
        })
      }
      outcome={({ id }) => {
        onStarted()
        return { notice: <Progress kind={kind} id={id} count={count} /> }
      }}
    >
      <Loaded query={query}>
        {() => (
          <p>
            <b>{plural(count, 'delivery', 'deliveries')}</b> {effect}
          </p>
        )}
      </Loaded>
      {kind === 'redeliver' && (
        <Choice
          name="enable"
          label="Enable their endpoints, where failures disabled them"
          hint="Otherwise a disabled endpoint’s deliveries are held until it is enabled."
        />
      )}
    </FormDialog>
  )
}
