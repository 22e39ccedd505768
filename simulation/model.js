// What the manual promises, as plain data. It shares no code with Hookwell, and knows nothing of queues or
// leases: only who exists, what was acknowledged, and what each endpoint is owed.

const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
export const toMs = (duration) => Number.parseInt(duration, 10) * UNITS[duration.at(-1)]

export const HOLD_FOR = toMs('7d')
export const HASH_COUNTS_FOR = toMs('10m')
const DEFAULT_RETENTION = toMs('30d')
/** How long a killed instance still counts as running. */
const SILENCE = toMs('30s')

/** Matches any secret that a script gives to Hookwell. */
export const SECRET = /\b(signing|header|source|env)-secret-[\w-]+/

export const hasType = (patterns, type) =>
  !patterns ||
  patterns.some((pattern) =>
    pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : pattern === type,
  )

/** What an endpoint with this `apiVersion` gets of the event. */
export const dataOf = (event, apiVersion) => event.versions?.[apiVersion] ?? event.data

export const passesFilter = (filter, event, apiVersion) =>
  !filter || dataOf(event, apiVersion).region === filter['data.region']

/** A subject means one thing only within an account. */
export const shareSubject = (a, b) => Boolean(a.subject) && a.subject === b.subject && a.account === b.account

/** One event for one endpoint, as its customer has seen it. */
export class Debt {
  /** The answers that it was given, as `{ at, answer }`. */
  tries = []
  /** The customer has said that it has the event. */
  received = false
  /** A puller has sent a receipt for it, which may have been stale. */
  acknowledged = false
  /** It was sent again by hand, which puts it at the back of the line. */
  movedBack = false

  /** An `optional` delivery may exist, and need not. */
  constructor(event, endpoint, optional) {
    this.event = event
    this.endpoint = endpoint
    this.optional = optional
  }
}

export class Model {
  /** Each name that means a tenant. A tenant or source is `{ name, isSource }`. */
  tenants = new Map()
  sources = new Map()
  /** Deleted ones stay, with `deleted` set. */
  endpoints = []
  /** In the order of their acknowledgement. */
  events = []
  /** Text that no table may hold. */
  erased = new Set()
  /** The shortest `payloadRetention` that each tenant has had, in milliseconds, by the name that it is stored under. */
  #payloadRetentions = new Map()
  #serial = 0
  #longestRetention = DEFAULT_RETENTION
  /** The instances that have started, as `{ instance, handler, retention, stoppedAt, shortensFrom }`. */
  #deploys = []

  constructor(clock) {
    this.clock = clock
  }

  /** Text that appears nowhere else. */
  unique(prefix) {
    return `${prefix}-${String(++this.#serial).padStart(5, '0')}`
  }

  tenant(name) {
    if (!this.tenants.has(name)) this.tenants.set(name, { name, isSource: false })
    return this.tenants.get(name)
  }

  source(name) {
    if (!this.sources.has(name)) this.sources.set(name, { name, isSource: true, exists: false, unrouted: [] })
    return this.sources.get(name)
  }

  get liveEndpoints() {
    return this.endpoints.filter((endpoint) => !endpoint.deleted)
  }

  get liveEvents() {
    return this.events.filter((event) => !event.deleted)
  }

  endpointsOf(owner) {
    return this.liveEndpoints.filter((endpoint) => endpoint.owner === owner)
  }

  addEndpoint(fields, settings) {
    const endpoint = {
      debts: new Map(),
      settings: {},
      credentials: new Map(),
      /** Every filter, payload version and retry schedule that it has had. */
      apiVersions: [settings.apiVersion],
      filters: [],
      schedules: [],
      /** When each account's latest attempt began, under a rate limit. */
      accountStarts: new Map(),
      mode: 'accepts',
      ...fields,
    }
    this.configure(endpoint, settings)
    this.endpoints.push(endpoint)
    for (const event of endpoint.owner.unrouted?.splice(0) ?? []) {
      this.#owe(event, endpoint)
      // An event with no delivery is kept only for the retention.
      if (event.mayHaveExpired && endpoint.debts.has(event)) endpoint.debts.get(event).optional = true
    }
    return endpoint
  }

