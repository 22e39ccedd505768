import { type Context, ownerInScope } from '../context.js'
import { findEndpoint } from '../endpoints/stored-endpoint.js'
import { invalidInput, notFound } from '../errors.js'
import { BUCKET_MS } from '../telemetry/stats-buffer.js'
import { DAY, formatDuration, HOUR, isoTime, MINUTE } from '../values/duration.js'
import { parseInput } from '../values/input.js'
import type { Owner } from '../values/owner.js'
import { summarise } from './counts.js'
import { readQueueStats } from './queue-snapshot.js'
import { type Stats, statsFilter } from './schemas.js'
import type { StatsScope } from './sql/stats.js'

const INTERVALS = [5 * MINUTE, 30 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY]
const USUAL_POINTS = 60
const MAX_POINTS = 1000

export async function readStats(context: Context, filter: unknown): Promise<Stats> {
  const given = parseInput(statsFilter, filter)
  const scope = await scopeOf(context, await ownerInScope(context, given), given.endpoint)
  const until = given.until ?? context.clock.now() + 1
  const from = given.since ?? until - DAY
  if (from > until) throw invalidInput('since', 'is after until')
  const intervalMs = given.interval ?? INTERVALS.find((ms) => (until - from) / ms <= USUAL_POINTS) ?? 30 * DAY
  // Points begin at multiples of the interval, but the first counts only the part that was asked for.
  const firstPoint = from - (from % intervalMs)
  const since = from - (from % BUCKET_MS)
  const points = Math.ceil((until - firstPoint) / intervalMs)
  if (points > MAX_POINTS)
    throw invalidInput('interval', `gives ${points} points, and ${MAX_POINTS} is the most`)

  await context.stats.flush()
  const counters = await context.store.sumCounts(scope, { since, until, intervalMs })
  const byPoint = Array.from({ length: points }, (): typeof counters => [])
  for (const counter of counters) byPoint[(counter.at - firstPoint) / intervalMs]?.push(counter)
  return {
    ...(await readQueueStats(context, scope)),
    since: isoTime(since),
    until: isoTime(until),
    interval: formatDuration(intervalMs),
    totals: summarise(counters),
    series: byPoint.map((point, index) => ({
      at: isoTime(firstPoint + index * intervalMs),
      ...summarise(point),
    })),
  }
}

async function scopeOf(
  context: Context,
  owner: Owner | undefined,
  id: string | undefined,
): Promise<StatsScope> {
  if (id === undefined) return { owner }
  const endpoint = await findEndpoint(context, id)
  if (owner !== undefined && owner !== endpoint.owner) throw notFound('endpoint', id)
  return { owner: endpoint.owner, endpoint: endpoint.seq }
}
