import type { IncomingMessage, ServerResponse } from 'node:http'
import querystring from 'node:querystring'
import type { Reply } from '../signatures/verifier.js'
import { problem } from '../values/problem.js'
import type { BodyBudget, BodyFault } from './body-budget.js'
import type { Receive } from './receive.js'

/** A `node:http` request listener that is also Express middleware. */
export type Listener = (request: IncomingMessage, response: ServerResponse, next?: () => void) => void

/** What Express adds to a request. */
type FrameworkRequest = IncomingMessage & { originalUrl?: string; body?: unknown }

/** At the end of the path, so that it matches under any mount point. */
const INBOUND_PATH = /^[^?]*\/in\/([^/?]+)\/?(?:\?|$)/
const LINGER_MS = 2000

export const targetOf = (request: FrameworkRequest) => request.originalUrl ?? request.url ?? '/'

export const originOf = (request: IncomingMessage) =>
  `${'encrypted' in request.socket ? 'https' : 'http'}://${request.headers.host}`

export function createListener(receive: Receive, budget: BodyBudget): Listener {
  return (request, response, next) => {
    const target = targetOf(request)
    const source = INBOUND_PATH.exec(target)?.[1]
    if (source === undefined) {
      return next
        ? next()
        : send(request, response, problem(404, 'not_found', 'Webhooks are received at /in/<source>.'))
    }
    void receive(querystring.unescape(source), {
      method: request.method ?? '',
      headers: request.headers,
      target,
      peer: () => request.socket.remoteAddress,
      origin: () => originOf(request),
      read: (maxBytes) => readNodeBody(request, maxBytes, budget),
    }).then((reply) => send(request, response, reply))
  }
}

export function readNodeBody(
  request: FrameworkRequest,
  maxBytes: number,
  budget: BodyBudget,
): Promise<Buffer | BodyFault> {
  return new Promise((resolve) => {
    if (request.readableDidRead || request.readableEnded) {
      // express.raw() keeps the bytes. Any other parser has lost them.
      if (!Buffer.isBuffer(request.body)) return resolve('consumed')
      return resolve(request.body.length > maxBytes ? 'too_large' : request.body)
    }
    if (request.destroyed) return resolve('aborted')
    const body = budget.collect(maxBytes, resolve)
    request.on('data', body.add)
    request.on('end', () => resolve(body.end() ?? 'aborted'))
    request.on('close', () => body.fail('aborted'))
  })
}

function send(
  request: IncomingMessage,
  response: ServerResponse,
  { status, headers, body = '' }: Reply,
): void {
  if (response.headersSent) return
  response.writeHead(
    status,
    status === 204 ? headers : { ...headers, 'content-length': Buffer.byteLength(body) },
  )
  response.end(body)
  if (!request.complete) dropSoon(request)
}

/** Closing at once would reset the connection before a client that is still sending had read our answer. */
function dropSoon(request: IncomingMessage): void {
  const timer = setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref()
  request.once('close', () => clearTimeout(timer)).resume()
}
