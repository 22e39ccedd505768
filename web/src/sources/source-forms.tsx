import { useState } from 'react'
import { ApiError, hasStatus, read, send } from '../api/client.js'
import type { Source } from '../api/types.js'
import { navigate, withParams } from '../app/address.js'
import { useSession } from '../session/session.js'
import { FormDialog } from '../ui/dialog.js'
import { Choice, Field, formText, LinesField, SelectField } from '../ui/field.js'
import { announce } from '../ui/toast.js'
import { enteredSignature, HmacFields } from './hmac-fields.js'
import { providerName, secretName } from './providers.js'

/** The API's PUT would replace the other source's secrets without a word. */
async function requireUnused(path: string): Promise<void> {
  const existing = await read<Source>(path).catch((error) => {
    if (!hasStatus(error, 404)) throw error
  })
  if (existing) throw new ApiError(409, `There is already a source named ${existing.name}.`, 'name')
}

async function save(form: FormData, provider: string, source: Source | undefined): Promise<Source> {
  const path = `/v1/sources/${encodeURIComponent(source?.name ?? formText(form, 'name') ?? provider)}`
  if (!source) await requireUnused(path)
  return send('PUT', path, {
    provider,
    // One a line, except that a public key in PEM form spans lines.
    secrets: formText(form, 'secrets')?.match(/-----BEGIN[\s\S]*?-----END.*|\S.*/g) ?? [''],
    description: formText(form, 'description'),
    verifyToken: formText(form, 'verifyToken'),
    signature: provider === 'hmac' ? enteredSignature(form) : undefined,
    // A PUT replaces everything, so what the form does not show is sent back as it was.
    tolerance: source?.tolerance ?? undefined,
    dedupe: source?.dedupe,
    allowIps: source?.allowIps ?? undefined,
    maxBytes: source?.maxBytes ?? undefined,
  })
}

export function SourceForm({ source }: { source?: Source }) {
  const [provider, setProvider] = useState<string>(source?.provider ?? 'stripe')
  const providers = useSession().providers.map((name): [string, string] => [name, providerName(name)])
  return (
    <FormDialog
      title={source ? `Edit ${source.name}` : 'Add a source'}
      submitLabel={source ? 'Save' : 'Add source'}
      submit={(form) => save(form, provider, source)}
      onDone={({ name }) => (source ? announce('Saved.') : navigate(`/sources/${name}`))}
    >
      <div className="field-pair">
        <SelectField
          label="Provider"
          name="provider"
          value={provider}
          onChange={(event) => setProvider(event.target.value)}
          options={providers.sort(([, a], [, b]) => a.localeCompare(b))}
        />
        {!source && (
          <Field label="Name" name="name" placeholder={provider} hint="The last part of its URL." />
        )}
      </div>
      <LinesField
        label="Secret"
        name="secrets"
        required
        hint={`Paste the ${secretName(provider)}${source ? ' again, as stored ones cannot be read back' : ''}. During a change, give both, one a line.`}
      />
      {provider === 'meta' && (
        <Field
          label="Verify token"
          name="verifyToken"
          required
          hint="The one that you give Meta for its handshake."
        />
      )}
      {provider === 'hmac' && <HmacFields signature={source?.signature} />}
      <Field label="Description (optional)" name="description" defaultValue={source?.description ?? ''} />
    </FormDialog>
  )
}

export function DeleteSourceForm({ name }: { name: string }) {
  return (
    <FormDialog
      title={`Delete ${name}`}
      submitLabel="Delete"
      danger
      submit={(form) =>
        send('DELETE', withParams(`/v1/sources/${name}`, { force: String(form.has('force')) }))
      }
      onDone={() => {
        navigate('/sources', { replace: true })
        announce('The source was deleted.')
      }}
    >
      <p>Its URL stops working, and its endpoints are deleted with it. This cannot be undone.</p>
      <Choice name="force" label="Force" hint="Delete it even if some of its events have not been handled." />
    </FormDialog>
  )
}
