import { useState } from 'react'
import { send } from '../api/client.js'
import type { CreatedEndpoint, Endpoint } from '../api/types.js'
import { navigate, type Params } from '../app/address.js'
import { isPortal } from '../session/credential.js'
import { FormDialog, useOpenDialog } from '../ui/dialog.js'
import { Field, formText, SelectField } from '../ui/field.js'
import { announce } from '../ui/toast.js'
import { enteredHeaders, HeadersField } from './headers-field.js'
import { SecretNotice } from './secret-dialogs.js'
import { pickedTypes, TypePicker } from './type-picker.js'

/** A single-line field would drop the line breaks of a description that was set through the API. */
const oneLine = (text: string | null | undefined) => text?.replace(/\s*\n\s*/g, ' ') ?? ''

function EndpointFields({ endpoint, forSource }: { endpoint?: Endpoint; forSource: boolean }) {
  const isUrl = endpoint?.kind !== 'handler'
  return (
    <>
      {isUrl && (
        <Field
          label="URL"
          name="url"
          inputMode="url"
          required
          placeholder="https://example.com/webhooks"
          defaultValue={endpoint?.url ?? ''}
        />
      )}
      <Field
        label="Description (optional)"
        name="description"
        defaultValue={oneLine(endpoint?.description)}
      />
      <TypePicker types={endpoint?.types ?? null} forSource={forSource} />
      {!forSource && (
        <Field
          label="Contact email (optional)"
          name="contactEmail"
          type="email"
          hint="Whom to tell if this endpoint is disabled."
          defaultValue={endpoint?.contactEmail ?? ''}
        />
      )}
      {isUrl && <HeadersField stored={endpoint?.headerNames ?? []} />}
    </>
  )
}

function enteredFields(form: FormData, before?: Endpoint) {
  const changed = (name: 'url' | 'description' | 'contactEmail') => {
    const text = formText(form, name) ?? ''
    return !form.has(name) || text === oneLine(before?.[name]) ? undefined : text || null
  }
  return {
    url: changed('url'),
    description: changed('description'),
    contactEmail: changed('contactEmail'),
    types: pickedTypes(form),
    headers: enteredHeaders(form),
  }
}

export function NewEndpointForm({ owner = {} }: { owner?: Params }) {
  const open = useOpenDialog()
  const [ownerKind, setOwnerKind] = useState(owner.source ? 'source' : 'tenant')
  return (
    <FormDialog
      title="Add an endpoint"
      submitLabel="Add endpoint"
      submit={(form) =>
        send<CreatedEndpoint>('POST', '/v1/endpoints', {
          [ownerKind]: formText(form, ownerKind),
          ...enteredFields(form),
        })
      }
      onDone={({ id, secret = '' }) => {
        navigate(`/endpoints/${id}`)
        open(<SecretNotice secret={secret} />)
      }}
    >
      {!isPortal && (
        <div className="field-pair">
          <SelectField
            label="For the events of"
            name="ownerKind"
            value={ownerKind}
            onChange={(event) => setOwnerKind(event.target.value)}
            options={[
              ['tenant', 'A tenant'],
              ['source', 'A source'],
            ]}
          />
          <Field
            key={ownerKind}
            label={ownerKind === 'tenant' ? 'Tenant' : 'Source'}
            name={ownerKind}
            required
            defaultValue={owner[ownerKind] ?? ''}
          />
        </div>
      )}
      <EndpointFields forSource={ownerKind === 'source'} />
    </FormDialog>
  )
}

export function EditEndpointForm({ endpoint }: { endpoint: Endpoint }) {
  return (
    <FormDialog
      title="Edit the endpoint"
      submitLabel="Save"
      submit={(form) => send('PATCH', `/v1/endpoints/${endpoint.id}`, enteredFields(form, endpoint))}
      onDone={() => announce('Saved. The next attempt uses these settings.')}
    >
      <EndpointFields endpoint={endpoint} forSource={endpoint.source !== null} />
    </FormDialog>
  )
}
