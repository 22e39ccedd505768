import type { Context } from '../context.js'
import { KINDS } from '../destinations/index.js'
import { applyConnection, checkHeaders } from '../destinations/url/connection.js'
import { invalidInput } from '../errors.js'
import {
  applyDisciplines,
  checkDisciplines,
  type DisciplineColumns,
  disciplineColumns,
  disciplinesInUse,
} from '../queue/disciplines/settings.js'
import { compileFilter } from '../routing/filter.js'
import { diffFields, type FieldChanges } from '../values/changes.js'
import { formatDuration } from '../values/duration.js'
import { isSource } from '../values/owner.js'
import { readList, storeList } from '../values/routing.js'
import { keepCredentialsWithOrigin } from './credentials.js'
import { maySet } from './permissions.js'
import type { EndpointChanges } from './schemas.js'
import type { EndpointContent } from './sql/endpoints.js'
import type { EndpointRow } from './sql/rows.js'
import { type EndpointSecrets, type OwnSettings, secretsOf } from './stored-endpoint.js'

/** An endpoint while it is being made or changed. A handler has no secrets. */
export interface Draft
  extends Pick<EndpointRow, 'id' | 'owner' | 'kind' | 'types' | 'channels'>,
    DisciplineColumns {
  own: OwnSettings
  secrets: EndpointSecrets | undefined
}

export function newDraft(endpoint: Pick<Draft, 'id' | 'owner' | 'kind'>, secret?: string): Draft {
  const secrets = secret === undefined ? undefined : { secret, earlier: [] }
  return { ...endpoint, types: null, channels: null, ...disciplineColumns({}), own: {}, secrets }
}

export function draftOf(context: Context, row: EndpointRow): Draft {
  const { id, owner, kind, types, channels } = row
  const secrets = row.encrypted === null ? undefined : secretsOf(context, row)
  return {
    id,
    owner,
    kind,
    types,
    channels,
    ...disciplineColumns(row),
    own: JSON.parse(row.settings),
    secrets,
  }
}

/** Applies the fields that are given. Null returns one to its default. */
export function applyChanges(context: Context, draft: Draft, changes: EndpointChanges): void {
  const { noun, refuses, credentialsOf } = KINDS[draft.kind]
  const refused = refuses.find((name) => (changes[name] ?? undefined) !== undefined)
  if (refused) throw invalidInput(refused, `does not apply to ${noun}`)

  const { own, secrets } = draft
  const credentials = () => (secrets && credentialsOf?.(own, secrets)) ?? []
  const before = credentials()

  const { types, channels, url, headers, tls, oauth, ...plain } = applyDisciplines(draft, changes)
  if (plain.filter) compileFilter(plain.filter)
  if (plain.transform === null && draft.own.transform) draft.own.hadTransform = true
  if (types !== undefined) draft.types = storeList(types)
  if (channels !== undefined) draft.channels = storeList(channels && [...new Set(channels)])
  for (const [name, value] of Object.entries(plain)) {
    if (value !== undefined) Object.assign(own, { [name]: value ?? undefined })
  }
  if (!secrets) return
  applyConnection(context, draft, secrets, { url, headers, tls, oauth })
  keepCredentialsWithOrigin(context.actor, secrets, {
    before,
    after: credentials(),
    changes,
    maySet: (field) => maySet(context.actor, field),
  })
}

/** Checks the draft as a whole, and gives what the store keeps. */
export function finishDraft(context: Context, draft: Draft): EndpointContent {
  const { own, secrets, types, channels } = draft
  checkDisciplines(draft)
  if (channels && isSource(draft.owner))
    throw invalidInput('channels', "are for a tenant's endpoints, since received events have none")
  if (secrets && own.url) checkHeaders(context, own, secrets)
  const encrypted = secrets ? context.keyring.encrypt(secrets, draft.id) : null
  return { types, channels, ...disciplineColumns(draft), settings: JSON.stringify(own), encrypted }
}

/** What the audit log says of a change. It is empty if nothing changed. */
export function draftChanges(before: Draft | undefined, after: Draft): FieldChanges {
  const secretFields = (secrets: EndpointSecrets | undefined) =>
    secrets && {
      secret: [secrets.secret, secrets.earlier],
      'url.password': secrets.credentials,
      headers: secrets.headers,
      'tls.key': secrets.tlsKey,
      'oauth.clientSecret': secrets.clientSecret,
    }
  return {
    ...diffFields(before && openFields(before), openFields(after)),
    ...diffFields(secretFields(before?.secrets), secretFields(after.secrets) ?? {}, { secret: true }),
  }
}

function openFields(draft: Draft) {
  const { kind, types, channels, own } = draft
  const { timeout, retry } = own
  return {
    ...own,
    hadTransform: undefined,
    kind,
    types: readList(types),
    channels: readList(channels),
    ...disciplinesInUse(draft, own),
    headerNames: own.headerNames?.length ? own.headerNames : undefined,
    timeout: timeout && formatDuration(timeout),
    retry: retry && { ...retry, schedule: retry.schedule?.map(formatDuration) },
  }
}
