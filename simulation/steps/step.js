import fc from 'fast-check'
import { Violation } from '../violation.js'

// A step is plain data, such as { do: 'disable', endpoint: 2, on: 0 }, so a script can be printed, shrunk and
// kept as a test. Its kind has `fields` to draw it from, a `weight`, and `run`, which makes its calls and tells
// the model. A number in a field picks among the things that exist by then.

export const oneOf = (...values) => fc.constantFrom(...values)
export const index = fc.nat(23)
export const pick = (items, number) => items[number % items.length]

/** Undefined, except once in `times` draws. */
export const rarely = (times, arbitrary) =>
  fc.oneof({ weight: times - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary })

export const on = oneOf(0, 1)
/** Which instance takes the call, and after how many database calls it dies. */
export const onAnyInstance = { on, killAfter: rarely(14, fc.integer({ min: 1, max: 5 })) }

/**
 * Makes one public call. Gives `{ result }`, `{ refused }` with the code or status, or `{ cutOff: true }` if
 * the instance died, when the caller cannot know what was done.
 */
export async function call(world, { on, killAfter }, action) {
  const instance = world.instance(on)
  if (killAfter && instance !== world.console) instance.interruptAfter(killAfter, () => instance.kill())
  world.calls++
  try {
    const result = await action(instance)
    if (!instance.alive) return { cutOff: true }
    if (result?.status === 500) throw new Violation('No bugs', `a request got a 500: ${result.text}`)
    return result?.status >= 300 ? { refused: result.status } : { result }
  } catch (error) {
    if (!instance.alive) return { cutOff: true }
    if (error.name !== 'HookwellError' || error.code === 'internal') throw error
    return { refused: error.code }
  } finally {
    if (killAfter) instance.interruptAfter()
  }
}

/** For calls that the manual says to repeat if they get no answer. A repeat that finds nothing left is a success. */
export async function callUntilAnswered(world, step, action) {
  const first = await call(world, step, action)
  if (!first.cutOff) return first
  const second = await call(world, {}, action)
  return second.refused === 'not_found' ? {} : second
}

/**
 * Makes a call whose instance freezes after `step.freezeAfter` database calls. `meanwhile` then runs, with a
 * step's `on` for the other instance. If the call ends sooner, `meanwhile` does not run.
 */
export async function callWithPause(world, step, action, meanwhile) {
  const instance = world.instance(step.on)
  if (instance === world.console) return call(world, step, action)
  const frozen = new Promise((resolve) =>
    instance.interruptAfter(step.freezeAfter, () => resolve({ thaw: instance.freeze() })),
  )
  const answer = call(world, { on: step.on }, action)
  const { thaw } = await Promise.race([frozen, answer])
  instance.interruptAfter()
  try {
    if (thaw) await meanwhile({ on: 1 - step.on })
  } finally {
    thaw?.()
  }
  return answer
}
