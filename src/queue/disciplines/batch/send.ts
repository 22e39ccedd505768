import type { Context } from '../../../context.js'
import type { RequestAttempt } from '../../../destinations/url/request.js'
import type { AttemptResult, Step } from '../../attempts/attempt.js'
import { contentOf } from '../../attempts/event-content.js'
import type { Accepts } from '../../attempts/filter.js'
import { leadsBatch } from '../../attempts/filter.js'

/**
 * Makes the body a JSON array of the batch's members, without those that the filter rejects. Every URL
 * endpoint has this step, because a batch that was formed keeps its members if `batch` is then turned off.
 */
export function batchStep(
  { store }: Context,
  { envelope, accepts, transforms }: { envelope: boolean; accepts: Accepts | undefined; transforms: boolean },
): Step<RequestAttempt> {
  const sendBatch: Step<RequestAttempt> = async (attempt, next) => {
    // A transformation is written for one event, and may be there to keep some of it from being sent.
    if (transforms) return { kind: 'not_tried', unbatch: true }
    const members = await store.batchMembers(attempt.id)
    if (members.length === 0) return { kind: 'not_tried' }
    const sent = new Set(accepts ? members.filter(accepts) : members)
    if (sent.size === 0) return { kind: 'filtered' }
    const rejected = members.flatMap((member) => (sent.has(member) ? [] : member.eventId))
    const batch = { sent: sent.size, rejected }
    attempt.type = undefined
    attempt.body = jsonArray([...sent].map((member) => contentOf(member, envelope)))
    // Not awaited, so that the members' bodies can be freed while the request is under way.
    return next(attempt).then(withBatch(batch))
  }
  return (attempt, next) => (leadsBatch(attempt) ? sendBatch(attempt, next) : next(attempt))
}

const withBatch = (batch: AttemptResult['batch']) => (result: AttemptResult) => ({ ...result, batch })

function jsonArray(items: Uint8Array[]): Buffer {
  return Buffer.concat([
    ...items.flatMap((item, index) => [Buffer.from(index === 0 ? '[' : ','), item]),
    Buffer.from(']'),
  ])
}
