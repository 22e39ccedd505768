import type { z } from 'zod'
import type { Context } from '../context.js'
import { applyChanges, type Draft, finishDraft } from '../endpoints/draft.js'
import { changeEndpoint } from '../endpoints/manage.js'
import { endpointChanges } from '../endpoints/schemas.js'
import { HookwellError, invalidInput } from '../errors.js'
import { newId } from '../values/ids.js'
import { line, parseInput, sourceName } from '../values/input.js'
import { sourceOwner } from '../values/owner.js'
import type { Handler } from './targets/handler.js'

const handlerOptions = endpointChanges
  .pick({ types: true, timeout: true, concurrency: true, retry: true, ordered: true, rateLimit: true })
  .extend({ source: sourceName, name: line(100) })
export type HandlerOptions = z.input<typeof handlerOptions>

type Declared = z.output<typeof handlerOptions> & { handler: Handler }

/** The code is the truth for these, so one that it leaves out returns to its default. */
const UNSET = { types: null, timeout: null, concurrency: null, retry: null, ordered: null, rateLimit: null }

/** The handlers of this process, from `handle()` until they become endpoints at `start()`. */
export class HandlerRegistry {
  readonly #declared: Declared[] = []
  #sealed = false

  constructor(private readonly context: Context) {}

  add(options: HandlerOptions, handler: Handler): void {
    const declared = { ...parseInput(handlerOptions, options), handler }
    if (typeof handler !== 'function') throw invalidInput('handler', 'must be a function')
    if (this.#sealed) {
      throw new HookwellError(
        'conflict',
        'Call handle() before start(), which registers the handlers together',
      )
    }
    if (this.#declared.some(({ source, name }) => source === declared.source && name === declared.name)) {
      throw invalidInput(
        'name',
        `source "${declared.source}" already has a handler called "${declared.name}"`,
      )
    }
    this.#declared.push(declared)
  }

  /** A source's handlers are created in one transaction, so that all of them inherit its earlier events. */
  async register(): Promise<Map<number, Handler>> {
    const handlers = new Map<number, Handler>()
    this.#sealed = true
    try {
      for (const source of new Set(this.#declared.map((declared) => declared.source))) {
        const declared = this.#declared.filter((each) => each.source === source)
        for (const [endpoint, handler] of await this.#registerFor(source, declared))
          handlers.set(endpoint, handler)
      }
    } catch (error) {
      this.#sealed = false
      throw error
    }
    return handlers
  }

  async #registerFor(source: string, declared: Declared[]): Promise<[number, Handler][]> {
    const { context } = this
    const owner = sourceOwner(source)
    const wanted = declared.map(({ source: _, name, handler, ...options }) => {
      const configure = (draft: Draft) => applyChanges(context, draft, { ...UNSET, ...options })
      const draft: Draft = {
        id: newId('ep', context.clock.now()),
        owner,
        types: null,
        ordered: 0,
        own: {},
        secrets: undefined,
      }
      configure(draft)
      return {
        handler,
        configure,
        endpoint: { id: draft.id, kind: 'handler' as const, key: name, ...finishDraft(context, draft) },
      }
    })
    const rows = await context.store.createEndpoints(
      owner,
      wanted.map(({ endpoint }) => endpoint),
    )
    if (!rows) {
      throw new HookwellError(
        'not_found',
        `There is no source "${source}" to handle. Call sources.put() before start().`,
      )
    }

    const registered: [number, Handler][] = []
    for (const { handler, configure, endpoint } of wanted) {
      const row = rows.find(({ key }) => key === endpoint.key)
      if (!row) continue
      if (row.id !== endpoint.id) await changeEndpoint(context, row.id, configure)
      registered.push([row.seq, handler])
    }
    return registered
  }
}
