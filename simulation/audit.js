import { HOLD_FOR, hasType, passesFilter, shareSubject } from './model.js'
import { ensure } from './violation.js'

// Holds what Hookwell's lists and tables say against the model. The customers check the rest as it arrives.

export async function listAll(list, filter = {}) {
  const items = []
  let cursor
  do {
    const page = await list({ ...filter, cursor, limit: 250 })
    items.push(...page.data)
    cursor = page.next ?? undefined
  } while (cursor)
  return items
}

export const isUnfinished = ({ status }) => status === 'pending' || status === 'held'

const isAborted = (answer, control) => answer !== 200 && control === 'abort-message'

/** For each way that a delivery can end, whether what happened to it gives cause. */
const CAUSES = {
  succeeded: (debt) => debt.received || debt.acknowledged,
  filtered: ({ event, endpoint }) =>
    endpoint.filters.some((filter) =>
      endpoint.apiVersions.some((version) => !passesFilter(filter, event, version)),
    ),
  superseded: ({ event, endpoint }) =>
    endpoint.wasDebounced &&
    [...endpoint.debts.keys()].some((other) => other !== event && shareSubject(other, event)),
  rejected: ({ tries }) =>
    tries.some(({ answer, control }) => answer === 400 || answer === 410 || isAborted(answer, control)),
  exhausted({ tries, endpoint }) {
    // A pull is offered again at once the first time, and a batch that is too large is not the event's fault.
    // A handler answers 429 with retryAfter, which spends no retry.
    const free = [200, 413, 'interrupted', endpoint.kind === 'handler' && 429]
    const spent = tries.filter(({ answer }) => !free.includes(answer))
    const length = (schedule) => schedule.slice(endpoint.kind === 'pull' ? 1 : 0).reduce((a, b) => a + b, 0)
    return endpoint.schedules.some(
      (schedule) =>
        spent.length > schedule.length &&
        (endpoint.wasHastened || spent.at(-1).at - spent[0].at >= length(schedule)),
    )
  },
  held_expired: ({ event }, model) => model.clock.now() - (event.deliverAt ?? event.at) >= HOLD_FOR,
  skipped: ({ endpoint }) => endpoint.hasSkipped,
  erased: ({ event }) => event.bodyErased,
  endpoint_deleted: ({ endpoint }) => endpoint.deleted,
  unhandled: ({ event, endpoint }, model) =>
    model.versionsOf(endpoint).some(({ handler }) => !hasType(handler.types, event.type)),
}

/** Only a later event of the same subject, which the endpoint takes, may stand for another. */
function auditReplacement(model, { event, endpoint }, { supersededBy }, listed) {
  const by = model.events.find(({ id }) => id === supersededBy)
  const isLater =
    by &&
    shareSubject(by, event) &&
    (by.place > event.place || by.deliverAt || endpoint.debts.get(event).movedBack)
  ensure(isLater, 'Not lost', `${event.data.mark} was superseded by ${by?.data.mark}`)
  const { status, failedReason } = listed.get(`${supersededBy} ${endpoint.id}`) ?? {}
  const isTaken = (status !== 'filtered' && failedReason !== 'unhandled') || endpoint.debts.get(by).movedBack
  // It would have come back, had someone not erased it meanwhile. Payload retention has to wait for that.
  const wasErasedByHand = event.bodyErased && !event.bodyExpired
  ensure(
    isTaken || endpoint.deleted || wasErasedByHand,
    'Not lost',
    `${event.data.mark} was superseded by an event that was not taken`,
  )
}

/** A body that nobody erased has outlived its payload retention, and every delivery has had its time with it. */
function auditExpiry(model, event, { bodyErasedAt }, deliveries) {
  const { mark } = event.data
  const retention = model.bodyKeptFor(event)
  ensure(retention !== undefined, 'Not lost', `the body of ${mark} was erased without cause`)
  for (const { eventId, finishedAt, failedReason, dismissedAt, endpointDeleted } of deliveries) {
    if (eventId !== event.id) continue
    const isDeadLetter = failedReason && !dismissedAt && !endpointDeleted
    const keptMs = Math.max(retention, isDeadLetter ? HOLD_FOR : 0)
    ensure(
      Date.parse(finishedAt) + keptMs <= Date.parse(bodyErasedAt),
      'Not lost',
      `the body of ${mark} went too soon`,
    )
  }
  event.bodyExpired = true
  model.eraseBody(event)
}

