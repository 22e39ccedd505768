/** Hookwell broke a guarantee. `guarantee` is its name in docs/guarantees.md. */
export class Violation extends Error {
  constructor(guarantee, problem) {
    super(`${guarantee}: ${problem}`)
    this.guarantee = guarantee
  }
}

export function ensure(holds, guarantee, problem) {
  if (!holds) throw new Violation(guarantee, problem)
}
