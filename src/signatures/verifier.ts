import { judge, setUp, type VerifierConfig } from './judge.js'
import { mebibyte } from './provider.js'
import { headerOf, type InboundRequest, Incoming } from './request.js'
import type { Verdict } from './verdict.js'

export type { RejectionCode, Reply } from './verdict.js'
export type { InboundRequest, Verdict, VerifierConfig }

export interface Verifier {
  maxBytes: number
  allowedMethods: readonly string[]
  check(request: InboundRequest, nowMs: number): Verdict
  /** The provider's descriptive headers, without `content-type`. Never a signature or a credential. */
  keptHeaders(headers: InboundRequest['headers']): Record<string, string>
}

/** Make one for each source and keep it: it holds the derived keys, and Mailgun's recent tokens. */
export function createVerifier(config: VerifierConfig): Verifier {
  const setup = setUp(config)
  const { provider } = setup
  return {
    maxBytes: provider.maxBytes ?? mebibyte,
    allowedMethods: provider.methods ?? ['POST'],

    check(request, nowMs) {
      const incoming = new Incoming(request)
      if (request.method === 'POST')
        return provider.unsignedHandshake?.(incoming) ?? judge(setup, incoming, nowMs)
      const handshake = provider.methods?.includes(request.method) && provider.unsignedHandshake?.(incoming)
      return handshake || { kind: 'method_not_allowed' }
    },

    keptHeaders(headers) {
      const kept: Record<string, string> = {}
      for (const name of provider.keptHeaders ?? []) {
        const value = headerOf(headers, name)
        if (value !== undefined) kept[name] = value
      }
      return kept
    },
  }
}
