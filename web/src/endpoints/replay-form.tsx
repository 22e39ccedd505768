import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { send } from '../api/client.js'
import type { Endpoint } from '../api/types.js'
import { Banner } from '../ui/banner.js'
import { FormDialog } from '../ui/dialog.js'
import { Choice, Field } from '../ui/field.js'
import { DAY, fromLocalInput, HOUR, plural, toLocalInput } from '../ui/format.js'
import { announce } from '../ui/toast.js'

const INCLUDES = [
  { value: 'failed', label: 'Failed deliveries' },
  {
    value: 'missing',
    label: 'Failed or never sent',
    hint: 'Such as events from before the endpoint was added.',
  },
  { value: 'all', label: 'Everything', hint: 'Those that succeeded are sent again too.' },
]

/** The last day, or more if the trouble began earlier. */
function usualStart({ failingSince }: Endpoint): number {
  return Math.min(Date.now() - DAY, failingSince ? Date.parse(failingSince) - HOUR : Infinity)
}

export function ReplayForm({ endpoint }: { endpoint: Endpoint }) {
  const [since, setSince] = useState(() => toLocalInput(usualStart(endpoint)))
  const [until, setUntil] = useState('')
  const [include, setInclude] = useState('failed')
  const range = { since: fromLocalInput(since), until: fromLocalInput(until) || undefined, include }
  const replay = (dryRun: boolean) =>
    send<{ queued: number }>('POST', `/v1/endpoints/${endpoint.id}/replay`, { ...range, dryRun })
  const count = useQuery({
    queryKey: ['replay count', endpoint.id, range],
    queryFn: () => replay(true),
    enabled: since !== '',
    gcTime: 0,
  })
  const queued = count.data?.queued
  const events = plural(queued ?? 0, 'event')

  function summary() {
    if (since === '') return 'Choose when the range begins.'
    if (count.error) return count.error.message
    if (queued === undefined) return 'Counting…'
    if (queued === 0) return 'There is nothing to replay in this range.'
    return `${events} will be sent${endpoint.status === 'disabled' ? ' once the endpoint is enabled' : ''}.`
  }

  return (
    <FormDialog
      title="Replay events"
      submitLabel={queued ? `Replay ${events}` : 'Replay'}
      blocked={!queued}
      submit={() => replay(false)}
      onDone={(result) => announce(`Queued ${plural(result.queued, 'event')}.`)}
    >
      <div className="field-pair">
        <Field
          label="From"
          name="since"
          type="datetime-local"
          required
          value={since}
          onChange={(event) => setSince(event.target.value)}
        />
        <Field
          label="Until (optional)"
          name="until"
          type="datetime-local"
          value={until}
          onChange={(event) => setUntil(event.target.value)}
        />
      </div>
      <fieldset className="field">
        <legend>What to send</legend>
        {INCLUDES.map((option) => (
          <Choice
            key={option.value}
            type="radio"
            name="include"
            checked={include === option.value}
            onChange={() => setInclude(option.value)}
            {...option}
          />
        ))}
      </fieldset>
      <div role="status">
        <Banner tone={count.error ? 'bad' : 'info'} title={summary()} />
      </div>
    </FormDialog>
  )
}
