import type { HttpBindings } from '@hono/node-server'
import type { Hono, Context as Request } from 'hono'
import type { Context } from '../context.js'
import { HookwellError, invalidInput } from '../errors.js'
import type { Hookwell } from '../hookwell.js'
import { BodyBudget } from '../sources/body-budget.js'
import { readFetchBody } from '../sources/fetch-receiver.js'
import { originOf, readNodeBody } from '../sources/node-listener.js'
import { publicOrigin } from '../sources/proxy.js'
import { type Authenticate, requirePermission } from './auth.js'
import { parseJsonBody } from './json-body.js'
import { problemResponse } from './problems.js'
import type { Call, Route } from './route.js'

/** The bindings are there when a Node server called, and absent when a Fetch route did. */
export type AppEnv = { Bindings: Partial<HttpBindings> }

export interface ApiParts {
  hooks: Hookwell
  context: Context
  authenticate: Authenticate
  basePath: string
}

export function mountRoutes(app: Hono<AppEnv>, routes: readonly Route[], parts: ApiParts): void {
  const { hooks, context, authenticate } = parts
  const budget = new BodyBudget()
  // JSON can spell each byte of a text payload in six.
  const usualLimit = Math.max(2 * 1024 * 1024, 7 * context.settings.maxPayloadBytes)

  for (const route of routes) {
    const maxBytes = Math.max(route.maxBodyBytes ?? 0, usualLimit)
    app.on(route.method, route.path, async (request) => {
      // Nothing is read from a caller who has not shown a key.
      const caller = await authenticate(request.req.header('authorization'))
      requirePermission(caller, route.needs, route.portal !== undefined)
      const encoding = request.req.header('content-encoding')
      if (encoding && encoding.toLowerCase() !== 'identity') {
        return problemResponse(415, 'unsupported_encoding', 'Compressed bodies are not accepted.')
      }
      const body =
        route.method === 'GET'
          ? {}
          : parseJsonBody(await readBody(request, maxBytes, budget), route.exactJson)
      const call: Call = {
        hooks,
        context,
        caller,
        id: Object.values<string>(request.req.param())[0] ?? '',
        query: queryOf(request),
        body,
        header: (name) => request.req.header(name),
        baseUrl: () => baseUrlOf(request, parts),
      }
      if (!route.query) refuseFields(call.query, 'in the query')
      if (!route.body) refuseFields(call.body, 'in the body')
      if (caller.role === 'portal') await route.portal?.(call, caller.tenant)
      return route.handle(call)
    })
  }

  for (const path of new Set(routes.map((route) => route.path))) {
    const allow = routes.flatMap((route) => (route.path === path ? route.method : [])).join(', ')
    app.all(path, () =>
      problemResponse(405, 'method_not_allowed', `This path takes ${allow}.`, { headers: { allow } }),
    )
  }
}

function refuseFields(fields: object, where: string): void {
  const [field] = Object.keys(fields)
  if (field !== undefined) throw invalidInput(field.slice(0, 100), `is not a known field ${where}`)
}

function queryOf(request: Request<AppEnv>): Record<string, unknown> {
  const entries = Object.entries(request.req.queries())
  const repeated = entries.find(([, values]) => values.length > 1)
  if (repeated) throw invalidInput(repeated[0].slice(0, 100), 'is given more than once')
  return Object.fromEntries(entries.map(([name, [value]]) => [name, value]))
}

async function readBody(request: Request<AppEnv>, maxBytes: number, budget: BodyBudget): Promise<Buffer> {
  const incoming = request.env?.incoming
  const read = () =>
    incoming ? readNodeBody(incoming, maxBytes, budget) : readFetchBody(request.req.raw, maxBytes, budget)
  const body = Number(request.req.header('content-length')) > maxBytes ? 'too_large' : await read()
  if (typeof body !== 'string') return body
  if (body === 'too_large')
    throw new HookwellError('too_large', `The request is over the limit of ${maxBytes} bytes`)
  if (body === 'busy')
    throw new HookwellError('unavailable', 'Too many large requests are being read at once')
  if (body !== 'consumed') throw invalidInput('body', 'did not arrive whole within 30 s')
  throw new HookwellError(
    'body_consumed',
    'The body was read before Hookwell got it. Mount Hookwell before any body parser.',
  )
}

function baseUrlOf(request: Request<AppEnv>, { context: { settings }, basePath }: ApiParts): string {
  const incoming = request.env?.incoming
  const origin = publicOrigin(settings, {
    headers: request.req.header(),
    peer: () => incoming?.socket.remoteAddress,
    origin: () => (incoming ? originOf(incoming) : new URL(request.req.url).origin),
  })
  return settings.publicUrl && settings.publicUrl !== origin ? settings.publicUrl : origin + basePath
}
