import type { Context } from '../../context.js'
import type { DeliveryRow } from '../../deliveries/sql/queries.js'
import type { EndpointRow } from '../../endpoints/sql/rows.js'
import type { EffectiveSettings } from '../../endpoints/stored-endpoint.js'
import type { BacklogGroup } from '../../stats/sql/stats.js'
import type { Claim, ClaimRequest } from '../../store/records.js'
import { batch, batchSetting } from './batch/index.js'
import type { Backlog, ClaimAmounts, ClaimFlags, ClaimRules, Discipline, Setting } from './discipline.js'
import { ordered, orderedSetting } from './ordered/index.js'
import { PLAIN_CLAIMS, plain } from './plain/index.js'
import { subject, subjectSetting } from './subject/index.js'

// The list of disciplines, and what the rest of the program asks of them. Operations ask `sql.ts` instead.

export const DISCIPLINES: readonly Discipline[] = [plain, ordered, subject, batch]
export const SETTINGS = [orderedSetting, subjectSetting, batchSetting] satisfies Setting[]

export const PREPARATIONS = DISCIPLINES.flatMap(({ prepare }) => prepare ?? [])
const CARRYING = DISCIPLINES.flatMap(({ carrying }) => carrying ?? [])

export type EndpointClaims = ClaimRules & { flags: ClaimFlags }

export function claimRules(row: EndpointRow, settings: EffectiveSettings): EndpointClaims {
  let rules = PLAIN_CLAIMS
  for (const discipline of DISCIPLINES) {
    const own = discipline.claims?.(row, settings)
    if (own) rules = { ...rules, ...own, flags: { ...rules.flags, ...own.flags } }
  }
  return rules
}

/** Spelt out, since a round makes one for each endpoint and a spread is slow. */
export function claimRequest(
  { seq: endpoint, version }: EndpointRow,
  { flags: { ordered, batched } }: EndpointClaims,
  { cap, ahead, limit, maxBytes, gapMs, declaration }: ClaimAmounts,
): ClaimRequest {
  return { endpoint, version, cap, ahead, limit, maxBytes, ordered, batched, gapMs, declaration }
}

/** Returns whether there may be more to prepare. */
export async function prepareToPull(context: Context, row: EndpointRow): Promise<boolean> {
  let more = false
  for (const { beforePull } of PREPARATIONS) if (beforePull && (await beforePull(context, row))) more = true
  return more
}

export function carriesOthers(claim: Claim): boolean {
  for (const each of CARRYING) if (each.carriesOthers(claim)) return true
  return false
}

export function rowsSharing(claim: Claim, settings: EffectiveSettings | undefined): number {
  let rows = 0
  for (const each of CARRYING) rows += each.rowsSharing(claim, settings)
  return rows
}

export const heldFor = (
  when: keyof NonNullable<Discipline['waitingFor']>,
  delivery: DeliveryRow,
  settings?: EffectiveSettings,
) => DISCIPLINES.map(({ waitingFor }) => waitingFor?.[when]?.(delivery, settings)).find(Boolean)

export const graceMs = (group: BacklogGroup, backlog: Backlog) =>
  Math.max(...DISCIPLINES.map((discipline) => discipline.graceMs?.(group, backlog) ?? 0))
