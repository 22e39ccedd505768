import type { Want } from '../store/records.js'
import type { Lane } from './lane.js'

export interface Slots {
  total: number
  running: number
  /** Of those running, how many are for endpoints that are timing out. */
  timingOut: number
}

/**
 * Shares this process's free slots among the lanes that may have work, in the order in which they asked.
 * A lane that is served, or is full, leaves `line`; its next completion brings it back at the end.
 *
 * Endpoints that are timing out share half of the slots. Of the rest, half are kept for endpoints with
 * nothing in flight, so that hanging ones cannot take everything before their first timeout shows them up.
 */
export function takeTurns(line: Set<Lane>, slots: Slots, now: number): Want[] {
  const wants: Want[] = []
  let { running, timingOut } = slots

  for (const lane of line) {
    if (running >= slots.total) break
    const { destination, cap } = lane
    if (!destination) continue
    const spare = Math.max(0, Math.ceil((slots.total - timingOut) / 2) - (running - timingOut))
    const free = Math.max(0, cap - lane.running)
    const ahead = spare > free ? lane.ahead(now) : 0
    const granted = Math.min(free, Math.max(spare, lane.running === 0 ? 1 : 0))
    const outOfSlots = lane.timingOut ? timingOut + 1 > slots.total / 2 : granted === 0
    if (free > 0 && outOfSlots) continue

    line.delete(lane)
    const limit = granted + ahead - lane.waiting.length
    if (limit <= 0) continue
    running += granted
    if (lane.timingOut) timingOut += granted
    const { row, settings } = destination
    wants.push({
      endpoint: lane.endpoint,
      version: row.version,
      cap,
      ahead,
      limit,
      ordered: row.ordered === 1,
      batched: settings.batch !== undefined,
      gapMs: settings.rateLimit ? 1000 / settings.rateLimit : 0,
    })
  }
  return wants
}
