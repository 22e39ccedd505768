import type { Operation } from '../../store/operation.js'
import { columnName, join, literal, type Sql, sql } from '../../store/sql.js'
import type { FieldChanges } from '../../values/changes.js'
import type { QueueRow } from '../sql/rows.js'
import { dissolveBatchesOf } from './batch/members.js'
import { batchBytesAfter } from './batch/sql.js'
import { wakeSubjects } from './subject/sql.js'

// What the other features' operations ask of the disciplines, inside their own transactions. It is apart from
// `index.ts` because SQLite's thread loads it.

// One delivery may carry others, which share its fate. Only a batch's leader does.
export {
  CARRIER_COLUMNS,
  followersOf as carriedBy,
  leadersOf as carriersOf,
  readBatches as prepareToShare,
  withinOneStep,
} from './batch/members.js'

/** The columns of an endpoint's row that turn disciplines on. */
export interface DisciplineColumns {
  ordered: number
  orderBySubject: number
}

export const disciplineColumns = ({
  ordered = 0,
  orderBySubject = 0,
}: Partial<DisciplineColumns>): DisciplineColumns => ({ ordered, orderBySubject })

const namesAndValues = (columns: DisciplineColumns) =>
  Object.entries(disciplineColumns(columns)).map(([field, value]) => ({
    name: literal(columnName(field)),
    value: sql`${value}`,
  }))

/** For the statement that makes an endpoint. */
export function disciplinesToInsert(columns: DisciplineColumns): { names: Sql; values: Sql } {
  const all = namesAndValues(columns)
  const list = (part: 'name' | 'value') =>
    join(
      all.map((each) => each[part]),
      ', ',
    )
  return { names: list('name'), values: list('value') }
}

/** For the statement that changes one. */
export function disciplinesToUpdate(columns: DisciplineColumns, changes: FieldChanges): Sql {
  const own = namesAndValues(columns).map(({ name, value }) => sql`${name} = ${value}`)
  return join([...own, batchBytesAfter(changes)], ', ')
}

/** A condition on an endpoint's row: it may have one lease at most. */
export const ONE_AT_A_TIME = sql`ordered = 1`

/** Whether a delivery that goes back to its old place in line must go before those behind it. */
export const keepsOrder = ({ ordered, orderBySubject }: DisciplineColumns) => ordered + orderBySubject > 0

/** Whether the backlog must be brought into line with this change before anything more is claimed. */
export const changesOrder = (before: DisciplineColumns, after: DisciplineColumns) =>
  after.ordered > before.ordered || after.orderBySubject !== before.orderBySubject

/** For deliveries that were deleted rather than ended: frees those that they held. The caller holds the locks. */
export function* afterRemoving(removed: QueueRow[]): Operation<void> {
  yield* dissolveBatchesOf(removed)
  yield* wakeSubjects(removed)
}
