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
