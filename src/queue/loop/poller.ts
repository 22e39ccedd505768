import type { Context } from '../../context.js'
import { messageOf } from '../../errors.js'
import { StepRunner } from '../../jobs/step-runner.js'
import { isContentFault } from '../../store/faults.js'
import type { Survey } from '../sql/survey.js'

/** Finds the work that no hint has announced, and makes ready whatever was waiting for its time or its turn. */
export class Poller {
  readonly #due: StepRunner
  readonly #bulk: StepRunner
  #cursor = 0

  constructor(
    private readonly context: Context,
    /** Called after each step, with the endpoints that it gave work to. */
    private readonly onWork: (endpoints: number[]) => void,
  ) {
    // Two runners, so that a retry never waits behind a large fan-out or a task.
    this.#due = new StepRunner(context.errors, 'make due deliveries ready')
    this.#bulk = new StepRunner(context.errors, 'go on with a fan-out or a task')
  }

  /** Whether the last survey left some endpoints for the next. */
  get isMidway(): boolean {
    return this.#cursor !== 0
  }

  async survey(): Promise<Survey> {
    const { store } = this.context
    // If this fails, the next survey begins a new lap.
    const from = this.#cursor
    this.#cursor = 0
    const survey = await store.surveyQueue(from)
    this.#cursor = survey.cursor
    const readying = (step: () => Promise<number[]>) => async () => {
      const endpoints = await step()
      if (endpoints.length > 0) this.onWork(endpoints)
      return endpoints.length > 0
    }
    if (survey.retriesDue)
      this.#due.add(
        'retries',
        readying(() => store.readyDueRetries()),
      )
    if (survey.scheduledDue) this.#due.add('scheduled', readying(store.readyDueScheduled))
    for (const task of survey.tasks) {
      this.#bulk.add(task, async () => {
        const step = await store.runTaskStep(task).catch(async (error) => {
          await store.noteTaskFailure(
            task,
            messageOf(error),
            error?.code === 'unavailable' && !isContentFault(error),
          )
          throw error
        })
        if (step) this.onWork(step.endpoints)
        return step !== undefined
      })
    }
    for (const endpoint of survey.reordering)
      this.#bulk.add(
        `reorder ${endpoint}`,
        readying(async () => ((await store.reorderStep(endpoint)) ? [endpoint] : [])),
      )
    for (const owner of survey.ownersToFanOut) {
      this.#bulk.add(owner, async () => {
        const { endpoints, reached } = await store.fanOutStep(owner)
        if (reached !== undefined) this.onWork(endpoints)
        return reached !== undefined
      })
    }
    return survey
  }

  /** Resolves when the steps that surveys have begun are done. */
  async idle(): Promise<void> {
    await Promise.all([this.#due.idle, this.#bulk.idle])
  }

  stop(): void {
    this.#due.stop()
    this.#bulk.stop()
  }
}