/** Every acknowledged event is there with the deliveries that it is owed, and none has ended without cause. */
export async function auditLog({ model, console: { hooks } }) {
  const stored = new Map((await listAll(hooks.events.list)).map((event) => [event.id, event]))
  const deliveries = await listAll(hooks.deliveries.list)
  const listed = new Map(deliveries.map((each) => [`${each.eventId} ${each.endpointId}`, each]))
  for (const event of model.liveEvents) {
    const { mark } = event.data
    const isGone = !stored.has(event.id)
    ensure(!isGone || event.mayHaveExpired, 'Not lost', `${mark} has gone before its time`)
    event.deleted = isGone
    if (stored.get(event.id)?.bodyErasedAt && !event.bodyErased)
      auditExpiry(model, event, stored.get(event.id), deliveries)
    for (const endpoint of model.endpoints) {
      const [debt, delivery] = [endpoint.debts.get(event), listed.get(`${event.id} ${endpoint.id}`)]
      const which = `${mark} for ${endpoint.key}`
      ensure(debt || !delivery, 'Confined', `there is a delivery of ${which}, which it is not owed`)
      if (!debt || (debt.optional && !delivery)) continue
      if (isGone) {
        const hasCause = Object.values(CAUSES).some((cause) => cause(debt, model))
        ensure(hasCause, 'Not lost', `retention took ${which}, which had not ended`)
        continue
      }
      ensure(delivery || endpoint.deleted, 'Not lost', `there is no delivery of ${which}`)
      if (!delivery || isUnfinished(delivery)) continue
      if (delivery.status === 'superseded') auditReplacement(model, debt, delivery, listed)
      const ending = delivery.failedReason ?? delivery.status
      const answers = JSON.stringify(debt.tries.map(({ answer }) => answer))
      ensure(
        CAUSES[ending](debt, model),
        'Not lost',
        `${which} ended as ${ending} after the answers ${answers}`,
      )
    }
  }
  return deliveries
}

/** `tenant` is the name of one that has just been erased. Only the audit log's one entry may still have it. */
export async function auditErasure({ model, database }, tenant) {
  if (model.erased.size === 0 && !tenant) return
  for (const [table, text] of await database.textByTable()) {
    const copy = text.match(/mark-\d+/g)?.find((mark) => model.erased.has(mark))
    ensure(!copy, 'Erased means gone', `the table ${table} still has ${copy}`)
    const isNamed = tenant && table !== 'audit' && text.includes(tenant)
    ensure(!isNamed, 'Erased means gone', `the table ${table} still names ${tenant}`)
  }
}

export async function auditEndpoint({ console: { hooks } }, endpoint) {
  const { status, locked, disabledReason } = await hooks.endpoints.get(endpoint.id)
  const holds = endpoint.disabled ? status === 'disabled' : disabledReason !== 'manual'
  const problem = `${endpoint.key} is ${status} and ${locked ? 'locked' : 'not locked'}`
  ensure(holds && locked === Boolean(endpoint.locked), 'The last command stands', problem)
  const mayBeGone = endpoint.saidGone && !endpoint.owner.isSource
  ensure(disabledReason !== 'gone' || mayBeGone, 'Not stranded', `${endpoint.key} is gone without cause`)
}

/** What a receiver has just asked for in its `webhook-delivery` header has been done. */
export async function auditControls({ console: { hooks } }, controls) {
  for (const { endpoint, debts, answer, control } of controls) {
    if (endpoint.deleted) continue
    if (control === 'disable' && !endpoint.owner.isSource) {
      const { status } = await hooks.endpoints.get(endpoint.id)
      ensure(
        status === 'disabled',
        'The last command stands',
        `${endpoint.key} asked to be disabled, and is ${status}`,
      )
    }
    // A batch that fails may be split, and what was sent again by hand starts afresh.
    const [{ event, movedBack }] = debts
    if (!isAborted(answer, control) || debts.length > 1 || movedBack) continue
    const pending = await listAll(hooks.deliveries.list, { endpoint: endpoint.id, status: 'pending' })
    ensure(
      !pending.some(({ eventId }) => eventId === event.id),
      'The last command stands',
      `${endpoint.key} aborted ${event.data.mark}, which is to be retried`,
    )
  }
}
