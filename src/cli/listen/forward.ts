import { HookwellError } from '../../errors.js'
import type { EventSummary } from '../../events/schemas.js'
import type { Source } from '../../sources/schemas.js'
import { type Api, pathOf } from '../api-client.js'
import { type Received, send } from '../http.js'
import { copyOf, type FeedEvent } from './copy.js'

/** From where to where events are copied, and under which secret. */
export interface Route {
  api: Api
  source: Source
  target: URL
  secret: string
}

export async function fetchBody(api: Api, event: EventSummary): Promise<Buffer> {
  const body = await api.bytes(`${pathOf('events', event.id)}/body`)
  // A hotel's login page also answers 200.
  if (body.length === event.size) return body
  throw new HookwellError('unavailable', `${api.url} answered with something other than the event's body`)
}

/** There is no time limit, since the app may be at a breakpoint. */
export function forward(route: Route, event: FeedEvent, body: Buffer): Promise<Received> {
  const { url, ...request } = copyOf(route, event, body)
  return send(url, { method: 'POST', ...request, idleMs: 0 })
}
