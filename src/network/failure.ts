import { messageOf } from '../errors.js'

export type NetworkError =
  | 'timeout'
  | 'connection_refused'
  | 'connection_reset'
  | 'dns'
  | 'tls'
  | 'network'
  | 'blocked_address'
  | 'interrupted'

/** Why there is no status code. Tenants read `detail`, so it never says what a name resolved to. */
export interface Failure {
  error: NetworkError
  detail: string
}

export const CLOSED_EARLY = 'The connection was closed before an answer came'

/** Carries a failure through a rejected promise. It never leaves this folder. */
export class FailureError extends Error {
  readonly failure: Failure

  constructor(error: NetworkError, detail: string) {
    super(detail)
    this.failure = { error, detail }
  }
}

export function codeOf(thrown: unknown): string {
  return String((thrown as NodeJS.ErrnoException | undefined)?.code ?? '')
}

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof FailureError) return thrown.failure
  const code = codeOf(thrown)
  switch (code) {
    case 'ECONNREFUSED':
      return { error: 'connection_refused', detail: 'The connection was refused' }
    case 'ECONNRESET':
    case 'ECONNABORTED':
    case 'EPIPE':
    case 'UND_ERR_SOCKET':
      return { error: 'connection_reset', detail: CLOSED_EARLY }
    case 'ETIMEDOUT':
      return { error: 'timeout', detail: 'The connection timed out' }
    case 'EHOSTUNREACH':
    case 'ENETUNREACH':
      return { error: 'network', detail: 'There is no route to the host' }
  }
  if (code.startsWith('ERR_SSL_')) return tlsFailure(thrown).failure
  // A system error's message holds the address.
  const cause = thrown instanceof Error && 'syscall' in thrown ? code : printable(messageOf(thrown))
  return { error: 'network', detail: `The request failed: ${cause}` }
}

export function tlsFailure(thrown: unknown): FailureError {
  // OpenSSL's `reason` is its message without the file names and error numbers.
  const { reason } = thrown as { reason?: string }
  return new FailureError('tls', `TLS failed: ${printable(reason ?? messageOf(thrown))}`)
}

export function dnsFailure(name: string, thrown: unknown): FailureError {
  const code = codeOf(thrown)
  if (code === 'ENOTFOUND' || code === 'ENODATA')
    return new FailureError('dns', `${name} has no address in DNS`)
  return new FailureError('dns', `The DNS lookup of ${name} failed: ${code || printable(messageOf(thrown))}`)
}

/** Messages can quote the other side, such as the names in its certificate. */
function printable(text: string): string {
  return text.slice(0, 300).replace(/\p{Cc}/gu, ' ')
}
