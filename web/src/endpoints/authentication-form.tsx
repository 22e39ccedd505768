import { useState } from 'react'
import { ApiError } from '../api/client.js'
import type { Endpoint } from '../api/types.js'
import { Choice, editedLines, Field, formText, LinesField, SelectField } from '../ui/field.js'
import { SettingsDialog } from './settings-dialog.js'

const KEPT = 'It is never shown. Leave this empty to keep the stored one.'

function enteredTls(form: FormData, stored: Endpoint['tls']) {
  if (!form.has('useTls')) return null
  const ca = editedLines(form, 'tls.ca', stored?.ca)
  const cert = editedLines(form, 'tls.cert', stored?.cert)
  const key = formText(form, 'tls.key')
  if (!key && ca === stored?.ca && cert === stored?.cert) return undefined
  return { ca: ca ?? undefined, cert: cert ?? undefined, key }
}

const paramLines = (params: Record<string, string> = {}) =>
  Object.entries(params)
    .map(([name, value]) => `${name}=${value}`)
    .join('\n')

/** Untouched lines are not read back, since a name set through the API may hold an equals sign. */
function enteredParams(form: FormData, stored: Record<string, string> = {}) {
  const lines = formText(form, 'oauth.params')?.split(/\s*\n\s*/) ?? []
  if (lines.join('\n') === paramLines(stored)) return stored
  const params = new Map<string, string>()
  for (const line of lines) {
    const [, name, value = ''] = /^([^=]+?)\s*=\s*(.+)$/.exec(line) ?? []
    if (!name) throw new ApiError(400, 'Write each parameter on its own line, as name=value.', 'oauth.params')
    if (params.has(name)) throw new ApiError(400, `The parameter ${name} is given twice.`, 'oauth.params')
    params.set(name, value)
  }
  return Object.fromEntries(params)
}

function enteredOauth(form: FormData, stored: Endpoint['oauth']) {
  if (!form.has('useOauth')) return null
  const names = ['tokenUrl', 'clientId', 'scope', 'audience', 'clientAuth'] as const
  const text = (name: string) => formText(form, `oauth.${name}`)
  const params = enteredParams(form, stored?.params)
  const isUntouched =
    params === stored?.params && names.every((name) => (text(name) ?? null) === stored[name])
  if (isUntouched && !text('clientSecret')) return undefined
  return { ...Object.fromEntries([...names, 'clientSecret'].map((name) => [name, text(name)])), params }
}

function OauthFields({ oauth }: Pick<Endpoint, 'oauth'>) {
  const [tokenUrl, setTokenUrl] = useState(oauth?.tokenUrl ?? '')
  // The server sends a stored secret only to the URL that it was given for.
  const keepsSecret = tokenUrl.trim() === oauth?.tokenUrl
  return (
    <>
      <Field
        label="Token URL"
        name="oauth.tokenUrl"
        inputMode="url"
        required
        value={tokenUrl}
        onChange={(event) => setTokenUrl(event.target.value)}
      />
      <div className="field-pair">
        <Field label="Client id" name="oauth.clientId" required defaultValue={oauth?.clientId} />
        <Field
          label="Client secret"
          name="oauth.clientSecret"
          required={!keepsSecret}
          hint={oauth && (keepsSecret ? KEPT : 'Give it again, because the token URL has changed.')}
        />
        <Field label="Scope (optional)" name="oauth.scope" defaultValue={oauth?.scope ?? ''} />
        <Field label="Audience (optional)" name="oauth.audience" defaultValue={oauth?.audience ?? ''} />
      </div>
      <SelectField
        label="How to send the id and secret"
        name="oauth.clientAuth"
        defaultValue={oauth?.clientAuth ?? ''}
        options={[
          ['', 'Whichever way works'],
          ['basic', 'In a Basic header, form-encoded'],
          ['basic_plain', 'In a Basic header, as they are'],
          ['body', 'In the body'],
        ]}
      />
      <LinesField
        label="More parameters (optional)"
        name="oauth.params"
        placeholder="resource=https://api.example.com"
        hint="For the token request, one a line. They are not kept secret."
        defaultValue={paramLines(oauth?.params)}
      />
    </>
  )
}

function TlsFields({ tls }: Pick<Endpoint, 'tls'>) {
  return (
    <>
      <LinesField
        label="Client certificate"
        name="tls.cert"
        rows={3}
        placeholder="-----BEGIN CERTIFICATE-----"
        defaultValue={tls?.cert ?? ''}
      />
      <LinesField
        label="Private key"
        name="tls.key"
        hint={tls?.cert ? KEPT : 'The certificate’s key, in PEM.'}
      />
      <LinesField
        label="Trusted authorities"
        name="tls.ca"
        hint="In PEM. They are trusted in place of the usual ones."
        defaultValue={tls?.ca ?? ''}
      />
    </>
  )
}

export function AuthenticationForm({ endpoint }: { endpoint: Endpoint }) {
  const { oauth, tls } = endpoint
  const [useOauth, setUseOauth] = useState(oauth !== null)
  const [useTls, setUseTls] = useState(tls !== null)
  return (
    <SettingsDialog
      title="Authentication"
      endpoint={endpoint}
      entered={(form) => ({ oauth: enteredOauth(form, oauth), tls: enteredTls(form, tls) })}
    >
      <Choice
        name="useOauth"
        label="Use OAuth 2.0"
        hint="An access token is fetched, and sent with each request."
        checked={useOauth}
        onChange={() => setUseOauth(!useOauth)}
      />
      {useOauth && <OauthFields oauth={oauth} />}
      <Choice
        name="useTls"
        label="Use your own certificates"
        hint="For mutual TLS, or a server whose certificate is privately issued."
        checked={useTls}
        onChange={() => setUseTls(!useTls)}
      />
      {useTls && <TlsFields tls={tls} />}
    </SettingsDialog>
  )
}
