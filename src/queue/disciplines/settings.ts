import { z } from 'zod'
import { invalidInput } from '../../errors.js'
import { formatDuration, HOUR } from '../../values/duration.js'
import { choice, duration } from '../../values/input.js'
import { isSource, type Owner } from '../../values/owner.js'

// The fields of an endpoint that choose its disciplines. `endpoints/` passes them on without reading them.

export const disciplineFields = {
  ordered: z.boolean().nullish(),
  orderBy: choice(['subject']).nullish().describe('Events of one subject go one at a time.'),
  batch: z
    .strictObject({ size: z.int().min(1).max(1000), wait: duration({ max: HOUR }).default(1000) })
    .nullish(),
}

export const disciplineView = {
  ordered: z.boolean(),
  orderBy: z.enum(['subject']).nullable(),
  batch: z.object({ size: z.number(), wait: z.string() }).nullable(),
}

export type DisciplineChanges = z.output<z.ZodObject<typeof disciplineFields>>

/** What the queue's SQL reads is in columns of the endpoint's row. */
export interface DisciplineColumns {
  ordered: number
  orderBySubject: number
}

/** The rest is in its settings. */
export interface DisciplineSettings {
  batch?: NonNullable<DisciplineChanges['batch']>
}

type Disciplined = DisciplineColumns & { owner: Owner; own: DisciplineSettings & { transform?: string } }

export const disciplineColumns = ({
  ordered = 0,
  orderBySubject = 0,
}: Partial<DisciplineColumns>): DisciplineColumns => ({
  ordered,
  orderBySubject,
})

/** Applies the disciplines' fields, and returns the others. */
export function applyDisciplines<Changes extends DisciplineChanges>(
  draft: Disciplined,
  { ordered, orderBy, batch, ...others }: Changes,
) {
  if (ordered !== undefined) draft.ordered = ordered ? 1 : 0
  if (orderBy !== undefined) draft.orderBySubject = orderBy ? 1 : 0
  if (batch !== undefined) draft.own.batch = batch ?? undefined
  return others
}

export function checkDisciplines({ owner, own, ordered, orderBySubject }: Disciplined): void {
  if (own.batch && isSource(owner))
    throw invalidInput('batch', "is for a tenant's endpoints; a source's get each request's original bytes")
  if (orderBySubject && (ordered || own.batch))
    throw invalidInput('orderBy', `cannot be combined with ${ordered ? 'ordered' : 'batch'}`)
  if (own.transform && own.batch) throw invalidInput('transform', 'cannot be combined with batch')
}

export const describeDisciplines = (
  { ordered, orderBySubject }: DisciplineColumns,
  { batch }: DisciplineSettings,
) => ({
  ordered: ordered === 1,
  orderBy: orderBySubject ? ('subject' as const) : null,
  batch: batch ? { size: batch.size, wait: formatDuration(batch.wait) } : null,
})

/** For the audit log, which leaves out what is off. */
export const disciplinesInUse = (columns: DisciplineColumns, own: DisciplineSettings) =>
  Object.fromEntries(
    Object.entries(describeDisciplines(columns, own)).map(([name, value]) => [name, value || undefined]),
  )
