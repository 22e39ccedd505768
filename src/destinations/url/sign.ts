import type { Context } from '../../context.js'
import type { AttemptResult, Run, Step } from '../../queue/attempts/attempt.js'
import {
  createSigner,
  holdsOneSignature,
  type SignatureScheme,
  type Signer,
} from '../../signatures/signer.js'
import type { RequestAttempt } from './request.js'
import { isRefusal, mayBlameToken } from './send.js'

export interface SigningSecrets {
  secret: string
  /** Newest first. Each still signs until its time. */
  earlier: { secret: string; until: number }[]
}

/** The secrets that sign at this time, newest first. */
export const liveSecrets = ({ secret, earlier }: SigningSecrets, now: number) => [
  secret,
  ...earlier.flatMap((old) => (old.until > now ? old.secret : [])),
]

/**
 * Signs the body as the earlier steps left it. Keys are derived once, and again when an overlap ends.
 *
 * A header that holds one signature cannot show two secrets at once. So during an overlap, a request that is
 * refused goes again with each earlier secret in turn, within the same attempt.
 */
export function signStep(
  { clock }: Context,
  schemes: readonly SignatureScheme[],
  secrets: SigningSecrets,
): Step<RequestAttempt> {
  let signers: Signer[] = []
  let goodUntil = Number.NEGATIVE_INFINITY

  function signAndSend(
    signer: Signer,
    attempt: RequestAttempt,
    next: Run<RequestAttempt>,
    now = clock.now(),
  ) {
    const { id, type, body } = attempt
    Object.assign(attempt.headers, signer({ id, timestamp: Math.floor(now / 1000), body, type }))
    return next(attempt)
  }

  async function sendWithEach(inTurn: Signer[], attempt: RequestAttempt, next: Run<RequestAttempt>) {
    const refusals: AttemptResult[] = []
    for (const signer of inTurn) {
      const result = await signAndSend(signer, attempt, next)
      if (!isRefusal(result)) return result
      refusals.unshift(result)
    }
    // Only the request with the right signature may have got as far as the check of its token.
    return refusals.find(mayBlameToken) ?? (refusals[0] as AttemptResult)
  }

  return (attempt, next) => {
    const now = clock.now()
    if (now >= goodUntil) {
      const live = liveSecrets(secrets, now)
      signers = (schemes.some(holdsOneSignature) ? live : [secrets.secret]).map((first) =>
        createSigner(schemes, [first, ...live.filter((secret) => secret !== first)]),
      )
      goodUntil = Math.min(...secrets.earlier.map(({ until }) => until).filter((until) => until > now))
    }
    return signers.length > 1
      ? sendWithEach(signers, attempt, next)
      : signAndSend(signers[0] as Signer, attempt, next, now)
  }
}
