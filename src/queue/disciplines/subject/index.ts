import { z } from 'zod'
import { invalidInput } from '../../../errors.js'
import { orderKeyOf } from '../../../store/fan-out-rules.js'
import { QueueState } from '../../../store/queue-state.js'
import type { ClaimRequest } from '../../../store/records.js'
import { SECOND } from '../../../values/duration.js'
import { choice } from '../../../values/input.js'
import { isSource } from '../../../values/owner.js'
import type { Lane } from '../../loop/lane.js'
import type { Discipline, Draft, Preparation } from '../discipline.js'
import type { DisciplineColumns } from '../sql.js'
import type { SubjectCursor } from './sql.js'

// With `orderBy: 'subject'`, each subject has a line of its own. Only the first delivery of each is `ready`, and
// the rest are `blocked`, so a claim needs no flag and never reads past a stuck subject's backlog.
//
// Publishers take no lock and cannot tell which is first, so they insert a row as `unsorted`, with its subject
// as its `order_key`. The end of a delivery makes its subject's next one `unsorted` too. The hot paths in
// `src/store` do both. Before a claim, `sortBySubject` makes each unsorted row ready or blocked.
//
// Turned on over a backlog, `keyBySubject` gives the rows their keys. Turned off, `stopOrdering` frees them.
// `../reordering.ts` runs both in steps, and nothing is claimed meanwhile.

export const subjectSetting = {
  input: { orderBy: choice(['subject']).nullish().describe('Events of one subject go one at a time.') },
  view: { orderBy: z.enum(['subject']).nullable() },
  apply(draft: Draft, { orderBy }: { orderBy?: 'subject' | null }) {
    if (orderBy !== undefined) draft.orderBySubject = orderBy ? 1 : 0
  },
  check({ own, ordered, orderBySubject }: Draft<{ batch?: unknown }>) {
    if (orderBySubject && (ordered || own.batch))
      throw invalidInput('orderBy', `cannot be combined with ${ordered ? 'ordered' : 'batch'}`)
  },
  describe: (columns: DisciplineColumns, _own: object) => ({
    orderBy: columns.orderBySubject ? ('subject' as const) : null,
  }),
}

/** Each sort is a transaction that the round's claim waits for, so any further endpoints wait for a later round. */
const SORTS_PER_ROUND = 4

/** The lanes to sort before their next claims, each with the subjects whose first delivery may have ended. */
const toSort = new WeakMap<Lane, Set<string>>()
/** The claim that each version of an endpoint was last sorted for. One that has just been read has none. */
const sortedFor = new WeakMap<object, ClaimRequest>()

function askToSort(lane: Lane): Set<string> {
  const subjects = toSort.get(lane) ?? new Set()
  toSort.set(lane, subjects)
  return subjects
}

const prepare: Preparation = {
  isNeeded: (lane) =>
    toSort.has(lane) || (lane.sender?.row.orderBySubject === 1 && !sortedFor.has(lane.sender)),

  async beforeClaim(requests, loop) {
    const later = requests.slice(SORTS_PER_ROUND)
    loop.hint(later.map(({ endpoint }) => endpoint))
    for (const request of requests.slice(0, SORTS_PER_ROUND)) {
      const lane = loop.lane(request.endpoint)
      const subjects = [...(toSort.get(lane) ?? [])]
      toSort.delete(lane)
      if (lane.sender) sortedFor.set(lane.sender, request)
      if (await loop.context.store.sortBySubject(lane.endpoint, subjects)) loop.hint([lane.endpoint])
    }
    return later
  },

  // Without `orderBy` too, since a delivery that was queued or scheduled while it was set is still unsorted.
  beforePull: ({ store }, { seq }) => store.sortBySubject(seq, []),

  afterShortClaim(lane, request, outcomes) {
    if (!lane.sender?.row.orderBySubject) return false
    askToSort(lane)
    // A subject's next delivery cannot be claimed until it is sorted, so that must not wait for the poll.
    const wasSorted = sortedFor.get(lane.sender) === request
    return !wasSorted || outcomes.some(({ endpoint }) => endpoint === lane.endpoint)
  },

  afterAttempt(lane, claim, { completedItself }) {
    // The handler's transaction took no lock, so a sort that ran beside it may have blocked the subject's next delivery.
    const key = completedItself && lane.sender?.row.orderBySubject ? orderKeyOf(claim) : null
    if (key !== null) askToSort(lane).add(key)
  },

  afterSurvey({ unsorted }, loop) {
    for (const endpoint of unsorted) askToSort(loop.lane(endpoint))
  },
}

export const subject: Discipline = {
  name: 'subject',
  prepare,
  waitingFor: { state: ({ state }) => (state === QueueState.blocked ? 'subject' : undefined) },
  // A tenant that fails an event holds its subject back itself. A source's endpoints are the operator's own.
  graceMs: ({ state }, { row }) =>
    state === QueueState.blocked && !isSource(row.owner) ? Number.POSITIVE_INFINITY : 0,
  chore: {
    name: 'subjects',
    everyMs: () => 20 * SECOND,
    async *steps({ store }) {
      let after: SubjectCursor | undefined = { endpoint: 0, orderKey: '' }
      for (; after; yield) after = await store.repairSubjects(after)
    },
  },
}
