import type { z } from 'zod'
import type { Draft, Setting } from './discipline.js'
import { SETTINGS } from './index.js'
import type { DisciplineColumns } from './sql.js'

// The fields of an endpoint that choose its disciplines. `endpoints/` passes them on without reading them.

export { type DisciplineColumns, disciplineColumns } from './sql.js'

type AllOf<Each> = (Each extends unknown ? (each: Each) => void : never) extends (all: infer All) => void
  ? All
  : never
const merged = <Each>(parts: Each[]): AllOf<Each> => Object.assign({}, ...parts)

export const disciplineFields = merged(SETTINGS.map(({ input }) => input))
export const disciplineView = merged(SETTINGS.map(({ view }) => view))

export type DisciplineChanges = z.output<z.ZodObject<typeof disciplineFields>>

/** What the queue's SQL reads is in columns of the endpoint's row. The rest is in its settings. */
export type DisciplineSettings = AllOf<Parameters<(typeof SETTINGS)[number]['describe']>[1] & object>

type Disciplined = Draft<DisciplineSettings & { transform?: string }>

/** Applies the disciplines' fields, and returns the others. */
export function applyDisciplines<Changes extends DisciplineChanges>(draft: Disciplined, changes: Changes) {
  for (const setting of SETTINGS) setting.apply(draft, changes)
  const others = Object.entries(changes).filter(([name]) => !Object.hasOwn(disciplineFields, name))
  return Object.fromEntries(others) as Omit<Changes, keyof DisciplineChanges>
}

export function checkDisciplines(draft: Disciplined): void {
  for (const setting of SETTINGS as Setting[]) setting.check?.(draft)
}

export const describeDisciplines = (columns: DisciplineColumns, own: DisciplineSettings) =>
  merged(SETTINGS.map((setting) => setting.describe(columns, own)))

/** For the audit log, which leaves out what is off. */
export const disciplinesInUse = (columns: DisciplineColumns, own: DisciplineSettings) =>
  Object.fromEntries(
    Object.entries(describeDisciplines(columns, own)).map(([name, value]) => [name, value || undefined]),
  )
