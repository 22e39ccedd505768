import type { AttemptRecord, Claim } from '../../store/records.js'

export const RESPONSE_LIMIT = 4096

/** A claimed delivery, from its claim until its outcome is recorded. */
export interface Job {
  claim: Claim
  /** By the monotonic clock. */
  claimedAt: number
  /** Set by a target that can be told to stop early. */
  interrupt?: (reason: Error) => void
  /** The handler has called `complete`, so the delivery's row may be locked or gone. */
  completing?: boolean
  /** Set by a target that is waiting for the store to take the outcome. */
  onRecorded?: () => void
}

export interface Tried {
  attempt: AttemptRecord
  retryAfterMs?: number | undefined
  final?: boolean
  /** How many deliveries the attempt carried, if it was a batch. */
  deliveries?: number
}

/** A handler that has killed its process too often is not run again. */
export type TargetResult = Tried | 'not_tried' | 'keeps_crashing'

/** Makes one attempt. It rejects only on a fault of ours, before anything was tried. */
export type Target = (job: Job) => Promise<TargetResult>
