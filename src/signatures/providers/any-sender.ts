import { invalidInput } from '../../errors.js'
import { checkSignatureFormat } from '../format.js'
import { hmacLayoutProvider, type Layout, layoutProvider } from '../layout-provider.js'
import type { Provider, ProviderOptions } from '../provider.js'
import { checkTokenFormat, tokenScheme } from '../schemes/token.js'
import { contentReply, type Reply } from '../verdict.js'

export function hmac(options: ProviderOptions): Provider {
  const { signature } = options
  if (signature === undefined) {
    throw invalidInput(
      'signature',
      'is required for the hmac provider, for example { "header": "X-Signature" }',
    )
  }
  checkSignatureFormat(signature, 'signature', 'receive')
  return hmacLayoutProvider(signature, layoutOf(options))
}

export function token(options: ProviderOptions): Provider {
  checkTokenFormat(options.token)
  return layoutProvider(tokenScheme(options.token), layoutOf(options))
}

/** A body's `id` may name an order as easily as an event, so `idField` has no default. */
function layoutOf(options: ProviderOptions): Layout {
  return {
    idField: parsePath(options.idField, 'idField'),
    typeField: parsePath(options.typeField, 'typeField'),
    itemsField: options.itemsField === '' ? '' : parsePath(options.itemsField, 'itemsField'),
    reply: options.reply && parseReply(options.reply),
    probes: options.probes,
    anyCharset: true,
    hashesWholeRequest: true,
  }
}

export function parsePath(path: string | undefined, field: string): string | undefined {
  if (path === undefined) return undefined
  if (typeof path !== 'string' || !/^[^.]+(\.[^.]+)*$/.test(path.trim())) {
    throw invalidInput(field, 'must be a dotted path such as data.id')
  }
  if (/^\$\.|\[\d+\]/.test(path.trim())) {
    throw invalidInput(field, 'must be a dotted path such as items.0.id, without $ or [0]')
  }
  return path.trim()
}

function parseReply({ status, body, contentType }: NonNullable<ProviderOptions['reply']>): Reply {
  if (body && (status === 204 || status === 205))
    throw invalidInput('reply.body', `cannot go with the status ${status}`)
  if (!body && !contentType) return { status }
  return { ...contentReply(contentType ?? 'text/plain; charset=utf-8', body ?? ''), status }
}
