import { HookwellError, messageOf } from '../errors.js'

export interface Outgoing {
  method: 'GET' | 'POST'
  headers: Record<string, string>
  body?: Buffer | string | undefined
  /** How long the other side may stay silent. 0 is no limit. */
  idleMs: number
}

export interface Received {
  status: number
  location: string | undefined
  body: Buffer
}

export const isSuccess = (status: number) => status >= 200 && status < 300

/** Not `fetch`, which refuses ports such as 6000. A redirect is never followed. */
export async function send(url: URL, { idleMs, ...outgoing }: Outgoing): Promise<Received> {
  const { request, errors } = await import('undici')
  try {
    const response = await request(url, { ...outgoing, headersTimeout: idleMs, bodyTimeout: idleMs })
    const body = Buffer.from(await response.body.arrayBuffer())
    return { status: response.statusCode, location: response.headers.location?.toString(), body }
  } catch (cause) {
    if (cause instanceof errors.InvalidArgumentError) throw cause
    throw new HookwellError('unavailable', `Cannot reach ${url.origin}: ${messageOf(cause)}`, { cause })
  }
}
