import type { z } from 'zod'
import type { Context } from '../context.js'
import type { Hookwell } from '../hookwell.js'
import type { Caller, Permission } from './auth.js'

/** `Query` and `Body` are not validated yet: the library twin does that, with the route's own schemas. */
export interface Call<Query = Record<string, unknown>, Body = Record<string, unknown>> {
  hooks: Hookwell
  context: Context
  caller: Caller
  /** The path's one parameter. */
  id: string
  query: Query
  body: Body
  header(name: string): string | undefined
  /** Where this server's routes are, as its callers see it. */
  baseUrl(): string
}

/** Confines a portal token's call to its tenant, by narrowing it or by throwing. */
export type PortalGuard = (call: Call, tenant: string) => unknown

export interface Route<Query = Record<string, unknown>, Body = Record<string, unknown>> {
  /** The name of the library twin, such as `events.list`. */
  name: string
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  path: string
  summary: string
  needs: Permission
  /** Without one, the route is closed to portal tokens. */
  portal?: PortalGuard
  query?: z.ZodType<unknown, Query>
  body?: z.ZodType<unknown, Body>
  /** Where in the body a value keeps its exact JSON text. `*` stands for any index. */
  exactJson?: string[]
  maxBodyBytes?: number
  /** What each successful status means. */
  statuses: Record<string, string>
  response?: z.ZodType | 'bytes'
  handle(call: Call<Query, Body>): Promise<Response>
}

export const route = <Query, Body>(definition: Route<Query, Body>) => definition as unknown as Route

export const jsonText = (text: string, status = 200) =>
  new Response(text, { status, headers: { 'content-type': 'application/json', 'cache-control': 'no-store' } })

export const json = (value: unknown, status = 200) => jsonText(JSON.stringify(value), status)

export async function noContent(work: Promise<void>): Promise<Response> {
  await work
  return new Response(null, { status: 204 })
}
