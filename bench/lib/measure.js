import { inScope } from './scope.js'

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]

/**
 * Runs the contenders in turn, round after round, so that a slow minute falls on all of them. A contender
 * returns a number, or several by name. The result has each figure's median and range.
 */
export async function interleave(rounds, contenders) {
  const samples = {}
  for (let round = 0; round < rounds; round++) {
    for (const [label, measure] of Object.entries(contenders)) {
      const result = await inScope(measure)
      const named =
        typeof result === 'number'
          ? [[label, result]]
          : Object.entries(result).map(([name, value]) => [`${label}, ${name}`, value])
      for (const [name, value] of named) samples[name] = [...(samples[name] ?? []), value]
    }
  }
  const summarise = (values) => ({
    median: percentile(values, 0.5),
    min: Math.min(...values),
    max: Math.max(...values),
  })
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, summarise(values)]))
}

export const DATABASES = { SQLite: 'sqlite', PostgreSQL: 'postgres' }

/** One contender for each database. */
export const onBoth = (label, measure) =>
  Object.fromEntries(
    Object.entries(DATABASES).map(([name, kind]) => [`${label}${name}`, (scope) => measure(scope, kind)]),
  )
