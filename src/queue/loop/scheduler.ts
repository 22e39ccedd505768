// Decides who gets a process's free slots. It is a pure function: `Lanes` gives it the numbers.

/** How long an endpoint's attempts hold their slots. It is unknown until one has ended. */
export type Pace = 'quick' | 'slow' | 'unknown'

/** One endpoint that is using slots, wants some, or both. */
export interface Demand {
  endpoint: number
  /** Its tenant or source. */
  owner: string
  /** The most attempts at once over all of the owner's endpoints, if it has such a limit. */
  ownerLimit: number | null
  pace: Pace
  timingOut: boolean
  /** Attempts under way. */
  running: number
  /** The slots that they hold. A large body takes several, which is how the memory budget is shared. */
  held: number
  /** How many more attempts it could start. */
  wanted: number
  /** The slots that one more attempt would take. */
  cost: number
}

export interface Allocation {
  /** How many attempts each endpoint may start, with the most deserving first. */
  grants: Map<number, number>
  /** How many of them were let into the reserve as newcomers. */
  newcomers: number
  /** The tenants that hold fewer slots than anyone who was turned away because the slots were nearly all taken. */
  withinShare: Set<string>
}

/** Endpoints that are not known to be quick may hold this share of the slots. The rest is the reserve. */
const SLOW_SHARE = 0.75
/** Newcomers may take that up to this share, a few at a time. */
const NEWCOMER_SHARE = 0.95
const TIMING_OUT_SHARE = 0.5

/** What one tenant holds and wants. Here a source counts as a tenant too. */
interface Tenant {
  held: number
  heldByQuick: number
  running: number
  /** Its endpoints that still want a slot. One that gets one goes to the back. */
  queue: Demand[]
  next: number
}

/**
 * Gives each free slot to the tenant that holds the fewest, and within it to the endpoint that holds the
 * fewest. Sharing by what is held counts time too, since a slow endpoint holds each slot for longer.
 *
 * That alone would leave a quick endpoint waiting for some slow attempt to end. So a quarter of the slots
 * are kept from slow endpoints, and as they run out no tenant may hold more than are still free. An endpoint
 * of unknown pace may be either, so `newcomerAllowance` of them may try the reserve with one attempt each.
 *
 * `demands` are in the order in which they began to wait.
 */
export function allocateSlots(
  demands: readonly Demand[],
  total: number,
  newcomerAllowance: number,
): Allocation {
  const allocation: Allocation = { grants: new Map(), newcomers: 0, withinShare: new Set() }
  const slowLimit = Math.max(1, Math.floor(total * SLOW_SHARE))
  const used = { all: 0, notQuick: 0, timingOut: 0 }
  const tenants = new Map<string, Tenant>()
  let fewestTurnedAway = Number.POSITIVE_INFINITY

  function count(tenant: Tenant, { pace, timingOut }: Demand, attempts: number, slots: number): void {
    tenant.running += attempts
    tenant.held += slots
    used.all += slots
    if (pace === 'quick') tenant.heldByQuick += slots
    else used.notQuick += slots
    if (timingOut) used.timingOut += slots
  }
  // However large a body is, it must be able to go when nothing else is running.
  const costOf = (demand: Demand) => Math.min(demand.cost, Math.max(1, Math.floor(total * TIMING_OUT_SHARE)))
  const isAtLimit = (tenant: Tenant, { ownerLimit }: Demand) =>
    ownerLimit !== null && tenant.running >= ownerLimit

  function grant(tenant: Tenant, demand: Demand): number {
    const granted = (allocation.grants.get(demand.endpoint) ?? 0) + 1
    allocation.grants.set(demand.endpoint, granted)
    count(tenant, demand, 1, costOf(demand))
    return granted
  }

  function mayStart(tenant: Tenant, demand: Demand): boolean {
    const cost = costOf(demand)
    const quick = demand.pace === 'quick'
    if (isAtLimit(tenant, demand)) return false
    if (!quick && used.notQuick + cost > slowLimit) return false
    if (demand.timingOut && used.timingOut + cost > total * TIMING_OUT_SHARE) return false
    const free = total - used.all
    // A tenant's slow endpoints do not count against its quick ones, which would otherwise wait behind them.
    const isGreedy = free <= total - slowLimit && (quick ? tenant.heldByQuick : tenant.held) >= free
    if (cost <= free && !isGreedy) return true
    fewestTurnedAway = Math.min(fewestTurnedAway, tenant.held)
    return false
  }

  /** Gives the tenant one attempt if any of its endpoints may have it. */
  function serve(tenant: Tenant): void {
    for (let demand = tenant.queue[tenant.next]; demand; demand = tenant.queue[tenant.next]) {
      tenant.next++
      if (!mayStart(tenant, demand)) continue
      if (grant(tenant, demand) < demand.wanted) tenant.queue.push(demand)
      return
    }
  }

  for (const demand of demands) {
    const tenant = tenants.get(demand.owner) ?? { held: 0, heldByQuick: 0, running: 0, queue: [], next: 0 }
    tenants.set(demand.owner, tenant)
    count(tenant, demand, demand.running, demand.held)
    if (demand.wanted > 0) tenant.queue.push(demand)
  }
  for (const { queue } of tenants.values()) queue.sort((a, b) => a.held - b.held)

  const hasQueue = (tenant: Tenant) => tenant.next < tenant.queue.length
  for (
    let waiting = [...tenants.values()].filter(hasQueue);
    waiting.length > 0;
    waiting = waiting.filter(hasQueue)
  ) {
    const fewest = waiting.reduce((least, tenant) => Math.min(least, tenant.held), Number.POSITIVE_INFINITY)
    for (const tenant of waiting) if (tenant.held === fewest) serve(tenant)
  }

  for (const [owner, { held }] of tenants) if (held < fewestTurnedAway) allocation.withinShare.add(owner)

  if (newcomerAllowance <= 0) return allocation
  // The latest go first: behind a flood of new endpoints, one that comes later is probably not a part of it.
  const tenantOf = (demand: Demand) => tenants.get(demand.owner) as Tenant
  const newcomers = demands
    .filter(
      ({ pace, wanted, running, endpoint }) =>
        pace === 'unknown' && wanted > 0 && running === 0 && !allocation.grants.has(endpoint),
    )
    .reverse()
    .sort((a, b) => tenantOf(a).held - tenantOf(b).held)
  for (const demand of newcomers) {
    if (allocation.newcomers >= newcomerAllowance) break
    if (isAtLimit(tenantOf(demand), demand) || used.all + costOf(demand) > Math.ceil(total * NEWCOMER_SHARE))
      continue
    grant(tenantOf(demand), demand)
    allocation.newcomers++
  }
  return allocation
}