  configure(endpoint, changes) {
    if ('rateLimit' in changes && changes.rateLimit !== endpoint.settings.rateLimit)
      endpoint.lastStart = undefined
    endpoint.wasDebounced ||= Boolean(changes.debounce)
    Object.assign(endpoint.settings, changes)
    if ('apiVersion' in changes) endpoint.apiVersions.push(changes.apiVersion)
    if (changes.filter) endpoint.filters.push(changes.filter)
    if (changes.retry) endpoint.schedules.push(changes.retry.schedule.map(toMs))
  }

  /** A secret that leaves with the endpoint's requests. Its `setter` is `operator` or `tenant`. */
  addCredential(endpoint, secret, setter) {
    endpoint.credentials.set(secret, { setter, origins: new Set([new URL(endpoint.url).origin]) })
  }

  /** Whoever moves an endpoint chooses the new origin for their own secrets, and for nobody else's. */
  move(endpoint, url, mover) {
    for (const { setter, origins } of endpoint.credentials.values())
      if (setter === mover) origins.add(new URL(url).origin)
    Object.assign(endpoint, { url, askedToWait: undefined })
  }

  /** The event that a new one with this key would repeat. */
  eventWithKey(owner, key) {
    return key && this.liveEvents.findLast((event) => event.owner === owner && event.key === key)
  }

  acknowledge(fields) {
    const event = { at: this.clock.now(), place: this.events.length, ...fields }
    const endpoints = this.endpointsOf(event.owner)
    this.events.push(event)
    this.erased.delete(event.data.mark)
    if (event.only) return void event.only.debts.set(event, new Debt(event, event.only, false))
    if (endpoints.length === 0) event.owner.unrouted?.push(event)
    for (const endpoint of endpoints) this.#owe(event, endpoint)
  }

