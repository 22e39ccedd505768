import { HookwellError } from '../../errors.js'
import { type JobKind, type Progress, storeJob } from '../../jobs/job.js'
import { type Done, done } from '../../store/command.js'
import type { Operation } from '../../store/operation.js'
import { deleteEvent, purgeEvents } from './deletion.js'
import { eraseSomeResponses } from './response-copies.js'

/** Deletes an event. Without `force`, a redelivery that comes between two steps overrules it, and the event stays. */
export const erasingEvent: JobKind<'eraseEvent', { event: string; force: boolean }> = {
  name: 'eraseEvent',
  erases: true,
  *step({ event, force }) {
    try {
      return { left: yield* purgeEvents([event], { force }) }
    } catch (error) {
      if (error instanceof HookwellError && error.code === 'unfinished_work') return { left: 'none' }
      throw error
    }
  },
}

/** The command takes the first step itself, so that a refusal reaches its caller. Most events need no other. */
export function* eraseEvent(...args: Parameters<typeof deleteEvent>): Operation<Done<Progress | undefined>> {
  const [, { id }, force] = args
  const { result: left, changes } = yield* deleteEvent(...args)
  if (left === 'none') return done(undefined, ...changes)
  return done({ ...(yield* storeJob(erasingEvent, { event: id, force })), left }, ...changes)
}

/** Erases what receivers answered to an event whose record stays. */
export const erasingResponses: JobKind<'eraseResponses', { event: string }> = {
  name: 'eraseResponses',
  erases: true,
  *step({ event }) {
    return { left: (yield* eraseSomeResponses([event])) ? 'more' : 'none' }
  },
}
