import type { z } from 'zod'
import type { Context } from '../context.js'
import { invalidInput, notFound } from '../errors.js'
import { generateSecret } from '../signatures/signer.js'
import type { EndpointRow } from '../store/operations/endpoint-rows.js'
import { newId, readId } from '../values/ids.js'
import { parseInput } from '../values/input.js'
import { ownerFrom } from '../values/owner.js'
import { type Page, readCursor, toPage } from '../values/page.js'
import { applyChanges, type Draft, draftOf, finishDraft } from './draft.js'
import {
  type CreatedEndpoint,
  type Endpoint,
  endpointChanges,
  endpointFilter,
  endpointInput,
  rotateInput,
} from './schemas.js'
import { describeEndpoint, findEndpoint } from './stored-endpoint.js'

const MAX_EARLIER_SECRETS = 4

/** Reads, changes and writes an endpoint, again if someone else changed it in between. */
export async function changeEndpoint(
  context: Context,
  id: string,
  change: (draft: Draft) => void,
): Promise<EndpointRow> {
  for (;;) {
    const row = await findEndpoint(context, id)
    const draft = draftOf(context, row)
    const { rateLimit } = draft.own
    change(draft)
    const resetPace = draft.own.rateLimit !== rateLimit
    const saved = await context.store.updateEndpoint(row, finishDraft(context, draft), { resetPace })
    if (!saved) continue
    context.signals.emit('changed', saved.seq)
    return saved
  }
}

export function createEndpointManagement(context: Context) {
  const { store, settings, clock } = context
  const describe = (row: EndpointRow) => describeEndpoint(row, settings)

  return {
    /**
     * The result holds the signing secret, which no other call shows.
     *
     * @example
     * const { id, secret } = await hooks.endpoints.create({ tenant: 'acme', url, types: ['order.*'] })
     */
    async create(input: z.input<typeof endpointInput>): Promise<CreatedEndpoint> {
      const {
        tenant,
        source,
        key = null,
        secret = generateSecret(),
        ...changes
      } = parseInput(endpointInput, input)
      const owner = ownerFrom({ tenant, source })
      if (!owner) throw invalidInput('tenant', 'is required, unless source is given')
      const id = newId('ep', clock.now())
      const draft: Draft = { id, owner, types: null, ordered: 0, own: {}, secrets: { secret, earlier: [] } }
      applyChanges(context, draft, changes)
      const [row] =
        (await store.createEndpoints(owner, [{ id, kind: 'url', key, ...finishDraft(context, draft) }])) ?? []
      if (!row) throw notFound('source', source ?? '')
      if (row.founding) context.signals.emit('work', [row.seq])
      return row.id === id ? { ...describe(row), secret } : describe(row)
    },

    async list(filter: z.input<typeof endpointFilter> = {}): Promise<Page<Endpoint>> {
      const { limit, cursor, status, failing, ...given } = parseInput(endpointFilter, filter)
      const after = readCursor(cursor, (text) => readId('ep', text))
      const rows = await store.listEndpoints({
        owner: ownerFrom(given),
        status,
        failing,
        cursor: after,
        limit: limit + 1,
      })
      return toPage(rows.map(describe), limit, (endpoint) => endpoint.id)
    },

    async get(id: string): Promise<Endpoint> {
      return describe(await findEndpoint(context, id))
    },

    /** Changes the fields that are given. Null returns one to its default. */
    async update(id: string, input: z.input<typeof endpointChanges>): Promise<Endpoint> {
      const changes = parseInput(endpointChanges, input)
      return describe(await changeEndpoint(context, id, (draft) => applyChanges(context, draft, changes)))
    },

    /** The old secret goes on signing beside the new one, for a day by default. */
    async rotateSecret(id: string, input: z.input<typeof rotateInput> = {}): Promise<{ secret: string }> {
      const { secret = generateSecret(), overlap = settings.rotationOverlap } = parseInput(rotateInput, input)
      const now = clock.now()
      await changeEndpoint(context, id, ({ secrets }) => {
        if (!secrets) throw invalidInput('id', 'is a handler, which has no secret')
        // A second rotation keeps the first secret too, as the receiver may never have seen the one between.
        secrets.earlier = [{ secret: secrets.secret, until: now + overlap }, ...secrets.earlier]
          .map((earlier) => ({ ...earlier, until: Math.min(earlier.until, now + overlap) }))
          .filter((earlier) => earlier.until > now && earlier.secret !== secret)
          .slice(0, MAX_EARLIER_SECRETS)
        secrets.secret = secret
      })
      return { secret }
    },
  }
}