  #owe(event, endpoint) {
    if (endpoint.kind === 'handler') {
      // Instances that have stopped may still count, so only what the running ones declare is certain.
      const wants = ({ handler }) => hasType(handler.types, event.type)
      const versions = this.versionsOf(endpoint)
      const running = versions.filter((deploy) => deploy.stoppedAt === undefined)
      const certain = running.length > 0 ? running.some(wants) : versions.every(wants)
      if (versions.some(wants)) endpoint.debts.set(event, new Debt(event, endpoint, !certain))
      return
    }
    const { types, channels } = endpoint.settings
    if (hasType(types, event.type) && (!channels || channels.some((name) => event.channels?.includes(name))))
      endpoint.debts.set(event, new Debt(event, endpoint, false))
  }

  /** Someone has asked for this event to be sent to this endpoint, perhaps for the first time. */
  allowResending(event, endpoint) {
    if (!endpoint.debts.has(event)) endpoint.debts.set(event, new Debt(event, endpoint, true))
    endpoint.debts.get(event).movedBack = true
    endpoint.askedToWait = undefined
  }

  /** A uid may be taken from the tenant that was named after it. Only Svix's API then accepts that name. */
  giveUid(tenant, uid) {
    if (this.tenants.get(tenant.uid) === tenant && tenant.uid !== tenant.name) this.tenants.delete(tenant.uid)
    if (uid) this.tenants.set(uid, tenant)
    tenant.uid = uid
    this.#restoreOwnNames()
  }

  isAmbiguous(name) {
    return this.applications.some((each) => each.name === name && this.tenants.get(name) !== each)
  }

  get applications() {
    return [...new Set(this.tenants.values())].filter(({ id }) => id)
  }

  #restoreOwnNames() {
    for (const each of this.applications) if (!this.tenants.has(each.name)) this.tenants.set(each.name, each)
  }

  notePayloadRetention(name, retention) {
    if (!retention) return
    const earlier = this.#payloadRetentions.get(name) ?? Number.POSITIVE_INFINITY
    this.#payloadRetentions.set(name, Math.min(earlier, toMs(retention)))
  }

  /** The least time for which the body is kept after delivery. Undefined if it stays for as long as the event. */
  bodyKeptFor({ payloadRetention, owner }) {
    return payloadRetention ? toMs(payloadRetention) : this.#payloadRetentions.get(owner.name)
  }

  eraseEvent(event) {
    event.deleted = true
    if (!this.liveEvents.some(({ data }) => data.mark === event.data.mark)) this.erased.add(event.data.mark)
  }

  /** The event stays, and its key still counts. */
  eraseBody(event) {
    event.bodyErased = true
    // A delivery that has not been made yet never will be.
    event.owner.unrouted &&= event.owner.unrouted.filter((each) => each !== event)
    for (const { debts } of this.endpoints) if (debts.has(event)) debts.get(event).optional = true
    const { mark } = event.data
    if (!this.liveEvents.some((each) => !each.bodyErased && each.data.mark === mark)) this.erased.add(mark)
  }

  eraseTenant(tenant) {
    for (const event of this.liveEvents) if (event.owner === tenant) this.eraseEvent(event)
    for (const endpoint of this.endpoints)
      if (endpoint.owner === tenant) Object.assign(endpoint, { deleted: true, erased: true })
    for (const [name, each] of this.tenants) if (each === tenant) this.tenants.delete(name)
    this.#restoreOwnNames()
  }

  deleteSource(source) {
    for (const endpoint of this.endpointsOf(source)) endpoint.deleted = true
    for (const event of this.events) if (event.owner === source) event.key = undefined
    Object.assign(source, { exists: false, unrouted: [] })
  }

  /** The deploys that declared this handler. */
  versionsOf(endpoint) {
    return this.#deploys.filter((deploy) => deploy.endpointId === endpoint.id)
  }

  noteStart(instance, endpointId) {
    const now = this.clock.now()
    const { handler, retention: given } = instance.options
    const retention = given && toMs(given)
    const beside = this.#deploys.filter(({ stoppedAt }) => stoppedAt === undefined)
    const earlier = this.#recentDeploys().filter((deploy) => deploy.retention === retention)
    const shortensFrom = Math.min(
      beside.length > 0 ? now + toMs('1d') : now,
      ...earlier.map((deploy) => deploy.shortensFrom),
    )
    this.#deploys.push({ instance, endpointId, handler, retention, shortensFrom })
    this.#longestRetention = Math.max(this.#longestRetention, retention ?? 0)
  }

  noteStop(instance, { killed }) {
    const deploy = this.#deploys.find((each) => each.instance === instance)
    if (deploy) deploy.stoppedAt = this.clock.now() + (killed ? SILENCE : 0)
  }

  /** A drain does the maintenance. A retention that it gave within the last 25 hours keeps its notice. */
  noteDrain(instance) {
    const own = this.#deploys.find((deploy) => deploy.instance === instance)
    own.drainedAt = this.clock.now()
    const earlier = this.#deploys.filter(
      ({ retention, drainedAt }) =>
        retention === own.retention && drainedAt + toMs('25h') + SILENCE > own.drainedAt,
    )
    own.shortensFrom = Math.min(...earlier.map((deploy) => deploy.shortensFrom))
    this.noteMaintenance()
  }

  /** Whether no process runs this handler now, and yet its app counts as running, since it drained within the hour. */
  isBetweenDrains(endpointId) {
    const own = this.#deploys.filter((deploy) => deploy.endpointId === endpointId)
    return (
      own.every(({ stoppedAt }) => stoppedAt !== undefined) &&
      own.some(({ drainedAt }) => drainedAt + toMs('1h') + SILENCE > this.clock.now())
    )
  }

  #recentDeploys() {
    return this.#deploys.filter(({ stoppedAt }) => stoppedAt === undefined || stoppedAt >= this.clock.now())
  }

  /** Maintenance is about to run, so events that are old enough may go. */
  noteMaintenance() {
    const now = this.clock.now()
    const shorter = this.#recentDeploys().filter((deploy) => deploy.retention && deploy.shortensFrom <= now)
    const running = this.#deploys.filter(({ stoppedAt }) => stoppedAt === undefined)
    const kept = Math.max(
      Math.min(this.#longestRetention, ...shorter.map((deploy) => deploy.retention)),
      ...running.map((deploy) => deploy.retention ?? 0),
    )
    for (const event of this.events) event.mayHaveExpired ||= now - (event.deliverAt ?? event.at) >= kept
  }
}
