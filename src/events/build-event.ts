import type { z } from 'zod'
import type { Context } from '../context.js'
import { HookwellError, invalidInput } from '../errors.js'
import type { NewEvent } from '../store/records.js'
import { JSON_CONTENT_TYPE, wrapInEnvelope } from '../values/envelope.js'
import { newId } from '../values/ids.js'
import type { Owner } from '../values/owner.js'
import { jsonTextOf } from './data.js'
import type { eventInput } from './schemas.js'

type Content = Omit<z.output<typeof eventInput>, 'tenant'>

/** Makes the one buffer that is stored, signed and sent. `path` prefixes field names in errors. */
export function buildEvent(
  { settings, clock }: Context,
  owner: Owner,
  content: Content,
  path = '',
): NewEvent {
  const { type, data, body, contentType } = content
  if ((data === undefined) === (body === undefined)) {
    throw invalidInput(`${path}data`, 'give either data, or body and contentType')
  }
  if ((body === undefined) !== (contentType === undefined)) {
    throw invalidInput(`${path}contentType`, 'goes with body, and only with it')
  }
  if (body !== undefined && content.apiVersion !== undefined) {
    throw invalidInput(`${path}apiVersion`, 'belongs in the envelope, and body has none')
  }

  const payload = body ?? jsonTextOf(data, `${path}data`)
  const bytes = Buffer.byteLength(payload)
  if (bytes > settings.maxPayloadBytes) {
    const field = path + (body === undefined ? 'data' : 'body')
    const problem = `is ${bytes} bytes, over the limit of ${settings.maxPayloadBytes}; send an id to fetch instead`
    throw new HookwellError('too_large', `${field}: ${problem}`, { field })
  }

  const now = clock.now()
  const id = newId('evt', now)
  const { occurredAt = now, apiVersion = settings.apiVersion } = content
  return {
    id,
    owner,
    type,
    key: content.key ?? null,
    subject: content.subject ?? null,
    occurredAt,
    contentType: contentType ?? JSON_CONTENT_TYPE,
    headers: null,
    onlyEndpoint: null,
    ...(body === undefined
      ? wrapInEnvelope({ id, type, occurredAt, apiVersion }, payload)
      : { body: Buffer.from(body), dataOffset: null }),
  }
}
