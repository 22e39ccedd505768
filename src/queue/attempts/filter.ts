import { compileFilter, type Filter } from '../../routing/filter.js'
import type { EventContent } from '../../store/records.js'
import { carriesOthers } from '../disciplines/index.js'
import type { Attempt, Step } from './attempt.js'
import { FilterView } from './event-content.js'

export type Accepts = (event: EventContent) => boolean

/** A test event passes every filter, as it passes `types`, since someone asked for it to be sent. */
export function acceptsFor(filter: Filter): Accepts {
  const matches = compileFilter(filter, { isStored: true })
  return (event) => event.testEndpoint !== null || matches(new FilterView(event))
}

/** Ends the attempt as `filtered` unless the event matches. An attempt that carries others filters each itself. */
export function filterStep<Kind extends Attempt>(accepts: Accepts): Step<Kind> {
  return (attempt, next) =>
    carriesOthers(attempt.claim) || accepts(attempt.claim)
      ? next(attempt)
      : Promise.resolve({ kind: 'filtered' })
}
