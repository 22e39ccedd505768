import type { Context } from '../context.js'
import type { SubjectCursor } from '../queue/disciplines/subject/sql.js'
import { lifetimeInForce } from '../retention/lifetimes.js'
import { DAY, MINUTE, SECOND } from '../values/duration.js'

const TICK_MS = SECOND
const STATS_KEPT_MS = 30 * DAY

interface MaintenanceTask {
  name: string
  everyMs: number
  /** Yields between steps, which are short and safe to repeat, so that it can stop at any of them. */
  steps(): AsyncGenerator<unknown>
}

function maintenanceTasks(context: Context): MaintenanceTask[] {
  const { store, settings, stats } = context
  return [
    {
      name: 'retention',
      everyMs: Math.min(MINUTE, settings.retention ?? MINUTE),
      async *steps() {
        const retention = await lifetimeInForce(context, 'retention')
        for (let from: string | undefined = ''; from !== undefined; yield)
          from = await store.deleteExpiredEvents(retention, from)
        for (let from: number | undefined = 0; from !== undefined; yield)
          from = await store.deleteUnusedCopyLists(retention, from)
        while (await store.deleteExpiredRecords(Math.max(retention, STATS_KEPT_MS))) yield
        for (let after: number | undefined = 0; after !== undefined; yield)
          after = await store.deleteForgottenEndpoints(after)
        const auditRetention = await lifetimeInForce(context, 'auditRetention')
        while (await store.deleteExpiredAudit(auditRetention)) yield
      },
    },
    {
      name: 'stopped_endpoints',
      everyMs: Math.min(MINUTE, settings.holdFor ?? MINUTE),
      async *steps() {
        const heldForMs = await lifetimeInForce(context, 'holdFor')
        const { deleted, holding } = await store.stoppedEndpointsWithWork(heldForMs)
        for (const endpoint of deleted)
          while ((await store.failUnsent(endpoint, { reason: 'endpoint_deleted' })).more) yield
        for (const endpoint of holding) {
          for (let more = true; more; yield) {
            const step = await store.failUnsent(endpoint, { reason: 'held_expired', heldForMs })
            if (step.failed) stats.gaveUp(step.failed)
            more = step.more
          }
        }
      },
    },
    {
      name: 'clock',
      everyMs: MINUTE,
      async *steps() {
        while (await store.recallFarRetries()) yield
      },
    },
    {
      name: 'subjects',
      everyMs: 20 * SECOND,
      async *steps() {
        let after: SubjectCursor | undefined = { endpoint: 0, orderKey: '' }
        for (; after; yield) after = await store.repairSubjects(after)
      },
    },
    {
      name: 'vacuum',
      everyMs: 5 * SECOND,
      async *steps() {
        yield await store.vacuumQueue()
      },
    },
  ]
}

/** Periodic work. There is no leader: whichever process first finds a task due does it. */
export class Maintenance {
  readonly #tasks: MaintenanceTask[]
  readonly #running = new Map<MaintenanceTask, Promise<void>>()
  readonly #checkedAt = new Map<MaintenanceTask, number>()
  #timer: NodeJS.Timeout | undefined
  #stopped = false

  constructor(private readonly context: Context) {
    this.#tasks = maintenanceTasks(context)
  }

  start(): void {
    this.#timer = setInterval(() => this.#tick(), TICK_MS)
  }

  /** Does every task now, even if another process has just done it. */
  async runAll(): Promise<void> {
    for (const task of this.#tasks) await this.#perform(task)
  }

  async stop(): Promise<void> {
    this.#stopped = true
    clearInterval(this.#timer)
    await Promise.all(this.#running.values())
  }

  #tick(): void {
    const now = this.context.clock.now()
    for (const task of this.#tasks) {
      if (this.#running.has(task) || Math.abs(now - (this.#checkedAt.get(task) ?? 0)) < task.everyMs) continue
      this.#checkedAt.set(task, now)
      this.#running.set(
        task,
        this.#performIfDue(task).finally(() => this.#running.delete(task)),
      )
    }
  }

  async #performIfDue(task: MaintenanceTask): Promise<void> {
    try {
      // A little under the period, or a tick that comes a moment early would miss every other one.
      if (await this.context.store.tryAcquireTask(task.name, Math.floor(task.everyMs * 0.9)))
        await this.#perform(task)
    } catch (error) {
      this.context.errors.report(error, `do maintenance (${task.name})`)
    }
  }

  async #perform(task: MaintenanceTask): Promise<void> {
    for await (const _ of task.steps()) if (this.#stopped) return
  }
}
