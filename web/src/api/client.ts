import { type Params, withParams } from '../app/address.js'
import { credential } from '../session/credential.js'

/** This script is served from `assets/`, under whatever path the server is mounted at. */
const ROOT = import.meta.url.replace(/\/assets\/[^/]*$/, '')
const DEADLINE_MS = 30_000

export const serverUrl = (path: string) => ROOT + path

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    message: string,
    readonly field?: string,
  ) {
    super(message)
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status)

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const key = credential.current()
  // A header cannot carry other characters, and fetch would report them as a network fault.
  if (/[^ -ÿ]/.test(key)) throw new ApiError(401, 'This key is not valid')
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' }
  const response = await fetch(serverUrl(path), { ...init, headers }).catch(() => {
    throw new ApiError(0, 'The server did not answer. Check your connection, and that it is running.')
  })
  if (response.ok) return response
  // A proxy's error page is not a problem document.
  const problem = await response.json().catch(() => ({}))
  throw new ApiError(
    response.status,
    problem.detail ?? `The server answered ${response.status}.`,
    problem.field,
  )
}

export async function read<Result>(path: string, params: Params = {}): Promise<Result> {
  return (await request(withParams(path, params), { signal: AbortSignal.timeout(DEADLINE_MS) })).json()
}

export async function send<Result>(
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  path: string,
  body: object = {},
): Promise<Result> {
  const response = await request(path, { method, body: JSON.stringify(body) })
  return response.status === 204 ? (undefined as Result) : response.json()
}
