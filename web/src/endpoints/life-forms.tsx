import { send } from '../api/client.js'
import { useCatalogue } from '../api/queries.js'
import type { Endpoint } from '../api/types.js'
import { navigate } from '../app/address.js'
import { FormDialog } from '../ui/dialog.js'
import { Choice, formText, SelectField } from '../ui/field.js'
import { announce } from '../ui/toast.js'
import { endpointName } from './endpoint-name.js'

interface Props {
  endpoint: Endpoint
}

export function EnableForm({ endpoint }: Props) {
  return (
    <FormDialog
      title="Enable the endpoint"
      submitLabel="Enable"
      submit={(form) => send('POST', `/v1/endpoints/${endpoint.id}/enable`, { replay: form.has('replay') })}
      onDone={() => announce('The endpoint is enabled.')}
    >
      <p>
        Sending to <strong>{endpointName(endpoint)}</strong> starts again at once.
      </p>
      <Choice
        name="replay"
        defaultChecked
        label="Replay what it missed"
        hint="Sends what was held, and what has failed since its last success. Otherwise, held deliveries are marked as failed."
      />
    </FormDialog>
  )
}

export function DisableForm({ endpoint }: Props) {
  return (
    <FormDialog
      title="Disable the endpoint"
      submitLabel="Disable"
      danger
      submit={() => send('POST', `/v1/endpoints/${endpoint.id}/disable`)}
      onDone={() => announce('The endpoint is disabled.')}
    >
      <p>
        Nothing is sent to <strong>{endpointName(endpoint)}</strong> until it is enabled again. Its deliveries
        are held meanwhile, and fail if they are held for too long.
      </p>
    </FormDialog>
  )
}

export function DeleteEndpointForm({ endpoint }: Props) {
  return (
    <FormDialog
      title="Delete the endpoint"
      submitLabel="Delete"
      danger
      submit={() => send('DELETE', `/v1/endpoints/${endpoint.id}`)}
      onDone={() => {
        navigate('/endpoints', { replace: true })
        announce('The endpoint was deleted.')
      }}
    >
      <p>
        Deliveries still waiting for <strong>{endpointName(endpoint)}</strong> will fail. Its history stays.
        This cannot be undone.
      </p>
    </FormDialog>
  )
}

export function TestForm({ endpoint }: Props) {
  const catalogue = useCatalogue().data?.data ?? []
  const names = endpoint.source === null ? catalogue.map(({ name }) => name) : []
  return (
    <FormDialog
      title="Send a test event"
      submitLabel="Send"
      submit={(form) =>
        send<{ id: string }>('POST', `/v1/endpoints/${endpoint.id}/test`, { type: formText(form, 'type') })
      }
      onDone={({ id }) => navigate(`/events/${id}`)}
    >
      <SelectField
        label="Event type"
        name="type"
        hint="It carries example data, is signed like any other, and goes to this endpoint alone."
        options={[['', 'A plain test event'], ...names.map((name): [string, string] => [name, name])]}
      />
    </FormDialog>
  )
}
