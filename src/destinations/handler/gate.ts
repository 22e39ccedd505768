import type { Context } from '../../context.js'
import type { AttemptResult, Step } from '../../queue/attempts/attempt.js'
import { SUSPECT_AFTER_INTERRUPTIONS } from '../../queue/sql/leases.js'

/**
 * Lets handlers run side by side, except that a suspect in a crash runs alone. First come, first served,
 * so a suspect is not starved.
 */
export class HandlerGate {
  #running = 0
  #exclusive = false
  #closed = false
  readonly #waiting: { alone: boolean; admit(admitted: boolean): void }[] = []

  /** False once the gate has closed. After true, call `leave`. */
  enter(alone: boolean): Promise<boolean> {
    return new Promise((admit) => {
      if (this.#closed) return admit(false)
      this.#waiting.push({ alone, admit })
      this.#admit()
    })
  }

  leave(): void {
    this.#running--
    this.#admit()
  }

  close(): void {
    this.#closed = true
    for (const { admit } of this.#waiting.splice(0)) admit(false)
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (this.#running > 0 && (next.alone || this.#exclusive)) return
      this.#waiting.shift()
      this.#running++
      this.#exclusive = next.alone
      next.admit(true)
    }
  }
}

/** How often a handler may kill its process while running alone before its delivery fails. */
const MAX_CRASHES = 3

/**
 * After one interruption a delivery simply runs again. After more it is suspected of killing its process,
 * and runs alone, so that a further crash is known to be its own and no bystander is charged with it.
 */
export function crashStep({ store }: Context, gate: HandlerGate): Step {
  return async (attempt, next) => {
    const { eventId, endpoint, lease, interruptions } = attempt.claim
    const crashes = (interruptions ?? 0) - SUSPECT_AFTER_INTERRUPTIONS
    if (crashes >= MAX_CRASHES) return { kind: 'keeps_crashing' }
    const suspect = crashes >= 0
    let interrupted = false
    attempt.onInterrupt = () => {
      interrupted = true
    }
    if (!(await gate.enter(suspect))) return { kind: 'not_tried' }

    let leavesLater = false
    try {
      const mayRun = !suspect || (await store.markRunningAlone({ eventId, endpoint, lease }))
      const result: AttemptResult = mayRun && !interrupted ? await next(attempt) : { kind: 'not_tried' }
      // A suspect is charged with a crash until its outcome is stored, so it stays alone until then.
      leavesLater = suspect
      return suspect ? { ...result, afterRecording: () => gate.leave() } : result
    } finally {
      if (!leavesLater) gate.leave()
    }
  }
}
