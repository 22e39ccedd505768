// Compiled against the built declarations, and never run.
import { type } from 'arktype'
import * as valibot from 'valibot'
import { z } from 'zod'
import type { Hookwell } from '../../../dist/index.js'

declare const hooks: Hookwell
const handler = { source: 'shop', name: 'orders' }
/** Compiles only if the argument is a number, and not `any`. */
declare function number<Value extends number>(value: Value & (0 extends 1 & Value ? never : unknown)): void

hooks.handle({ ...handler, schema: z.object({ total: z.string().transform(Number) }) }, ({ data }) =>
  number(data.total),
)
hooks.handle({ ...handler, schema: valibot.object({ total: valibot.number() }) }, ({ data }) =>
  number(data.total),
)
hooks.handle({ ...handler, schema: type({ total: 'string.numeric.parse' }) }, ({ data }) =>
  number(data.total),
)
// @ts-expect-error: the schema has no such field
hooks.handle({ ...handler, schema: z.object({ total: z.number() }) }, ({ data }) => data.totl)
// @ts-expect-error: there is no data without a schema
hooks.handle(handler, ({ data }) => data)

hooks.source('shop', { provider: 'shopify', secrets: async (account) => [account.trim()] })
hooks.source('own', { provider: { verify: async ({ body }) => ({ ok: true, key: body.length }) } })
// @ts-expect-error: code cannot be stored
hooks.sources.put('shop', { provider: 'shopify', secrets: async () => [] })
