import { headerName, type SignatureFormat } from './format.js'
import { sha256 } from './mac.js'
import type { Provider, Scheme } from './provider.js'
import { type Incoming, pick, splitPath } from './request.js'
import { formattedScheme } from './schemes/formatted.js'
import { batch, empty200, type Identity, label, type Reply } from './verdict.js'

/** Where a provider's events say what they are, and how it wants them answered. Fields are dotted paths. */
export interface Layout extends Partial<Provider> {
  /** Outranks an id that came with the signature. */
  idField?: string
  /** The id that comes with the signature is no key: a retry changes it, or two events can share it. */
  weakId?: boolean
  /** With neither this nor `typeHeader`, the type is a JSON body's `type`. */
  typeField?: string
  typeHeader?: string
  actionField?: string
  /** A field that a retry changes. An event without an id is hashed without it. */
  retryField?: string
  reply?: Reply
  /** Answers GET and HEAD with an empty 200. */
  probes?: boolean
}

/** A provider made of data. The `hmac` and `token` providers are this, with the user's own layout. */
export function layoutProvider(scheme: Scheme, layout: Layout): Provider {
  const { idField, weakId, typeField, typeHeader, actionField, retryField, reply, probes, ...overrides } =
    layout
  const [idPath, typePath, actionPath, retryPath, itemsPath] = [
    idField,
    typeField,
    actionField,
    retryField,
    layout.itemsField,
  ].map((field) => (field === undefined ? undefined : splitPath(field)))

  function identify(request: Incoming, item: readonly string[], id: string | undefined): Identity {
    const read = (path: string[] | undefined) => path && request.field([...item, ...path])
    // An item without a type of its own takes the request's.
    const type =
      typePath || typeHeader
        ? (read(typePath) ??
          (typeHeader && request.header(typeHeader)) ??
          (typePath && request.field(typePath)))
        : label(request.json(...item, 'type') ?? request.json('type'))
    // In a body stored whole for lack of items, the items' id field may name anything, such as an account.
    const ownId = itemsPath?.length && item.length === 0 ? undefined : read(idPath)
    const key = ownId ?? id
    const hash = key === undefined && retryPath ? hashWithout(request, retryPath, type) : undefined
    return { key: key ?? hash, ...(hash && { isHash: true }), type, action: read(actionPath) }
  }

  return {
    ...scheme,
    typeInBody: !typeHeader && !itemsPath?.length,
    ...(probes && {
      methods: ['GET', 'HEAD', 'POST'],
      unsignedHandshake: ({ method }) =>
        method === 'POST' ? undefined : { kind: 'handshake', reply: empty200 },
    }),

    describe(request, proof) {
      const id = weakId ? undefined : proof.id
      const items = itemsPath && request.json(...itemsPath)
      if (!itemsPath || !Array.isArray(items) || items.length === 0) {
        return { kind: 'event', ...identify(request, [], id), reply }
      }
      // An id that came with the signature names the whole request, so each item adds its position.
      return batch(
        items,
        (_, index) => identify(request, [...itemsPath, String(index)], id && `${id}#${index}`),
        {
          path: itemsPath,
          reply,
        },
      )
    },
    ...overrides,
  }
}

/** A provider that signs with an HMAC in one header. Its id and type headers are kept with the event. */
export function hmacLayoutProvider(format: SignatureFormat, layout: Layout): Provider {
  const [idHeader, typeHeader] = [format.idHeader, format.typeHeader].map((name) => name && headerName(name))
  const keptHeaders = [idHeader, typeHeader, ...(layout.keptHeaders ?? [])].filter(
    (name) => name !== undefined,
  )
  return layoutProvider(formattedScheme(format, { several: true }), { typeHeader, ...layout, keptHeaders })
}

/** Undefined if the body has no such field, or nests too deeply to write out: its bytes then decide. */
function hashWithout(
  request: Incoming,
  path: readonly string[],
  type: string | undefined,
): string | undefined {
  if (request.json(...path) === undefined) return undefined
  const json = request.exactJson()
  const parent = pick(json, ...path.slice(0, -1))
  function omit(this: unknown, name: string, value: unknown): unknown {
    return this === parent && name === path.at(-1) ? undefined : value
  }
  try {
    return `sha256:${sha256(JSON.stringify([type, json], omit))}`
  } catch {
    return undefined
  }
}
